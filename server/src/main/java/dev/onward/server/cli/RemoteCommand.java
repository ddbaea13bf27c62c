package dev.onward.server.cli;

import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Mixin;

/** A command that calls a server. */
abstract class RemoteCommand implements Callable<Integer> {
  final Shell shell;

  @Mixin Remote remote;

  RemoteCommand(Shell shell) {
    this.shell = shell;
    this.remote = new Remote(shell);
  }

  abstract void run(Api api) throws IOException, InterruptedException;

  @Override
  public final Integer call() throws IOException, InterruptedException {
    run(remote.api());
    return 0;
  }
}
