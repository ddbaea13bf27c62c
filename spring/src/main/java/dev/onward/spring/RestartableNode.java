package dev.onward.spring;

import static java.util.Objects.requireNonNull;

import dev.onward.Onward;
import dev.onward.Subscription;
import dev.onward.Subscriptions;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;

/**
 * An {@link Onward} whose node can be replaced after it has closed. The references that beans hold,
 * to it and to views such as {@link Onward#inbox}, follow the new node.
 */
final class RestartableNode {
  private final Supplier<Onward> nodeFactory;

  /** The subscriptions with a handler, which exists only in the memory of the node. */
  private final Map<String, Subscription> handledSubscriptions = new ConcurrentHashMap<>();

  private volatile Onward node;

  /** Implemented by the result of {@link #wrap}. */
  interface Control {
    /** Starts a new node in place of the closed one. */
    void restart();
  }

  private interface ViewResolver {
    Object resolve(Onward node) throws Throwable;
  }

  private record Binding(Onward node, Object target) {}

  private RestartableNode(Onward node, Supplier<Onward> nodeFactory) {
    this.node = node;
    this.nodeFactory = nodeFactory;
  }

  static Onward wrap(Onward node, Supplier<Onward> nodeFactory) {
    View root = new RestartableNode(node, nodeFactory).new View(current -> current);
    return (Onward) createProxy(root, Onward.class, Control.class);
  }

  private static Object createProxy(View view, Class<?>... types) {
    return Proxy.newProxyInstance(RestartableNode.class.getClassLoader(), types, view);
  }

  private void restart() {
    node = nodeFactory.get();
    if (!handledSubscriptions.isEmpty()) {
      node.subscriptions().putAll(List.copyOf(handledSubscriptions.values()));
    }
  }

  private void trackHandlers(String methodName, Object firstArgument) {
    switch (methodName) {
      case "put" -> {
        Subscription subscription = (Subscription) firstArgument;
        if (subscription.code().handler() != null) {
          handledSubscriptions.put(subscription.name(), subscription);
        }
      }
      case "putAll", "putAllSinceStart" ->
          ((List<?>) firstArgument).forEach(each -> trackHandlers("put", each));
      case "delete" -> handledSubscriptions.remove((String) firstArgument);
      default -> {}
    }
  }

  /** Forwards each call to the object that {@code resolver} derives from the current node. */
  private final class View implements InvocationHandler {
    private final ViewResolver resolver;
    private volatile @Nullable Binding binding;

    View(ViewResolver resolver) {
      this.resolver = resolver;
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // A proxy equals only itself.
    public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] arguments)
        throws Throwable {
      Object[] values = arguments == null ? new Object[0] : arguments;
      Class<?> owner = method.getDeclaringClass();
      if (owner == Control.class) {
        restart();
        return null;
      }
      if (owner == Object.class && !method.getName().equals("toString")) {
        return method.getName().equals("equals") ? proxy == values[0] : hashCode();
      }
      if (owner == Onward.class && isViewType(method.getReturnType())) {
        View view = new View(current -> requireNonNull(forwardCall(current, method, values)));
        // Resolved now, so that an invalid argument fails this call.
        view.getTarget(node);
        return createProxy(view, method.getReturnType());
      }
      Object result = forwardCall(node, method, values);
      if (owner == Subscriptions.class && values.length > 0) {
        trackHandlers(method.getName(), values[0]);
      }
      return result;
    }

    private @Nullable Object forwardCall(Onward current, Method method, Object[] values)
        throws Throwable {
      return AopUtils.invokeJoinpointUsingReflection(getTarget(current), method, values);
    }

    private Object getTarget(Onward current) throws Throwable {
      Binding cached = binding;
      if (cached == null || !cached.node().equals(current)) {
        cached = new Binding(current, resolver.resolve(current));
        binding = cached;
      }
      return cached.target();
    }

    private static boolean isViewType(Class<?> type) {
      return type.isInterface() && type.getPackageName().equals(Onward.class.getPackageName());
    }
  }
}
