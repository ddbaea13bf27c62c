package dev.onward.bench.harness;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Tells a worker to run a case once.
 *
 * @param suite the suite's class
 * @param jvmFlags those of the command line, for any JVM that the case starts
 * @param postgresPort where the shared PostgreSQL listens
 * @param folder an empty folder, which the runner deletes afterwards
 * @param recording where to write a flight recording, if one is wanted
 */
record Order(
    String suite,
    String workload,
    String system,
    Size size,
    Duration limit,
    Map<String, String> settings,
    List<String> jvmFlags,
    int postgresPort,
    String folder,
    @Nullable String recording) {

  /** A line of the worker's answer. The last has neither a figure nor a note. */
  record Reply(@Nullable Figure figure, @Nullable String note, @Nullable String failure) {}
}
