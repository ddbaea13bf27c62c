package dev.onward.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.onward.InvalidException;
import dev.onward.Message;
import dev.onward.Onward;
import dev.onward.fixtures.TestDatabase;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.jackson.autoconfigure.JacksonAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** Bodies that Spring Boot's mapper would alter with its default settings. */
class JsonBodiesTest {
  @AutoClose private final TestDatabase database = new TestDatabase(TestDatabase.Kind.SQLITE);
  private final List<Booking> received = new ArrayList<>();
  private final ApplicationContextRunner application =
      Applications.manual(Applications.on(database))
          .withConfiguration(AutoConfigurations.of(JacksonAutoConfiguration.class))
          .withPropertyValues("spring.jackson.property-naming-strategy=SNAKE_CASE")
          .withBean(BookingListener.class, () -> new BookingListener(received));

  record Booking(OffsetDateTime createdAt, ZonedDateTime startsAt) {}

  record BookingListener(List<Booking> received) {
    @OnwardListener(name = "bookings", topics = "booking")
    void handleBooking(Booking booking) {
      received.add(booking);
    }
  }

  static class OrderWithoutGetters {
    private final int cents = 1200;

    @Override
    public String toString() {
      return "cents=" + cents;
    }
  }

  @Test
  void listenerReceivesOffsetAndZoneUnchanged() {
    Booking booking =
        new Booking(
            OffsetDateTime.parse("2030-01-01T09:00:00+09:00"),
            ZonedDateTime.parse("2030-07-01T10:00:00+02:00[Europe/Paris]"));
    application.run(context -> {
      Onward onward = context.getBean(Onward.class);
      String messageId = onward.publish(Message.to("booking").json(booking)).id();
      Applications.drain(context);
      assertThat(received).containsExactly(booking);
      assertThat(onward.messages().status(messageId).orElseThrow().message().text())
          .contains("created_at");
    });
  }

  @Test
  void objectWithoutVisiblePropertiesIsRefused() {
    application.run(context ->
        assertThatThrownBy(() ->
                context
                    .getBean(Onward.class)
                    .publish(Message.to("order").json(new OrderWithoutGetters())))
            .isInstanceOf(InvalidException.class)
            .hasMessageContaining("OrderWithoutGetters"));
  }
}
