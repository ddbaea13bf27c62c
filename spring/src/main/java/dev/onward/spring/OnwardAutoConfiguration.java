package dev.onward.spring;

import dev.onward.Extension;
import dev.onward.Onward;
import dev.onward.OnwardBuilder;
import dev.onward.Subscription;
import dev.onward.TargetType;
import dev.onward.observe.OnwardMetrics;
import dev.onward.observe.OnwardTracing;
import io.micrometer.core.instrument.MeterRegistry;
import io.opentelemetry.api.OpenTelemetry;
import java.util.ArrayList;
import java.util.List;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInterceptor;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.aop.target.SingletonTargetSource;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Scope;
import org.springframework.core.annotation.Order;
import org.springframework.transaction.PlatformTransactionManager;
import tools.jackson.databind.json.JsonMapper;

/** Runs a node on the application's database, with its mapper, transactions, metrics and traces. */
@AutoConfiguration
@ConditionalOnBooleanProperty(name = "onward.enabled", matchIfMissing = true)
@EnableConfigurationProperties(OnwardProperties.class)
public final class OnwardAutoConfiguration {
  @Bean
  @ConditionalOnMissingBean
  Onward onward(OnwardBuilder builder, ObjectProvider<OnwardBuilder> builders) {
    return RestartableNode.wrap(builder.start(), () -> builders.getObject().start());
  }

  // Migration tools go first: Flyway refuses a schema that already holds tables.
  @Bean
  @Lazy
  @DependsOnDatabaseInitialization
  NodeConnections onwardNodeConnections(BeanFactory beans, OnwardProperties properties) {
    DataSource dataSource = bean(beans, DataSource.class, properties.dataSource());
    PlatformTransactionManager manager =
        bean(beans, PlatformTransactionManager.class, properties.transactionManager());
    String nodeDataSource = properties.nodeDataSource();
    return new NodeConnections(
        dataSource,
        nodeDataSource == null ? null : beans.getBean(nodeDataSource, DataSource.class),
        manager);
  }

  // A prototype, because each restart of the context starts a node with new extensions.
  @Bean
  @Scope(BeanDefinition.SCOPE_PROTOTYPE)
  @ConditionalOnMissingBean
  OnwardBuilder onwardBuilder(
      ConfigurableListableBeanFactory beans,
      OnwardProperties properties,
      NodeConnections connections) {
    OnwardBuilder builder = connections.createBuilder();
    properties.applyTo(builder);
    beans.getBeanProvider(JsonMapper.class).ifUnique(builder::mapper);
    beans.getBeanProvider(Extension.class).orderedStream().forEach(builder::extension);
    beans
        .getBeanProvider(TargetType.class)
        .orderedStream()
        .map(OnwardAutoConfiguration::suppressClose)
        .forEach(builder::targetType);
    beans
        .getBeanProvider(OnwardCustomizer.class)
        .orderedStream()
        .forEach(each -> each.customize(builder));
    return builder;
  }

  @Bean
  OnwardLifecycle onwardLifecycle(
      Onward onward, ConfigurableListableBeanFactory beans, OnwardProperties properties) {
    return new OnwardLifecycle(
        onward,
        () -> {
          List<Subscription> inCode =
              new ArrayList<>(new Listeners(beans, properties.defaults()).find());
          beans.getBeanProvider(Subscription.class).forEach(inCode::add);
          return ConfiguredSubscriptions.of(inCode, properties.subscriptions());
        });
  }

  /** The context closes its beans. A node must not, because the next node uses them too. */
  private static TargetType suppressClose(TargetType bean) {
    ProxyFactory factory = new ProxyFactory(TargetType.class, new SingletonTargetSource(bean));
    factory.addAdvice(
        (MethodInterceptor)
            call -> call.getMethod().getName().equals("close") ? null : call.proceed());
    return (TargetType) factory.getProxy();
  }

  private static <T> T bean(BeanFactory beans, Class<T> type, @Nullable String name) {
    return name == null ? beans.getBean(type) : beans.getBean(name, type);
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(MeterRegistry.class)
  @ConditionalOnMissingBean(OnwardMetrics.class)
  static class MetricsConfiguration {
    @Bean
    @Order(0)
    OnwardCustomizer onwardMetrics(ObjectProvider<MeterRegistry> registry) {
      return builder -> registry.ifUnique(found -> builder.extension(new OnwardMetrics(found)));
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(OpenTelemetry.class)
  @ConditionalOnMissingBean(OnwardTracing.class)
  static class TracingConfiguration {
    @Bean
    @Order(0)
    OnwardCustomizer onwardTracing(ObjectProvider<OpenTelemetry> telemetry) {
      return builder -> telemetry.ifUnique(found -> builder.extension(new OnwardTracing(found)));
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(HealthIndicator.class)
  static class HealthConfiguration {
    @Bean
    @ConditionalOnEnabledHealthIndicator("onward")
    @ConditionalOnMissingBean(name = "onwardHealthIndicator")
    HealthIndicator onwardHealthIndicator(Onward onward) {
      return new OnwardHealthIndicator(onward);
    }
  }
}
