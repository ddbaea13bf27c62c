package dev.onward.bridges;

/** An open connection to where messages come from. One thread opens, steps and closes it. */
public interface Source extends AutoCloseable {
  /**
   * Takes what is ready, stores it through the {@link Intake}, and only then acknowledges it. With
   * nothing to take, waits briefly or calls {@link Intake#pause}. If it throws, the source is
   * closed, reported as failing, and opened again after a wait.
   */
  void step() throws Exception;

  /** Lets go of the connection, and of whatever was not acknowledged. */
  @Override
  void close() throws Exception;

  /** Connects a source. */
  @FunctionalInterface
  interface Opener {
    /** If it throws, it is called again after a wait that grows to five seconds. */
    Source open(Intake intake) throws Exception;
  }
}
