package dev.onward.bench.features;

import dev.onward.Mode;
import dev.onward.Subscription;
import dev.onward.bench.harness.Store;
import dev.onward.bench.harness.Suite;
import dev.onward.bench.harness.Workload;
import java.util.List;

/** Each feature's throughput and latency. Those of the server and Spring run on one store each. */
public final class FeaturesSuite implements Suite {
  @Override
  public String name() {
    return "features";
  }

  @Override
  public List<Workload> workloads() {
    return List.of(
        java("mode-durable", JavaFeatures.mode(Mode.DURABLE)),
        java("mode-in-memory", JavaFeatures.mode(Mode.IN_MEMORY)),
        java("mode-inline-new", JavaFeatures.mode(Mode.INLINE_NEW_TRANSACTION)),
        java("mode-inline-joined", JavaFeatures.mode(Mode.INLINE_JOINED)),
        java("java-transactional", JavaFeatures.transactional(1)),
        java("java-transactional-batch", JavaFeatures.transactional(JavaFeatures.BATCH)),
        java("java-batch", JavaFeatures::batch),
        java("java-ordered", JavaFeatures.handler(true, Subscription::orderedByKey)),
        java("java-pull", JavaFeatures::pull),
        java("java-request", JavaFeatures::request),
        java("java-callback", JavaFeatures::callback),
        spring("spring-listener", SpringFeatures.Plain.class),
        spring("spring-transactional", SpringFeatures.Transactional.class),
        http("http-push", HttpFeatures::push),
        http("http-pull", HttpFeatures::pull),
        http("http-request", HttpFeatures::request),
        http("http-callback", HttpFeatures::callback),
        http("http-spool", HttpFeatures::spool),
        served("command-line", Commands::measure));
  }

  private static Workload java(String name, Feature.Setup setup) {
    return Workload.named(name).onBothStores(setup::measure);
  }

  private static Workload spring(String name, Class<?> listener) {
    return Workload.named(name).on(Store.POSTGRESQL, SpringFeatures.listener(listener)::measure);
  }

  private static Workload http(String name, HttpFeatures.Choice choice) {
    return served(name, HttpFeatures.served(choice)::measure);
  }

  private static Workload served(String name, Workload.StoreBody body) {
    return Workload.named(name).withServer().cold().on(Store.SQLITE, body);
  }
}
