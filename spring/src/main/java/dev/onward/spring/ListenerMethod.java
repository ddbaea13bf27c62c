package dev.onward.spring;

import dev.onward.Delivery;
import dev.onward.Handler;
import dev.onward.InvalidException;
import dev.onward.Outcome;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.GenericTypeResolver;
import org.springframework.core.ResolvableType;
import org.springframework.util.ReflectionUtils;

/** Fits a listener's signature to the one shape that the engine calls. */
final class ListenerMethod {
  private final Object bean;
  private final Method invocable;
  private final boolean batch;
  private final boolean decides;
  private final int deliveryAt;
  private final Type bodyType;

  ListenerMethod(Object bean, Class<?> type, Method method, boolean batch) {
    this.bean = bean;
    this.batch = batch;
    // The call goes through the bean's proxy, so that its other annotations apply.
    invocable = AopUtils.selectInvocableMethod(method, bean.getClass());
    ReflectionUtils.makeAccessible(invocable);
    decides = method.getReturnType() != void.class;
    if (decides && !item(method.getGenericReturnType(), type).equals(Outcome.class)) {
      throw new InvalidException("it must return void or " + (batch ? "List<Outcome>" : "Outcome"));
    }
    List<Type> parameters =
        Stream.of(method.getGenericParameterTypes()).map(each -> item(each, type)).toList();
    List<Type> bodies = parameters.stream().filter(each -> !each.equals(Delivery.class)).toList();
    if (bodies.size() > 1 || parameters.size() - bodies.size() > 1) {
      throw new InvalidException(
          batch
              ? "it must take a list of bodies, a List<Delivery>, or one of each"
              : "it must take a body, a Delivery, or one of each; set batchSize to take lists");
    }
    deliveryAt = parameters.indexOf(Delivery.class);
    bodyType = bodies.isEmpty() ? byte[].class : bodies.get(0);
    if (ResolvableType.forType(bodyType).asCollection().resolveGeneric() == Delivery.class) {
      throw new InvalidException("it takes a list of deliveries; set batchSize");
    }
  }

  Handler handler(int maxBatch, Duration maxWait) {
    return new Handler(bodyType, maxBatch, maxWait, batch && !decides, this::call);
  }

  /** What the declared type holds for each message, with the bean's type variables filled in. */
  private Type item(Type declared, Class<?> owner) {
    Type type = GenericTypeResolver.resolveType(declared, owner);
    if (!batch) {
      return type;
    }
    ResolvableType list = ResolvableType.forType(type);
    if (list.toClass() != List.class) {
      throw new InvalidException("it has a batchSize, so " + list + " must be a List");
    }
    return list.getGeneric().getType();
  }

  @SuppressWarnings("unchecked") // The constructor checked the return type.
  private List<Outcome> call(List<Object> bodies, List<Delivery> deliveries) throws Exception {
    Object[] arguments = new Object[invocable.getParameterCount()];
    for (int i = 0; i < arguments.length; i++) {
      List<?> values = i == deliveryAt ? deliveries : bodies;
      arguments[i] = batch ? values : values.get(0);
    }
    Object result = null;
    try {
      result = invocable.invoke(bean, arguments);
    } catch (InvocationTargetException e) {
      ReflectionUtils.rethrowException(e.getTargetException());
    }
    if (!decides) {
      return Collections.nCopies(deliveries.size(), Outcome.done());
    }
    if (result == null) {
      throw new IllegalStateException(invocable.getName() + " returned null; return an outcome");
    }
    return batch ? (List<Outcome>) result : List.of((Outcome) result);
  }
}
