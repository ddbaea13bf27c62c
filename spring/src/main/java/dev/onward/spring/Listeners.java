package dev.onward.spring;

import static java.util.Objects.requireNonNull;

import dev.onward.Durations;
import dev.onward.Handler;
import dev.onward.InvalidException;
import dev.onward.Subscription;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.scheduling.annotation.Async;
import org.springframework.util.ClassUtils;

/** Finds the listeners among the beans, lazy ones included, and makes a subscription of each. */
final class Listeners {
  private final ConfigurableListableBeanFactory beans;
  private final Policy defaults;

  Listeners(ConfigurableListableBeanFactory beans, Policy defaults) {
    this.beans = beans;
    this.defaults = defaults;
  }

  List<Subscription> find() {
    List<Subscription> found = new ArrayList<>();
    for (String name : beans.getBeanNamesForType(Object.class)) {
      Class<?> declared = AutoProxyUtils.determineTargetClass(beans, name);
      if (declared == null
          || ScopedProxyUtils.isScopedTarget(name)
          || !AnnotationUtils.isCandidateClass(declared, OnwardListener.class)) {
        continue;
      }
      Class<?> type = ClassUtils.getUserClass(declared);
      MethodIntrospector.MetadataLookup<OnwardListener> lookup =
          method -> AnnotatedElementUtils.findMergedAnnotation(method, OnwardListener.class);
      MethodIntrospector.selectMethods(type, lookup)
          .forEach((method, listener) -> {
            try {
              found.add(subscription(beans.getBean(name), type, method, listener));
            } catch (InvalidException e) {
              throw new InvalidException(
                  "@OnwardListener "
                      + ClassUtils.getQualifiedMethodName(method, type)
                      + ": "
                      + e.getMessage());
            }
          });
    }
    return found;
  }

  private Subscription subscription(
      Object bean, Class<?> type, Method method, OnwardListener listener) {
    if (AnnotatedElementUtils.hasAnnotation(method, Async.class)
        || AnnotatedElementUtils.hasAnnotation(type, Async.class)) {
      throw new InvalidException(
          "with @Async a delivery would be done before its work is; remove it");
    }
    boolean batch = listener.batchSize() != 0;
    Handler handler =
        new ListenerMethod(bean, type, method, batch)
            .handler(
                batch ? listener.batchSize() : 1,
                Durations.parse("batchWait", resolve(listener.batchWait())));
    Subscription s =
        defaults.applyTo(Subscription.named(resolve(listener.name()))).handler(handler);
    if (listener.topics().length > 0) {
      s = s.topics(Stream.of(listener.topics()).map(this::resolve).toArray(String[]::new));
    }
    if (listener.mode().length > 1) {
      throw new InvalidException("it has several modes; give one");
    }
    s = listener.mode().length == 0 ? s : s.mode(listener.mode()[0]);
    s = listener.ordered() ? s.orderedByKey() : s;
    s = DeclaredTransaction.settles(method, type, listener) ? s.transactional() : s;
    for (Class<? extends Throwable> failure : listener.parkOn()) {
      s = s.parkOn(failure);
    }
    for (Class<? extends Throwable> failure : listener.unavailableOn()) {
      s = s.unavailableOn(failure);
    }
    return s;
  }

  private String resolve(String text) {
    return requireNonNull(beans.resolveEmbeddedValue(text));
  }
}
