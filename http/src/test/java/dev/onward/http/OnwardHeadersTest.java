package dev.onward.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.onward.InvalidException;
import java.nio.charset.StandardCharsets;
import java.util.Random;
import org.junit.jupiter.api.Test;

class OnwardHeadersTest {
  @Test
  void anyTextSurvivesEncodingAsPrintableAscii() {
    Random random = new Random(1);
    int[] alphabet = "%25aF \"+\r\n\0\u007fé€😀".codePoints().toArray();
    for (int i = 0; i < 2_000; i++) {
      int[] points =
          random.ints(random.nextInt(8), 0, alphabet.length).map(at -> alphabet[at]).toArray();
      String text = new String(points, 0, points.length);
      String encoded = OnwardHeaders.encode(text);
      assertThat(encoded).matches("[!#-~]*");
      assertThat(OnwardHeaders.decode("h", encoded)).isEqualTo(text);
    }
  }

  @Test
  void whatPeopleSendUnencodedIsReadAsTheyMeantIt() {
    String onTheWire = new String("Euro € 100%".getBytes(UTF_8), StandardCharsets.ISO_8859_1);
    assertThat(OnwardHeaders.decode("h", onTheWire)).isEqualTo("Euro € 100%");
    assertThat(OnwardHeaders.decode("h", "a+b %2525")).isEqualTo("a+b %25");
  }

  @Test
  void bytesThatAreNotUtf8AreRefusedByName() {
    assertThatThrownBy(() -> OnwardHeaders.decode("price", "%C0%A0"))
        .isInstanceOf(InvalidException.class)
        .hasMessageContaining("price");
  }
}
