package dev.onward.bench.chaos;

import dev.onward.fixtures.Programs;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;

/** The node processes, each started again when it dies. */
final class Cluster implements AutoCloseable {
  private static final int KILLED = 128 + 9;

  private final Site site;
  private final Path folder;
  private final List<Member> members = new ArrayList<>();
  private final List<String> surprises = new CopyOnWriteArrayList<>();
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private final ScheduledFuture<?> supervision;
  private int rate;
  private int started;
  private int halts;

  private static final class Member {
    final Process process;
    boolean ready;
    boolean quiet;
    long frozenUntil;

    Member(Process process) {
      this.process = process;
    }
  }

  Cluster(Site site, Path folder, int nodes, int rate) throws IOException {
    this.site = site;
    this.folder = folder;
    this.rate = Math.max(1, rate / nodes);
    for (int place = 0; place < nodes; place++) {
      members.add(start(place));
    }
    supervision = timer.scheduleWithFixedDelay(this::supervise, 50, 50, TimeUnit.MILLISECONDS);
  }

  private Member start(int place) throws IOException {
    int number = started++;
    Process process =
        new ProcessBuilder(
                Programs.buildJavaCommand(
                    "-Xmx256m",
                    "-XX:+UseSerialGC",
                    "-XX:TieredStopAtLevel=1",
                    "-XX:+ExitOnOutOfMemoryError",
                    "-Dorg.sqlite.tmpdir=" + folder,
                    "-Dorg.slf4j.simpleLogger.log.dev.onward=info",
                    "-Dorg.slf4j.simpleLogger.log.com.zaxxer=error",
                    "-cp",
                    System.getProperty("java.class.path"),
                    Application.class.getName(),
                    site.url(place),
                    folder.resolve("journal").toString(),
                    Integer.toString(number),
                    Integer.toString(rate)))
            .redirectError(Redirect.to(folder.resolve("node-" + number + ".log").toFile()))
            .start();
    return new Member(process);
  }

  private synchronized void supervise() {
    try {
      for (int place = 0; place < members.size(); place++) {
        Member member = members.get(place);
        if (!member.process.isAlive()) {
          int status = member.process.exitValue();
          halts += status == Application.HALTED ? 1 : 0;
          if (status != KILLED && status != Application.HALTED) {
            surprises.add("a node exited by itself, with status " + status);
          }
          members.set(place, start(place));
        } else if (member.frozenUntil != 0 && System.currentTimeMillis() >= member.frozenUntil) {
          member.frozenUntil = 0;
          signal(member, "CONT");
        } else {
          int lines = member.process.getInputStream().available();
          member.ready = lines >= 1;
          member.quiet = lines >= 2;
        }
      }
    } catch (IOException | RuntimeException e) {
      surprises.add("the nodes could not be supervised: " + e);
    }
  }

  synchronized boolean allReady() {
    return members.stream().allMatch(member -> member.ready && member.process.isAlive());
  }

  /** Whether every node has had the answer to its last publish. */
  synchronized boolean allQuiet() {
    return members.stream().allMatch(member -> member.quiet);
  }

  /** Kills a node, unless any is still starting: on a slow machine none would get to work. */
  synchronized boolean kill(Random random) {
    Member member = members.get(random.nextInt(members.size()));
    return allReady() && member.process.toHandle().destroyForcibly();
  }

  /** Freezes a node, one time in four for longer than its leases last. */
  synchronized boolean freeze(Random random) {
    Member member = members.get(random.nextInt(members.size()));
    if (!member.ready || member.frozenUntil != 0) {
      return false;
    }
    member.frozenUntil =
        System.currentTimeMillis() + (random.nextInt(4) == 0 ? 12_000 : random.nextInt(200, 4_000));
    return signal(member, "STOP");
  }

  /** Kills every node, and starts none until the action is over. */
  synchronized void whileAllDead(Runnable action) {
    members.forEach(member -> member.process.toHandle().destroyForcibly());
    members.forEach(member -> member.process.onExit().join());
    action.run();
  }

  synchronized void stopPublishing() {
    rate = 0;
    for (Member member : members) {
      try {
        member.process.getOutputStream().write('\n');
        member.process.getOutputStream().flush();
      } catch (IOException e) {
        // It has just died, and its successor will not publish.
        member.ready = false;
      }
    }
  }

  synchronized int halts() {
    return halts;
  }

  List<String> surprises() {
    return List.copyOf(surprises);
  }

  private boolean signal(Member member, String name) {
    try {
      Programs.run(folder, List.of("sh", "-c", "kill -" + name + " " + member.process.pid()));
      return true;
    } catch (IllegalStateException e) {
      // It has just halted.
      return false;
    }
  }

  @Override
  public void close() {
    supervision.cancel(false);
    timer.shutdown();
    whileAllDead(members::clear);
  }
}
