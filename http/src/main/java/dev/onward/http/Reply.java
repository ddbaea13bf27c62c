package dev.onward.http;

import java.util.Optional;
import tools.jackson.databind.ObjectMapper;

/** A target's response to a request, or its final failure. */
public final class Reply {
  private final Response response;
  private final ObjectMapper mapper;

  Reply(Response response, ObjectMapper mapper) {
    this.response = response;
    this.mapper = mapper;
  }

  /** Whether the request failed for good. The body is then JSON that says why. */
  public boolean failed() {
    return response.header(OnwardHeaders.REPLY_STATUS).orElse("").equals("failed");
  }

  /** The body's media type. */
  public Optional<String> contentType() {
    return response.contentType();
  }

  /** A copy of the body. */
  public byte[] body() {
    return response.body().clone();
  }

  /** The body read as UTF-8. */
  public String text() {
    return response.text();
  }

  /** The body read as JSON, by the client's mapper. */
  public <T> T json(Class<T> type) {
    return ClientWire.read(response.body(), type, mapper);
  }
}
