package dev.onward.bench.chaos;

/** One thing that goes wrong, and how often compared with the others. */
record Fault(String name, int weight, Injection injection) {
  interface Injection {
    /** Returns whether the fault took place. One that did not is not counted. */
    boolean inject() throws Exception;
  }
}
