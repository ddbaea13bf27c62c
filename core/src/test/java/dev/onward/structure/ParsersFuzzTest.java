package dev.onward.structure;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.onward.Durations;
import dev.onward.InvalidException;
import dev.onward.Rate;
import dev.onward.Topics;
import dev.onward.model.Cursors;
import dev.onward.model.Decoder;
import dev.onward.model.Encoder;
import dev.onward.model.Positions;
import dev.onward.model.Receipts;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Each parser refuses its input with its own error, or gives a value that survives a round trip. A
 * build runs the examples; with {@code JAZZER_FUZZ=1}, the one test that is named is fuzzed from
 * them.
 */
class ParsersFuzzTest {
  private static final Receipts RECEIPTS = new Receipts("a secret");

  @ValueSource(strings = {"order.placed", "onward.parked", "a..b", "a b", "", "é.\u2028", "a.*"})
  @FuzzTest(maxDuration = "10s")
  void aTopicIsAPatternThatMatchesItself(String text) {
    accepted(text, given -> Topics.check("topic", given))
        .ifPresent(topic -> {
          assertThat(Topics.matches(Topics.checkPattern("pattern", topic), topic)).isTrue();
          assertThat(Topics.matches(">", topic)).isNotEqualTo(Topics.isSystem(topic));
        });
  }

  @ValueSource(strings = {"order.*", "*.placed.>", ">", "onward.>", "*.parked", "a.>.b", "a*", "."})
  @FuzzTest(maxDuration = "10s")
  void aPatternMatchesATopicOfItsShape(String text) {
    accepted(text, given -> Topics.checkPattern("pattern", given))
        .ifPresent(pattern -> {
          String topic = Topics.check("topic", pattern.replaceAll("[*>]", "x"));
          assertThat(Topics.matches(pattern, topic)).isTrue();
          assertThat(Topics.matches(pattern, topic + ".more")).isEqualTo(pattern.endsWith(">"));
        });
  }

  @ValueSource(
      strings = {
        "250ms",
        "1d2h3m4s5ms",
        "PT0.0005S",
        "-PT1S",
        "5",
        "999999999d",
        "P106751991167300DT15H30M7S",
        ""
      })
  @FuzzTest(maxDuration = "10s")
  void aDurationIsWrittenAsItIsRead(String text) {
    accepted(text, given -> Durations.parse("delay", given))
        .ifPresent(duration ->
            assertThat(Durations.parse("delay", Durations.format(duration)).toMillis())
                .isEqualTo(duration.toMillis()));
  }

  @ValueSource(
      strings = {
        "2030-01-31T09:00:00Z",
        "2030-01-31 09:00:00.5+18:00",
        "+999999999-12-31T23:59:59-18:00",
        "2030-02-30T09:00Z"
      })
  @FuzzTest(maxDuration = "10s")
  void aTimeIsWrittenAsItIsRead(String text) {
    accepted(text, given -> Durations.parseTime("time", given))
        .ifPresent(
            time -> assertThat(Durations.parseTime("time", time.toString())).isEqualTo(time));
  }

  @ValueSource(
      strings = {"100/s", "3 / 10s", "5/h30m", "1/ms", "0/s", "1/0s", "9999999999/s", "1/PT1S"})
  @FuzzTest(maxDuration = "10s")
  void aRateIsWrittenAsItIsRead(String text) {
    accepted(text, Rate::parse)
        .ifPresent(rate -> assertThat(Rate.parse(rate.toString())).isEqualTo(rate));
  }

  @ValueSource(strings = {"0", "007", "999999999999999999", "9223372036854775808", "-1", "١", ""})
  @FuzzTest(maxDuration = "10s")
  void aCursorIsANumberFromZeroUp(String text) {
    accepted(text, given -> Cursors.after(given, -1))
        .ifPresent(cursor -> {
          assertThat(cursor).isNotNegative();
          assertThat(Cursors.parse(cursor.toString())).contains(cursor);
        });
  }

  @MethodSource("receipts")
  @FuzzTest(maxDuration = "10s")
  void aReceiptOpensOnlyAsItWasSealed(String text) {
    if (text != null) {
      RECEIPTS
          .open(text)
          .ifPresent(receipt -> assertThat(RECEIPTS.seal(receipt)).isEqualToIgnoringCase(text));
    }
    // What came before must leave nothing behind in the cipher.
    Receipts.Receipt receipt = new Receipts.Receipt(3, 1L << 40, 2);
    assertThat(RECEIPTS.open(RECEIPTS.seal(receipt))).contains(receipt);
  }

  @MethodSource("encodedPositions")
  @FuzzTest(maxDuration = "10s")
  void storedPositionsAreReadWholeOrCalledDamaged(byte[] bytes) {
    Positions positions;
    try {
      positions = Positions.read(new Decoder(bytes == null ? new byte[0] : bytes));
    } catch (IllegalArgumentException e) {
      assertThat(e).hasMessageContaining("damaged");
      return;
    }
    List<Long> all = positions.stream().boxed().toList();
    assertThat(all)
        .hasSize(positions.size())
        .isSorted()
        .allMatch(position -> position >= 0 && positions.contains(position));
    assertThat(Positions.read(new Decoder(encode(positions))).stream().boxed().toList())
        .isEqualTo(all);
  }

  @MethodSource("encodedPositions")
  @FuzzTest(maxDuration = "10s")
  void positionsBehaveAsASortedSet(byte[] changes) {
    Positions positions = new Positions();
    TreeSet<Long> expected = new TreeSet<>();
    for (int i = 0; changes != null && i + 1 < changes.length; i += 2) {
      long position = Byte.toUnsignedLong(changes[i + 1]) << (changes[i] >> 2 & 31);
      switch (changes[i] & 3) {
        case 0 -> assertThat(positions.remove(position)).isEqualTo(expected.remove(position));
        case 1 -> positions = Positions.read(new Decoder(encode(positions)));
        default -> {
          positions.add(position);
          expected.add(position);
        }
      }
      assertThat(positions.size()).isEqualTo(expected.size());
      assertThat(positions.min(Long.MAX_VALUE))
          .isEqualTo(expected.isEmpty() ? Long.MAX_VALUE : expected.first());
    }
    assertThat(positions.stream().boxed().toList()).isEqualTo(List.copyOf(expected));
  }

  static Stream<String> receipts() {
    String sealed = RECEIPTS.seal(new Receipts.Receipt(1, 7, 0));
    return Stream.of(
        sealed,
        sealed.toUpperCase(Locale.ROOT),
        sealed + "00",
        sealed.substring(2),
        "g".repeat(32),
        "");
  }

  static Stream<byte[]> encodedPositions() {
    Positions positions = new Positions();
    new SplittableRandom(1).longs(40, 0, 900).forEach(positions::add);
    byte[] whole = encode(positions);
    return Stream.of(
        whole,
        Arrays.copyOf(whole, whole.length / 2),
        new byte[] {2, 0, 1, 0, 1},
        new byte[] {-1, -1, -1, -1, 127});
  }

  private static byte[] encode(Positions positions) {
    Encoder out = new Encoder(16);
    positions.write(out);
    return out.toBytes();
  }

  private static <T> Optional<T> accepted(String text, Function<String, T> parser) {
    try {
      return Optional.ofNullable(text).map(parser);
    } catch (InvalidException e) {
      assertThat(e.getMessage()).hasSizeLessThan(1_000);
      return Optional.empty();
    }
  }
}
