package dev.onward.server.console.view;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class JobTest {
  private final Job job = new Job("retry", "dana", Params.NONE, 300);

  @Test
  void aStoppedJobEndsAfterTheStepInHand() {
    job.run(progress -> {
      progress.accept(100);
      job.stop();
      progress.accept(200);
      return 300;
    });

    assertThat(job.done()).isEqualTo(200);
    assertThat(job.condition().label()).isEqualTo("Stopped");
  }

  @Test
  void aJobThatDidLessThanWasCountedSaysSo() {
    job.run(progress -> 250);

    assertThat(job.isRunning()).isFalse();
    assertThat(job.condition().meaning()).contains("The rest");
  }
}
