package dev.onward.server.cli;

import dev.onward.InvalidException;
import dev.onward.Limits;
import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "completion",
    description = "Print the completion script for bash and zsh.",
    footer = "%nTo use it: source <(onward completion)")
final class CompletionCommand implements Runnable {
  private final Shell shell;

  @Parameters(paramLabel = "SHELL", arity = "0..1", description = "bash or zsh.")
  String name = "bash";

  CompletionCommand(Shell shell) {
    this.shell = shell;
  }

  @Override
  public void run() {
    if (!name.equals("bash") && !name.equals("zsh")) {
      throw new InvalidException("the shell is " + Limits.quote(name) + "; use bash or zsh");
    }
    shell.printLines(AutoComplete.bash("onward", Main.commandLine(shell)));
  }
}
