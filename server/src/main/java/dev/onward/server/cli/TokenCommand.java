package dev.onward.server.cli;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "token", description = "Print the admin token.")
final class TokenCommand implements Runnable {
  private final Shell shell;

  @Mixin DataFolder data;

  @Option(names = "--json", description = "Print JSON, for scripts.")
  boolean json;

  TokenCommand(Shell shell) {
    this.shell = shell;
    this.data = new DataFolder(shell);
  }

  @Override
  public void run() {
    String token = data.token().orElseThrow(data::noToken);
    shell.print(json ? Json.object().put("token", token).toString() : token);
  }
}
