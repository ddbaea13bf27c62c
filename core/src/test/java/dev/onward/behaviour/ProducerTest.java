package dev.onward.behaviour;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.Message;
import dev.onward.Producer;
import dev.onward.Published;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/**
 * A producer's idempotency keys outlast its outages, and its checkpoints commit with its messages.
 */
class ProducerTest extends OnBothStores {
  private static final Message FIRST = order("first").idempotencyKey("row-1");
  private static final Message SECOND = order("second").idempotencyKey("row-2");

  @Test
  void aBatchThatIsRepeatedInPartsAfterALongOutageIsRecognised() {
    start(billing());
    publishAsProducer(FIRST, SECOND);
    publish(order("plain").idempotencyKey("plain"));
    stop();
    now = now.plus(ofDays(30));
    start(billing());
    passDays(30);

    assertThat(onward.publish(order("plain").idempotencyKey("plain")).duplicate()).isFalse();
    assertThat(publishAsProducer(FIRST)).extracting(Published::duplicate).containsExactly(true);
    passDays(6);
    assertThat(publishAsProducer(SECOND)).extracting(Published::duplicate).containsExactly(true);
  }

  @Test
  void keysExpireOnceTheProducerHasMovedOnOrReleasedThem() {
    start(billing());
    publishAsProducer(FIRST);
    now = now.plus(ofHours(1));
    publishAsProducer(SECOND);
    passDays(9);
    assertThat(onward.publish(FIRST).duplicate()).isFalse();
    assertThat(onward.publish(SECOND).duplicate()).isTrue();

    onward.producer("table").releaseKeys();
    passDays(9);

    assertThat(onward.publish(SECOND).duplicate()).isFalse();
    assertThat(database.number("SELECT COUNT(*) FROM onward_producer_batch")).isZero();
  }

  @Test
  void checkpointsCommitWithTheirMessagesOrNotAtAll() {
    start(billing());
    Producer producer = onward.producer("topic");

    var stored =
        producer.publishAsync(List.of(FIRST), Map.of("partition-0", "7", "partition-1", "3"));
    var advanced = producer.publishAsync(List.of(), Map.of("partition-1", "4"));
    var conflicting =
        producer.publishAsync(List.of(FIRST.text("other")), Map.of("partition-0", "8"));
    drain();

    assertThat(List.of(stored, advanced))
        .allMatch(future -> future.isDone() && !future.isCompletedExceptionally());
    assertThat(conflicting).isCompletedExceptionally();
    assertThat(producer.getCheckpoints()).isEqualTo(Map.of("partition-0", "7", "partition-1", "4"));
    assertThat(onward.producer("other").getCheckpoints()).isEmpty();
    producer.delete();
    assertThat(producer.getCheckpoints()).isEmpty();
  }

  private List<Published> publishAsProducer(Message... messages) {
    var result = onward.producer("table").publishAsync(List.of(messages));
    drain();
    return result.join();
  }

  private void passDays(int dayCount) {
    for (int halfDays = 0; halfDays < 2 * dayCount; halfDays++) {
      drain();
      now = now.plus(ofHours(12));
    }
    drain();
  }
}
