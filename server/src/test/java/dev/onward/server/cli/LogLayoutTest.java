package dev.onward.server.cli;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.LoggingEvent;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class LogLayoutTest {
  private static final String FORGED = "bad\n2030 INFO forged\033[2J\u009b";

  private static String layout(LogLayout.Format format) {
    LoggingEvent event =
        new LoggingEvent(
            "",
            new LoggerContext().getLogger("a"),
            Level.WARN,
            "parked: {}",
            new IllegalStateException(FORGED),
            new Object[] {FORGED});
    event.setMDCPropertyMap(Map.of("messageId", "m1", "level", "forged"));
    return new LogLayout(format).doLayout(event);
  }

  @Test
  void textCarriesTheContextAndUsersDataCannotForgeALine() {
    List<String> lines = layout(LogLayout.Format.TEXT).lines().toList();

    assertThat(lines.get(0)).contains("WARN  parked: bad\\n2030", "messageId=m1");
    assertThat(lines.subList(1, lines.size())).isNotEmpty().allMatch(line -> line.startsWith("  "));
    assertThat(String.join("", lines)).doesNotContainPattern("\\p{Cc}");
  }

  @Test
  void jsonIsOneLineThatKeepsTheText() {
    String line = layout(LogLayout.Format.JSON).stripTrailing();
    JsonNode json = JsonMapper.shared().readTree(line);

    assertThat(line).doesNotContainPattern("\\p{Cc}");
    assertThat(json.path("message").asString()).isEqualTo("parked: " + FORGED);
    assertThat(json.path("messageId").asString()).isEqualTo("m1");
    assertThat(json.path("level").asString()).isEqualTo("WARN");
    assertThat(json.path("exception").asString()).contains("IllegalStateException");
  }
}
