package dev.onward.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.onward.Durations;
import dev.onward.InvalidException;
import dev.onward.Message;
import dev.onward.Outcome;
import dev.onward.ParkedFilter;
import dev.onward.StoredMessage;
import dev.onward.Subscription;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a handler receives is what was published. */
class MessageFidelityTest extends OnBothStores {
  record Appointment(OffsetDateTime offsetTime, ZonedDateTime zonedTime) {}

  record Ping() {}

  static final class HiddenFields {
    private final int cents = 1_250;

    @Override
    public String toString() {
      return cents + " cents";
    }
  }

  @Test
  void timesKeepTheirOffsetAndZone() {
    List<Appointment> received = new ArrayList<>();
    start(
        Subscription.named("calendar")
            .topics("appointment")
            .handle(Appointment.class, (body, delivery) -> received.add(body)));
    Appointment appointment =
        new Appointment(
            OffsetDateTime.parse("2030-01-31T09:00+09:00"),
            ZonedDateTime.parse("2030-01-31T09:00+01:00[Europe/Paris]"));

    publish(Message.to("appointment").json(appointment));
    drain();

    assertThat(received).containsExactly(appointment);
  }

  @Test
  void anObjectWithNoVisiblePropertiesIsRefusedAndAnEmptyRecordIsNot() {
    start(billing());

    assertThatThrownBy(() -> publish(Message.to("order.placed").json(new HiddenFields())))
        .isInstanceOf(InvalidException.class)
        .hasMessageContaining("HiddenFields");
    publish(Message.to("order.placed").json(new Ping()));
    publish(Message.to("order.placed").json(Map.of()));
    drain();

    assertThat(bodies()).containsExactly("{}", "{}");
  }

  @Test
  void headerNamesKeepTheirCaseAndMatchWithoutIt() {
    start(billing((body, delivery) -> Outcome.park("no")).filter("__typeID__", "Order"));

    onward.publish(
        List.of(
            order("a").header("__TypeId__", "Order"),
            order("b").header("__typeid__", "Other").header("__TYPEID__", "Order")));
    stop();
    start(billing((body, delivery) -> Outcome.park("no")).filter("__typeID__", "Order"));
    drain();

    assertThat(seenBy("billing"))
        .extracting(delivery -> List.copyOf(delivery.headers().keySet()))
        .containsExactly(List.of("__TypeId__"), List.of("__TYPEID__"));
    assertThat(seenBy("billing").getFirst().headers().get("__typeid__")).isEqualTo("Order");
    assertThat(onward.parked().count(ParkedFilter.ALL.header("__TypeID__", "Order"))).isEqualTo(2);
    assertThatThrownBy(() -> order("c").headers(Map.of("Region", "eu", "region", "us")))
        .hasMessageContaining("twice");
  }

  @Test
  void aReplyDoesNotInheritTheEncodingOfItsRequest() {
    start(billing((body, delivery) -> Outcome.done().replyJson(7)));
    String id =
        publish(
            order("a")
                .header("content-encoding", "gzip")
                .header("Region", "eu")
                .replyTo("charged"));
    drain();

    assertThat(onward.requests().reply(id).orElseThrow().headers()).containsOnlyKeys("Region");
  }

  @ParameterizedTest
  @CsvSource({
    "00:00:01,1000",
    "00:00:00.25,250",
    "36:30:00,131400000",
    "1 day,86400000",
    "2 days 01:00:00,176400000",
    "1 second,1000",
    "1 hour 30 minutes,5400000",
    "@ 1 day 2 mins 1.5 secs,86521500",
    "1 2:00:00,93600000",
    "1h 30m,5400000"
  })
  void theOutboxAcceptsIntervalTextAsADelay(String delay, long expectedMillis) {
    start();
    database.execute(
        "INSERT INTO onward_outbox (topic, delay) VALUES ('order.placed', '" + delay + "')");
    drain();

    assertThat(onward.messages().tail(">", 1, null).items())
        .extracting(StoredMessage::dueAt)
        .containsExactly(START.plusMillis(expectedMillis));
  }

  @Test
  void timesAreReadWithEverySpellingOfTheirOffset() {
    assertThat(
            List.of(
                "2031-01-31T09:00:00+0000",
                "2031-01-31 10:00:00+01",
                "2031-01-31 14:30:00.000 +0530",
                "2031-01-31t09:00z",
                "2031-01-31 09:00:00 UTC",
                "2031-01-31T04:00:00-05:00"))
        .allSatisfy(text ->
            assertThat(Durations.parseTime("time", text)).isEqualTo("2031-01-31T09:00:00Z"));
    assertThatThrownBy(() -> Durations.parseTime("time", "2031-01-31 09:00:00"))
        .hasMessageContaining("offset");
    assertThatThrownBy(() -> Durations.parseTime("time", "2031-02-30T09:00:00Z"))
        .isInstanceOf(InvalidException.class);
    assertThatThrownBy(() -> Durations.parse("delay", "1 mon")).hasMessageContaining("days");
    assertThatThrownBy(() -> Durations.parse("delay", "01:30"))
        .isInstanceOf(InvalidException.class);
  }
}
