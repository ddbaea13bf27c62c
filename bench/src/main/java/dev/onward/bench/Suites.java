package dev.onward.bench;

import dev.onward.bench.bridges.BridgesSuite;
import dev.onward.bench.endurance.EnduranceSuite;
import dev.onward.bench.features.FeaturesSuite;
import dev.onward.bench.flow.FlowSuite;
import dev.onward.bench.harness.Suite;
import dev.onward.bench.http.HttpSuite;
import dev.onward.bench.peers.PeersSuite;
import dev.onward.bench.repair.RepairSuite;
import dev.onward.bench.scale.ScaleSuite;
import dev.onward.bench.tables.TablesSuite;
import java.util.List;

/** Every suite. */
final class Suites {
  static final List<Suite> ALL =
      List.of(
          // One to a line, in the order that they run.
          new PeersSuite(),
          new HttpSuite(),
          new FlowSuite(),
          new FeaturesSuite(),
          new RepairSuite(),
          new BridgesSuite(),
          new TablesSuite(),
          new ScaleSuite(),
          new EnduranceSuite());

  private Suites() {}
}
