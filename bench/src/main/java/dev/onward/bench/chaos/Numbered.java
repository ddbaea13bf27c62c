package dev.onward.bench.chaos;

import dev.onward.Message;

/** A message of the load. A stream is one publishing thread, and no two processes share one. */
record Numbered(int stream, int number) {
  private static final int KEYS = 32;

  /** Streams with this remainder by {@link #STREAMS} publish transfers. */
  static final int TRANSFERS = 0;

  /** How many streams each process has. */
  static final int STREAMS = 3;

  static Numbered parse(String body) {
    String[] words = body.split(" ", 3);
    return new Numbered(Integer.parseInt(words[0]), Integer.parseInt(words[1]));
  }

  boolean isTransfer() {
    return stream % STREAMS == TRANSFERS;
  }

  String key() {
    return stream + "-" + number % (isTransfer() ? 2 : KEYS);
  }

  /** What a transfer moves from the first account to the second. */
  long amount() {
    return 1 + (stream * 31L + number) % 100;
  }

  String body() {
    return stream + " " + number + " " + "é".repeat(number % 50);
  }

  Message message() {
    return Message.to(isTransfer() ? "load.transfer" : "load.event").key(key()).text(body());
  }
}
