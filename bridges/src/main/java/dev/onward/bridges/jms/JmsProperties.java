package dev.onward.bridges.jms;

import dev.onward.Delivery;
import dev.onward.bridges.broker.OutgoingHeaders;
import dev.onward.bridges.broker.Received;
import dev.onward.bridges.broker.WireHeaders;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.Queue;
import jakarta.jms.Session;
import jakarta.jms.Topic;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.Enumeration;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * Maps JMS header fields and properties to headers, and back. A property's name must be a Java
 * identifier, so - and . are spelled out.
 */
final class JmsProperties {
  private static final String GROUP = "JMSXGroupID";
  private static final String CORRELATION_ID = "jms-correlation-id";
  private static final String TYPE = "jms-type";
  private static final String PRIORITY = "jms-priority";
  private static final String REPLY_TO_QUEUE = "jms-reply-to-queue";
  private static final String REPLY_TO_TOPIC = "jms-reply-to-topic";

  /** A JSON object with the type of each property that is not a string. */
  private static final String PROPERTY_TYPES = "jms-property-types";

  private static final Map<String, Function<String, Object>> PARSERS =
      Map.of(
          "Boolean", Boolean::valueOf,
          "Byte", Byte::valueOf,
          "Short", Short::valueOf,
          "Integer", Integer::valueOf,
          "Long", Long::valueOf,
          "Float", Float::valueOf,
          "Double", Double::valueOf);

  /** The prefixes that JMS reserves, and those of ActiveMQ's and Artemis's internal properties. */
  private static final Pattern RESERVED = Pattern.compile("JMS|_{1,2}(?:AMQ|HQ|HDR_)");

  private static final Pattern IDENTIFIER =
      Pattern.compile(
          "(?i)(?!(?:null|true|false|not|and|or|between|like|in|is|escape)$)[a-z_][a-z0-9_.-]*");
  private static final WireHeaders HEADERS =
      new WireHeaders((name, _) -> isValidName(name), WireHeaders.KEY);

  private JmsProperties() {}

  /** Copies a consumed message's header fields and properties. */
  static void read(Message message, Received received) throws JMSException {
    Map<String, String> types = new TreeMap<>();
    Enumeration<?> names = message.getPropertyNames();
    for (Object element : Collections.list(names)) {
      String name = element.toString();
      if (!RESERVED.matcher(name).lookingAt()) {
        Object value = message.getObjectProperty(name);
        received.header(
            decodeName(name),
            value instanceof byte[] bytes ? Received.text(bytes) : Objects.toString(value, ""));
        if (value != null && PARSERS.containsKey(value.getClass().getSimpleName())) {
          types.put(decodeName(name), value.getClass().getSimpleName());
        }
      }
    }
    if (!types.isEmpty()) {
      received.typeHint(PROPERTY_TYPES, JsonMapper.shared().writeValueAsString(types));
    }
    int priority = message.getJMSPriority();
    received
        .property(CORRELATION_ID, message.getJMSCorrelationID())
        .property(TYPE, message.getJMSType())
        .property(PRIORITY, priority == Message.DEFAULT_PRIORITY ? null : priority);
    switch (message.getJMSReplyTo()) {
      case Queue queue -> received.property(REPLY_TO_QUEUE, queue.getQueueName());
      case Topic topic -> received.property(REPLY_TO_TOPIC, topic.getTopicName());
      case null, default -> {}
    }
    String group = message.getStringProperty(GROUP);
    if (group != null) {
      received.key(Received.keyOf(group.getBytes(StandardCharsets.UTF_8)));
    }
  }

  /** Sets the header fields and properties of a message that is about to be sent. */
  static void write(Session session, Delivery delivery, Message message) throws JMSException {
    OutgoingHeaders headers = new OutgoingHeaders(delivery);
    message.setJMSCorrelationID(headers.removeIf(CORRELATION_ID, _ -> true).orElse(null));
    message.setJMSType(headers.removeIf(TYPE, _ -> true).orElse(null));
    message.setJMSPriority(
        headers
            .removeIf(PRIORITY, value -> value.matches("[0-9]"))
            .map(Integer::valueOf)
            .orElse(Message.DEFAULT_PRIORITY));
    for (boolean isQueue : new boolean[] {true, false}) {
      String name =
          headers.removeIf(isQueue ? REPLY_TO_QUEUE : REPLY_TO_TOPIC, _ -> true).orElse(null);
      if (name != null) {
        setReplyTo(session, message, new JmsDestination(name, isQueue));
      }
    }
    JsonNode types =
        headers
            .removeParsed(PROPERTY_TYPES, json -> JsonMapper.shared().readTree(json))
            .orElseGet(JsonMapper.shared()::missingNode);
    for (Map.Entry<String, String> header : HEADERS.of(delivery, headers).entrySet()) {
      message.setObjectProperty(
          encodeName(header.getKey()),
          parseValue(header.getValue(), types.path(header.getKey()).stringValue(null)));
    }
    if (delivery.key().isPresent()) {
      message.setStringProperty(GROUP, delivery.key().get());
    }
  }

  /** A destination that this broker does not have stays a property, and the message is sent. */
  private static void setReplyTo(Session session, Message message, JmsDestination destination)
      throws JMSException {
    try {
      message.setJMSReplyTo(destination.in(session));
    } catch (JMSException unknownDestination) {
      message.setStringProperty(
          encodeName(destination.isQueue() ? REPLY_TO_QUEUE : REPLY_TO_TOPIC), destination.name());
    }
  }

  /** The value in its original type, or the text if an edit has made it another. */
  private static Object parseValue(String text, @Nullable String type) {
    Function<String, Object> parser = type == null ? null : PARSERS.get(type);
    try {
      Object value = parser == null ? text : parser.apply(text);
      return value.toString().equals(text) ? value : text;
    } catch (NumberFormatException e) {
      return text;
    }
  }

  private static boolean isValidName(String header) {
    return IDENTIFIER.matcher(header).matches()
        && !RESERVED.matcher(header).lookingAt()
        && decodeName(encodeName(header)).equals(header);
  }

  private static String encodeName(String header) {
    return header.replace("-", "_HYPHEN_").replace(".", "_DOT_");
  }

  private static String decodeName(String property) {
    return property.replace("_HYPHEN_", "-").replace("_DOT_", ".");
  }
}
