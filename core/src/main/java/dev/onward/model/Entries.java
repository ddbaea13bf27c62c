package dev.onward.model;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The stored form of a run of entries. Each states only what differs from the one before. */
public final class Entries {
  private static final int TOPIC = 1;
  private static final int TYPE = 2;
  private static final int KEY = 4;
  private static final int HEADERS = 8;
  private static final int TIMES = 16;
  private static final int REPLY = 32;
  private static final int ROUTING = 64;
  private static final Entry BLANK =
      new Entry(
          new UUID(0, 0), "", new byte[0], null, Map.of(), null, 0, 0, 0, Reply.NONE, Routing.NONE);

  private Entries() {}

  public static byte[] encode(Entry entry) {
    return encode(List.of(entry));
  }

  public static byte[] encode(List<Entry> entries) {
    Encoder out = new Encoder(entries.stream().mapToInt(Entry::weight).sum());
    Entry before = BLANK;
    for (Entry entry : entries) {
      write(out, entry, before);
      before = entry;
    }
    return out.toBytes();
  }

  public static Entry decodeOne(byte[] bytes) {
    return read(new Decoder(bytes), BLANK);
  }

  public static List<Entry> decode(byte[] bytes) {
    List<Entry> entries = new ArrayList<>();
    Entry before = BLANK;
    for (Decoder in = new Decoder(bytes); in.hasMore(); entries.add(before)) {
      before = read(in, before);
    }
    return entries;
  }

  private static void write(Encoder out, Entry entry, Entry before) {
    int parts =
        differs(entry.topic(), before.topic(), TOPIC)
            | differs(entry.type(), before.type(), TYPE)
            | differs(entry.orderingKey(), before.orderingKey(), KEY)
            | (hasSameHeaders(entry, before) ? 0 : HEADERS)
            | (entry.due() != entry.published() || entry.ttlMillis() != 0 ? TIMES : 0)
            | differs(entry.reply(), before.reply(), REPLY)
            | differs(entry.routing(), before.routing(), ROUTING);
    out.number(parts).id(entry.uuid()).number(entry.published() - before.published());
    if ((parts & TIMES) != 0) {
      out.number(entry.due() - entry.published()).number(entry.ttlMillis());
    }
    if ((parts & TOPIC) != 0) {
      out.text(entry.topic());
    }
    out.bytes(entry.bytes());
    if ((parts & TYPE) != 0) {
      out.text(entry.type());
    }
    if ((parts & HEADERS) != 0) {
      out.number(entry.headers().size());
      entry.headers().forEach((name, value) -> out.text(name).text(value));
    }
    if ((parts & KEY) != 0) {
      out.text(entry.orderingKey());
    }
    if ((parts & REPLY) != 0) {
      entry.reply().write(out);
    }
    if ((parts & ROUTING) != 0) {
      entry.routing().write(out);
    }
  }

  private static Entry read(Decoder in, Entry before) {
    int parts = in.integer();
    UUID id = in.id();
    long published = before.published() + in.number();
    long due = published + ((parts & TIMES) != 0 ? in.number() : 0);
    long ttl = (parts & TIMES) != 0 ? in.number() : 0;
    return new Entry(
        id,
        (parts & TOPIC) != 0 ? in.text() : before.topic(),
        in.bytes(),
        (parts & TYPE) != 0 ? in.optionalText() : before.type(),
        (parts & HEADERS) != 0 ? headers(in) : before.headers(),
        (parts & KEY) != 0 ? in.optionalText() : before.orderingKey(),
        published,
        due,
        ttl,
        (parts & REPLY) != 0 ? Reply.read(in) : before.reply(),
        (parts & ROUTING) != 0 ? Routing.read(in) : before.routing());
  }

  private static Map<String, String> headers(Decoder in) {
    Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (int left = in.count(); left > 0; left--) {
      headers.put(in.text(), in.text());
    }
    return Collections.unmodifiableMap(headers);
  }

  /** Header maps are equal without regard to letter case, so the names are compared as well. */
  private static boolean hasSameHeaders(Entry entry, Entry other) {
    return entry.headers().equals(other.headers())
        && (entry.headers().isEmpty()
            || List.copyOf(entry.headers().keySet()).equals(List.copyOf(other.headers().keySet())));
  }

  private static int differs(@Nullable Object one, @Nullable Object other, int part) {
    return Objects.equals(one, other) ? 0 : part;
  }
}
