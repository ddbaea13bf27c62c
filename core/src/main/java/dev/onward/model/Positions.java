package dev.onward.model;

import java.util.BitSet;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;

/**
 * A set of positions, kept as a bit for each in words of 64, so that runs and gaps are both cheap.
 */
public final class Positions {
  private final TreeMap<Long, long[]> words = new TreeMap<>();
  private long lastIndex = -1;
  private long[] lastWord = new long[1];
  private int size;

  public void add(long position) {
    if (!contains(position)) {
      word(position)[0] |= 1L << position;
      size++;
    }
  }

  public boolean remove(long position) {
    boolean present = contains(position);
    if (present) {
      word(position)[0] &= ~(1L << position);
      size--;
    }
    return present;
  }

  public boolean contains(long position) {
    return (word(position)[0] & (1L << position)) != 0;
  }

  public int size() {
    return size;
  }

  /** The positions, rising. */
  public LongStream stream() {
    return words.entrySet().stream()
        .flatMapToLong(word ->
            BitSet.valueOf(word.getValue()).stream().mapToLong(bit -> word.getKey() << 6 | bit));
  }

  /** The lowest position, or the given one if that is lower. */
  public long min(long other) {
    for (Map.Entry<Long, long[]> word : words.entrySet()) {
      if (word.getValue()[0] != 0) {
        return Math.min(other, word.getKey() << 6 | Long.numberOfTrailingZeros(word.getValue()[0]));
      }
    }
    return other;
  }

  public void write(Encoder out) {
    words.values().removeIf(word -> word[0] == 0);
    lastIndex = -1;
    out.number(words.size());
    long before = 0;
    for (Map.Entry<Long, long[]> word : words.entrySet()) {
      out.number(word.getKey() - before).number(word.getValue()[0]);
      before = word.getKey();
    }
  }

  public static Positions read(Decoder in) {
    Positions positions = new Positions();
    long index = 0;
    for (int left = in.count(); left > 0; left--) {
      long step = in.number();
      index += step;
      long bits = in.number();
      if (step < 0 || index >>> 56 != 0 || positions.words.put(index, new long[] {bits}) != null) {
        throw new IllegalArgumentException("stored data is damaged: positions are out of order");
      }
      positions.size += Long.bitCount(bits);
    }
    return positions;
  }

  private long[] word(long position) {
    if (position >>> 6 != lastIndex) {
      lastIndex = position >>> 6;
      lastWord = words.computeIfAbsent(lastIndex, index -> new long[1]);
    }
    return lastWord;
  }
}
