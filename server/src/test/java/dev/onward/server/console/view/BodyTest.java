package dev.onward.server.console.view;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.onward.InvalidException;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

class BodyTest {
  /** What a browser posts for a text box. */
  private static String posted(String shown) {
    return shown.replaceAll("\r\n|\r|\n", "\r\n");
  }

  private static String edited(String original, String typed) {
    return new String(
        new Body(original.getBytes(UTF_8)).edited(posted(typed)).orElseThrow(), UTF_8);
  }

  @Test
  void anyBodyThatIsLeftAloneCountsAsUnedited() {
    Random random = new Random(1);
    byte[] alphabet = {'a', ' ', '\r', '\n', '\r', '\n', 'b', (byte) 0xC3, (byte) 0xA9, 0};
    for (int run = 0; run < 5_000; run++) {
      byte[] bytes = new byte[random.nextInt(12)];
      for (int i = 0; i < bytes.length; i++) {
        bytes[i] = alphabet[random.nextInt(run % 2 == 0 ? 7 : alphabet.length)];
      }
      Body body = new Body(bytes);

      assertThat(body.edited(posted(body.editable()))).as(Arrays.toString(bytes)).isEmpty();
    }
  }

  @Test
  void linesAroundAnEditKeepTheirOwnBreaks() {
    assertThat(edited("a\r\nb\nc\rd", "a\nB\nc\nd")).isEqualTo("a\r\nB\nc\rd");
    assertThat(edited("a\r\nb\nc\rd", "a\nb\nnew\nc\nd")).isEqualTo("a\r\nb\nnew\rc\rd");
    assertThat(edited("a\r\nb\nc\rd", "a\nc\nd")).isEqualTo("a\r\nc\rd");
    assertThat(edited("a", "a\nb")).isEqualTo("a\nb");
  }

  @Test
  void aBinaryBodyIsEditedInBase64AndNothingElse() {
    Body body = new Body(new byte[] {0, 1});

    assertThat(body.edited("AA\r\nI=").orElseThrow()).containsExactly(0, 2);
    assertThatThrownBy(() -> body.edited("{not}")).isInstanceOf(InvalidException.class);
  }
}
