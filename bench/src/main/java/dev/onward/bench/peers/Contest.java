package dev.onward.bench.peers;

import dev.onward.bench.harness.Figure;
import dev.onward.bench.harness.Trial;
import dev.onward.bench.load.Arrivals;
import dev.onward.bench.load.Bodies;
import dev.onward.bench.load.Load;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** Runs a job on a contender, and checks that each message reached each consumer. */
final class Contest {
  private final Trial trial;
  private final Job job;
  private final List<Arrivals> consumers;
  private final Contender contender;
  private int sent;

  Contest(Trial trial, Job job, Contender.Opener opener) throws Exception {
    this.trial = trial;
    this.job = job;
    List<Arrivals> all = Stream.generate(Arrivals::new).limit(job.copies()).toList();
    consumers = all;
    contender = opener.open(trial, job, (body, consumer) -> all.get(consumer).add(body));
  }

  /** Runs it once. A drain or a fan-out makes the given number of deliveries. */
  void run(int deliveries) throws Exception {
    if (job.consumesAtOnce()) {
      contender.consume();
    }
    switch (job) {
      case BULK -> bulk();
      case DRAIN -> drain(trial.count(deliveries));
      case LIVE ->
          timeToFinish(() ->
              sent = Load.flatOut(Load.PUBLISHERS, trial.time(Job.LIVE_TIME), 0, this::publishOne));
      case LATENCY -> latency();
      case FAN_OUT -> timeToFinish(() -> publish(trial.count(deliveries) / job.copies()));
    }
  }

  private void bulk() throws Exception {
    Duration took = Trial.timed(() -> publish(trial.count(Job.MESSAGES)));
    // A peer's count can lag its acknowledgement.
    trial.await("stored", sent, contender::unfinished);
    Trial.check(contender.unfinished() == sent, "more were stored than were sent");
    trial.report(Figure.rate("rate", sent, took));
  }

  private void drain(int count) throws Exception {
    publish(count);
    contender.prepareToDrain();
    timeToFinish(contender::consume);
  }

  private void latency() throws Exception {
    consumers.get(0).startTiming();
    sent = Load.paced(Load.GENTLE_RATE, trial.time(Job.LATENCY_TIME), 0, this::publishOne);
    finish();
    consumers.get(0).reportLatency(trial);
  }

  private void publish(int count) throws Exception {
    Load.bulk(count, Bodies.SMALL::body, contender::publish);
    sent = count;
  }

  private void publishOne(int number) throws Exception {
    contender.publishOne(Bodies.SMALL.body(number));
  }

  private void timeToFinish(Trial.Work work) throws Exception {
    Duration took = Trial.timed(work).plus(Trial.timed(this::finish));
    trial.report(Figure.rate("rate", (long) sent * job.copies(), took));
  }

  private void finish() throws Exception {
    for (Arrivals arrivals : consumers) {
      arrivals.await(trial, sent);
    }
    long deliveries = (long) sent * job.copies();
    trial.await("finished in the store", deliveries, () -> deliveries - contender.unfinished());
  }
}
