package dev.onward.bridges;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.ExecutionException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

class SecretsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          amqp://ann:s3cret@mq:5672/shop         | amqp://ann:********@mq:5672/shop
          amqp://ann:a@b/c:d@mq/shop             | amqp://ann:********@mq/shop
          amqp://ann:12/x=y@mq                   | amqp://ann:********@mq
          nats://s3cret@one:4222,two:4222        | nats://********@one:4222,two:4222
          kafka://one:9092,two:9092              | kafka://one:9092,two:9092
          jdbc:mysql://db:3306/a?user=a@b&password=p@ss&x=1 | jdbc:mysql://db:3306/a?user=a@b&password=********&x=1
          jdbc:sqlserver://db:1433;user=a@b;Password=p      | jdbc:sqlserver://db:1433;user=a@b;Password=********
          jdbc:postgresql://db/a?sslpassword=k&password=p   | jdbc:postgresql://db/a?sslpassword=********&password=********
          jdbc:oracle:thin:ann/s3cret@//db:1521/a           | jdbc:oracle:thin:ann/********@//db:1521/a
          """)
  void aUrlsSecretsAreMaskedAndRestored(String url, String masked) {
    ObjectNode stored = settings(url);

    assertThat(Secrets.mask(stored)).isEqualTo(settings(masked));
    assertThat(Secrets.restore(settings(masked), stored)).isEqualTo(stored);
  }

  @Test
  void aMaskedSecretNeverFollowsTheUrlToAnotherHost() {
    ObjectNode stored = settings("amqps://mq/shop").put("password", "s3cret");
    ObjectNode masked = Secrets.mask(stored);

    assertThat(
            Secrets.restore(masked.deepCopy().put("url", "amqps://mq/other"), stored)
                .get("password")
                .asString())
        .isEqualTo("s3cret");
    for (String url : List.of("amqps://elsewhere/shop", "amqps://mq:1/shop", "amqp://mq/shop")) {
      assertThatThrownBy(() -> Secrets.restore(masked.deepCopy().put("url", url), stored))
          .hasMessageContaining("password is masked");
    }
    assertThatThrownBy(
            () -> Secrets.restore(settings("amqp://a:********@other"), settings("amqp://a:b@mq")))
        .hasMessageContaining("url is masked");
  }

  @Test
  void aFailureIsDescribedWithItsCausesAndWithoutSecrets() {
    Exception failure =
        new ExecutionException(
            new IOException("cannot reach amqp://ann:s3cret@mq", new IOException("bad\nt0ken")));

    assertThat(Secrets.describe(failure, settings("amqp://ann:s3cret@mq").put("token", "t0ken")))
        .isEqualTo("cannot reach amqp://ann:********@mq: bad ********");
  }

  private static ObjectNode settings(String url) {
    return JsonNodeFactory.instance.objectNode().put("url", url);
  }
}
