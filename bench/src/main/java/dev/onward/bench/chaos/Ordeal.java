package dev.onward.bench.chaos;

import dev.onward.Message;
import dev.onward.Onward;
import dev.onward.Parked;
import dev.onward.ParkedFilter;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** One run: faults under load, then calm until everything has drained, then the checks. */
final class Ordeal {
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private final Chaos options;
  private final Site site;
  private final @Nullable Disk disk;
  private final Cluster cluster;
  private final Journal journal;
  private final Random random;
  private final List<Fault> faults = new ArrayList<>();
  private final Map<String, Integer> injected = new TreeMap<>();
  private final History history = new History();
  private final List<String> violations = new ArrayList<>();
  private final Instant start = Instant.now();

  Ordeal(Chaos options, Site site, @Nullable Disk disk, Cluster cluster, Journal journal) {
    this.options = options;
    this.site = site;
    this.disk = disk;
    this.cluster = cluster;
    this.journal = journal;
    random = new Random(options.seed);
    faults.add(new Fault("kill", 12, () -> cluster.kill(random)));
    faults.add(new Fault("freeze", 10, () -> cluster.freeze(random)));
    faults.addAll(site.faults(random));
    if (disk != null && options.fullDisk) {
      faults.add(new Fault("full-disk", 10, () -> fill(disk)));
    }
    if (disk != null && options.powerLoss) {
      faults.add(new Fault("power-loss", 10, () -> losePower(disk)));
    }
    List<String> names = faults.stream().map(Fault::name).toList();
    if (!names.containsAll(options.only)) {
      throw new IllegalArgumentException("--only takes these faults here: " + names);
    }
    faults.removeIf(fault -> !options.only.isEmpty() && !options.only.contains(fault.name()));
  }

  /** Returns the broken promises. */
  List<String> run() throws Exception {
    if (await("the nodes to start", () -> cluster.allReady() && history.acknowledged() > 0)) {
      if (disk != null) {
        // The tables then outlast a power loss even with syncing off, so losses can be counted.
        disk.sync();
      }
      if (options.poison) {
        try (Onward onward = observer()) {
          onward.publish(Message.to(Application.POISON).text("halt"));
        }
      }
      disturb();
      await("a publish to succeed after the last fault", resumed());
    }
    cluster.stopPublishing();
    say("Draining after " + injected);
    try (Onward onward = observer();
        Connection connection = site.connect()) {
      if (!await("the backlog to drain", () -> drained(onward, connection))) {
        onward.subscriptions().list(10, null).items().forEach(status -> say(status.toString()));
      }
      checkParked(onward);
      cluster.close();
      journal.follow(history::add);
      Bank.Books books = Bank.books(connection);
      violations.addAll(history.violations(books));
      say(
          count()
              + " faults, "
              + cluster.halts()
              + " halts, "
              + books.transfers().size()
              + " transfers; "
              + history.summary());
    }
    site.checkFiles();
    violations.addAll(cluster.surprises());
    return violations;
  }

  /** Injects each kind of fault once, and then by weight. */
  private void disturb() throws Exception {
    List<Fault> weighted =
        faults.stream()
            .flatMap(fault -> Collections.nCopies(fault.weight(), fault).stream())
            .toList();
    Instant reported = start;
    long acknowledged = 0;
    boolean happened = true;
    for (int turn = 0; wantsMore(); turn++) {
      Fault fault =
          turn < faults.size() ? faults.get(turn) : weighted.get(random.nextInt(weighted.size()));
      Thread.sleep(happened ? random.nextLong(2L * options.gap) : 100);
      happened = fault.injection().inject();
      if (happened) {
        injected.merge(fault.name(), 1, Integer::sum);
      }
      journal.follow(history::add);
      if (Instant.now().isAfter(reported.plusSeconds(20))) {
        reported = Instant.now();
        say(count() + " faults; " + history.summary());
        if (history.acknowledged() == acknowledged) {
          await("a publish to succeed without faults", resumed());
        }
        acknowledged = history.acknowledged();
      }
    }
  }

  private boolean wantsMore() {
    return (count() < options.faults || history.acknowledged() < options.messages)
        && Instant.now().isBefore(start.plusSeconds(options.seconds))
        && violations.isEmpty()
        && !options.interrupted;
  }

  private boolean fill(Disk disk) throws Exception {
    await("the nodes to start", cluster::allReady);
    long refusals = history.refusals();
    disk.fill();
    await("a publish to be refused on a full disk", () -> history.refusals() > refusals);
    Thread.sleep(2_000);
    disk.free();
    return await("a publish to succeed once the disk had room", resumed());
  }

  private boolean losePower(Disk disk) throws Exception {
    cluster.whileAllDead(() -> {
      site.crash();
      disk.losePower();
    });
    return await("a publish to succeed after the power came back", resumed());
  }

  private Callable<Boolean> resumed() throws IOException {
    journal.follow(history::add);
    long before = history.acknowledged();
    return () -> {
      site.revive();
      return history.acknowledged() > before;
    };
  }

  private Onward observer() {
    return Application.builder(site.directUrl()).start();
  }

  private boolean drained(Onward onward, Connection connection) throws SQLException {
    return cluster.allQuiet()
        && Site.value(connection, "SELECT COUNT(*) FROM onward_outbox").equals("0")
        && Application.SUBSCRIPTIONS.stream()
            .allMatch(name -> onward.subscriptions().get(name).orElseThrow().unfinished() == 0);
  }

  private void checkParked(Onward onward) {
    List<String> parked =
        onward.parked().search(ParkedFilter.ALL, 100, null).items().stream()
            .map(each -> each.message().topic() + " " + each.reason())
            .toList();
    List<String> expected =
        options.poison ? List.of(Application.POISON + " " + Parked.Reason.CRASHED) : List.of();
    if (!parked.equals(expected)) {
      violations.add("parked: " + parked + ", and not " + expected);
    }
  }

  private boolean await(String what, Callable<Boolean> condition) throws Exception {
    Instant deadline = Instant.now().plus(PATIENCE);
    while (!condition.call()) {
      if (Instant.now().isAfter(deadline)) {
        violations.add("waited " + PATIENCE.toSeconds() + " s in vain for " + what);
        return false;
      }
      Thread.sleep(50);
      journal.follow(history::add);
    }
    return true;
  }

  private int count() {
    return injected.values().stream().mapToInt(Integer::intValue).sum();
  }

  private void say(String text) {
    System.out.println(Duration.between(start, Instant.now()).toSeconds() + " s: " + text);
  }
}
