package dev.onward.simulation;

import java.util.List;
import java.util.SplittableRandom;

/** Every choice of one run, drawn from its seed. */
final class Dice {
  private final SplittableRandom random;

  Dice(long seed) {
    random = new SplittableRandom(seed);
  }

  boolean percent(int chance) {
    return random.nextInt(100) < chance;
  }

  /** Both ends are included. */
  int between(int least, int most) {
    return random.nextInt(least, most + 1);
  }

  long any() {
    return random.nextLong();
  }

  <T> T oneOf(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  <T> T removeOne(List<T> choices) {
    return choices.remove(random.nextInt(choices.size()));
  }
}
