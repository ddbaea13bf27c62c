package dev.onward.server.cli;

import java.util.function.LongSupplier;
import me.tongfei.progressbar.DelegatingProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;

/** A progress bar on standard error, if a person is there to see it. */
final class Progress implements AutoCloseable {
  private static final int WIDTH = 79;

  private final Shell shell;
  private final @Nullable ProgressBar bar;

  /** The total is asked for only if it will be shown, and is negative if it is unknown. */
  Progress(Shell shell, String task, String unit, LongSupplier total) {
    this.shell = shell;
    this.bar =
        shell.errIsTerminal()
            ? new ProgressBarBuilder()
                .setTaskName(task)
                .setInitialMax(total.getAsLong())
                .setUnit(unit, 1)
                .setStyle(ProgressBarStyle.ASCII)
                .setUpdateIntervalMillis(200)
                .setConsumer(
                    new DelegatingProgressBarConsumer(
                        line -> shell.err().print("\r" + line), WIDTH))
                .build()
            : null;
  }

  void reach(long done) {
    if (bar != null) {
      bar.stepTo(done);
    }
  }

  @Override
  public void close() {
    if (bar != null) {
      bar.close();
      shell.err().println();
    }
  }
}
