package dev.onward.work;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onward.Extension;
import dev.onward.Handler;
import dev.onward.OnwardException;
import dev.onward.Outcome;
import dev.onward.shared.Context;
import dev.onward.transaction.OpenTransaction;
import java.lang.reflect.Type;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.cfg.DateTimeFeature;

/**
 * Calls a Java handler: reads the bodies, and sets the logging context and extensions around it.
 */
public final class Invoker {
  private static final String MESSAGE_ID = "onward.messageId";
  private static final String SUBSCRIPTION = "onward.subscription";

  private final Context context;
  final Handler handler;
  private final ObjectReader reader;

  /** A body does not fit the handler's type, and never will. */
  static final class Undecodable extends OnwardException {
    private static final long serialVersionUID = 1;

    Undecodable(Type type, String why) {
      super("the body cannot be read as " + type.getTypeName() + ": " + why);
    }
  }

  public Invoker(Context context, Handler handler) {
    this.context = context;
    this.handler = handler;
    ObjectMapper mapper = context.composer().mapper();
    // Jackson would otherwise read an amount of 12.75 as 12, and convert times to UTC.
    reader =
        mapper
            .readerFor(mapper.constructType(handler.bodyType()))
            .without(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
            .without(DateTimeFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE);
  }

  /** Runs a call, with any transaction that it opens, inside the logging context and extensions. */
  public List<Outcome> around(List<Item> items, Callable<List<Outcome>> call) throws Exception {
    Callable<List<Outcome>> chain = call;
    for (Extension extension : context.settings().extensions()) {
      Callable<List<Outcome>> inner = chain;
      chain = () -> extension.handling(Collections.unmodifiableList(items), inner);
    }
    String outerId = MDC.get(MESSAGE_ID);
    String outerName = MDC.get(SUBSCRIPTION);
    MDC.put(MESSAGE_ID, items.get(0).id());
    MDC.put(SUBSCRIPTION, items.get(0).subscription());
    try {
      return chain.call();
    } finally {
      restore(MESSAGE_ID, outerId);
      restore(SUBSCRIPTION, outerName);
    }
  }

  /** Calls the handler itself, giving it the transaction if there is one. */
  public List<Outcome> call(List<Item> items, @Nullable OpenTransaction transaction)
      throws Exception {
    List<Object> bodies = new ArrayList<>(items.size());
    for (Item item : items) {
      bodies.add(decode(item));
      if (transaction != null) {
        item.transaction = transaction;
      }
    }
    List<Outcome> outcomes =
        List.copyOf(handler.code().decide(bodies, Collections.unmodifiableList(items)));
    if (outcomes.size() != items.size()) {
      throw new OnwardException(
          "the handler gave " + outcomes.size() + " outcomes for " + items.size() + " deliveries");
    }
    return outcomes;
  }

  private Object decode(Item item) {
    Type type = handler.bodyType();
    byte[] bytes = item.task.entry().bytes();
    if (type == byte[].class) {
      return bytes.clone();
    }
    try {
      Object body =
          type == String.class
              ? UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString()
              : reader.readValue(bytes);
      if (body == null) {
        throw new Undecodable(type, "it is null");
      }
      return body;
    } catch (JacksonException e) {
      throw new Undecodable(type, e.getOriginalMessage());
    } catch (CharacterCodingException e) {
      throw new Undecodable(type, "it is not UTF-8");
    }
  }

  private static void restore(String name, @Nullable String value) {
    if (value == null) {
      MDC.remove(name);
    } else {
      MDC.put(name, value);
    }
  }
}
