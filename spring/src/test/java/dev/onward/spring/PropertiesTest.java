package dev.onward.spring;

import static dev.onward.spring.Applications.status;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.onward.Mode;
import dev.onward.Onward;
import dev.onward.Subscription;
import dev.onward.Target;
import dev.onward.fixtures.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.core.io.ClassPathResource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

class PropertiesTest {
  @AutoClose private final TestDatabase database = new TestDatabase(TestDatabase.Kind.SQLITE);
  private final ApplicationContextRunner application =
      Applications.manual(Applications.on(database)).withUserConfiguration(Billing.class);

  static class Billing {
    @OnwardListener(name = "charge-card", topics = "order.placed", ordered = true)
    void charge() {}
  }

  @Test
  void theManualsYamlSetsPoliciesAndAVariableOverridesIt() throws IOException {
    String manual = Files.readString(Path.of("../docs/spring.md"));
    Matcher block = Pattern.compile("```yaml\n(onward:.*?)```", Pattern.DOTALL).matcher(manual);
    assertThat(block.find()).isTrue();
    PropertySource<?> yaml =
        new YamlPropertySourceLoader()
            .load("yaml", new ByteArrayResource(block.group(1).getBytes(UTF_8)))
            .get(0);
    PropertySource<?> variables =
        new SystemEnvironmentPropertySource(
            StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME,
            Map.of(
                "ONWARD_SUBSCRIPTIONS_CHARGECARD_CONCURRENCY",
                "3",
                "ONWARD_SUBSCRIPTIONS_DATATEAM_ACKTIMEOUT",
                "2m",
                "ONWARD_TOKEN",
                "the server's"));

    application
        .withInitializer(context -> {
          context.getEnvironment().getPropertySources().addFirst(yaml);
          context.getEnvironment().getPropertySources().addFirst(variables);
        })
        .run(context -> {
          assertThat(context.getBean(Onward.class).subscriptions().list(10, null).items())
              .extracting(status -> status.subscription().name())
              .containsExactly("charge-card", "data-team");
          Subscription charge = status(context, "charge-card").subscription();
          assertThat(charge.concurrency()).isEqualTo(3);
          assertThat(charge.ordered()).isTrue();
          assertThat(charge.timeout()).hasSeconds(10);
          assertThat(charge.filter()).isEqualTo(Map.of("region", List.of("eu", "uk")));
          assertThat(charge.toJson().at("/retry/maxAttempts").asInt()).isEqualTo(20);
          assertThat(charge.toJson().at("/rate").asString()).isEqualTo("100/s");
          Subscription pull = status(context, "data-team").subscription();
          assertThat(pull.isPull()).isTrue();
          assertThat(pull.ackTimeout()).hasMinutes(2);
        });
  }

  @Test
  void aTargetsSettingsGetTheirListsAndNamesBack() {
    Policy policy =
        new Binder(
                new MapConfigurationPropertySource(
                    Map.of(
                        "p.target.type",
                        "http",
                        "p.target.defer-on-202",
                        "true",
                        "p.target.secrets[0]",
                        "a",
                        "p.target.secrets[1]",
                        "b",
                        "p.target.headers.X-Api-Key",
                        "k",
                        "p.retry.delays",
                        "1m,2m",
                        "p.mode",
                        "inline-joined")))
            .bind("p", Policy.class)
            .get();
    Subscription subscription = policy.applyTo(Subscription.named("hook"));

    assertThat(subscription.target().settings())
        .isEqualTo(
            JsonMapper.shared()
                .readTree(
                    "{\"deferOn202\": \"true\", \"secrets\": [\"a\", \"b\"], \"headers\": {\"X-Api-Key\": \"k\"}}"));
    assertThat(subscription.toJson().at("/retry/maxAttempts").asInt()).isEqualTo(3);
    assertThat(subscription.code().mode()).isEqualTo(Mode.INLINE_JOINED);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "subscriptions.charge-card.retry.initial=5 | subscription \"charge-card\": retry.initial",
        "subscriptions.charge-card.retries=3 | onward.subscriptions.charge-card.retries",
        "subscriptions.charge-cart.timeout=5s | use a name among [charge-card]",
        "subscriptions.charge-card.target.type=pull | both a listener and a target",
        "subscriptions.other.target.type=pull | topics is missing",
        "retention=7 | onward.retention"
      })
  void aMistakeStopsTheStartAndIsNamed(String property, String error) {
    application
        .withPropertyValues("onward." + property)
        .run(context -> assertThat(context).getFailure().rootCause().hasMessageContaining(error));
  }

  @Test
  void aSubscriptionBeanIsSubscribedUnlessItsNameIsTaken() {
    Subscription audit = Subscription.named("audit").topics(">").target(Target.PULL);
    application
        .withBean(Subscription.class, () -> audit)
        .withPropertyValues("onward.max-body=2MB", "onward.subscriptions.audit.ttl=1d")
        .run(context -> {
          assertThat(status(context, "audit").subscription().ttl()).contains(Duration.ofDays(1));
          assertThat(context.getBean(Onward.class).operations().maxBody()).isEqualTo(2 << 20);
        });
    application
        .withBean(Subscription.class, () -> Subscription.named("charge-card"))
        .run(context ->
            assertThat(context).getFailure().rootCause().hasMessageContaining("declared twice"));
  }

  @Test
  void everyFieldOfASubscriptionHasADescribedProperty() throws IOException {
    JsonNode metadata =
        JsonMapper.shared()
            .readTree(
                new ClassPathResource("META-INF/spring-configuration-metadata.json")
                    .getContentAsByteArray());
    List<String> described =
        metadata
            .get("properties")
            .valueStream()
            .filter(each -> each.has("description"))
            .map(each -> each.get("name").asString().replace("-", ""))
            .toList();
    ObjectNode fields = Subscription.named("any").target(Target.PULL).toJson();
    fields.remove("name");
    fields.remove("retry").propertyNames().forEach(name -> fields.putNull("retry." + name));

    assertThat(fields.propertyNames())
        .allSatisfy(name ->
            assertThat(described).contains("onward.defaults." + name.toLowerCase(Locale.ROOT)));
  }
}
