package dev.onward.bridges.jms;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onward.Delivery;
import dev.onward.InvalidException;
import dev.onward.bridges.broker.Received;
import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.MapMessage;
import jakarta.jms.Message;
import jakarta.jms.MessageFormatException;
import jakarta.jms.ObjectMessage;
import jakarta.jms.Session;
import jakarta.jms.StreamMessage;
import jakarta.jms.TextMessage;
import java.util.Map;
import java.util.TreeMap;
import tools.jackson.databind.json.JsonMapper;

/** Converts messages to and from JMS. */
final class JmsMessages {
  private JmsMessages() {}

  static Message of(Session session, Delivery delivery, boolean text) throws JMSException {
    Message message;
    if (text) {
      message =
          session.createTextMessage(
              Received.utf8(delivery.body())
                  .orElseThrow(
                      () -> new InvalidException("the body is not UTF-8; use format: bytes")));
    } else {
      BytesMessage bytes = session.createBytesMessage();
      bytes.writeBytes(delivery.body());
      message = bytes;
    }
    JmsProperties.write(session, delivery, message);
    return message;
  }

  /**
   * The body as bytes. A serialized object is never loaded.
   *
   * @throws MessageFormatException for an object or stream message
   */
  static byte[] body(Message message) throws JMSException {
    if (message instanceof ObjectMessage || message instanceof StreamMessage) {
      throw new MessageFormatException("an object or stream message cannot be read as bytes");
    }
    byte[] body = null;
    if (message instanceof BytesMessage) {
      body = message.getBody(byte[].class);
    } else if (message instanceof TextMessage text && text.getText() != null) {
      body = text.getText().getBytes(UTF_8);
    } else if (message instanceof MapMessage) {
      Map<?, ?> map = message.getBody(Map.class);
      body = JsonMapper.shared().writeValueAsBytes(map == null ? Map.of() : new TreeMap<>(map));
    }
    return body == null ? new byte[0] : body;
  }

  static Received received(String destination, Message message, byte[] body) throws JMSException {
    Received received = new Received(destination, body).position(message.getJMSMessageID());
    if (message instanceof TextMessage) {
      received.contentType("text/plain; charset=utf-8");
    } else if (message instanceof MapMessage) {
      received.contentType("application/json");
    }
    JmsProperties.read(message, received);
    return received;
  }

  /** The message without its body, and without its properties if those are unreadable too. */
  static Received describeUnreadable(String destination, Message message) throws JMSException {
    try {
      return received(destination, message, new byte[0]);
    } catch (JMSException | RuntimeException e) {
      return new Received(destination, null).position(message.getJMSMessageID());
    }
  }
}
