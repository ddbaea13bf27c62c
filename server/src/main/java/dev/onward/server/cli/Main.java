package dev.onward.server.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.onward.OnwardException;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The {@code onward} command. It exits with 0 on success, 1 on failure and 2 on bad usage. */
@Command(
    name = "onward",
    description = "Stores messages, and keeps delivering them until they arrive or are parked.",
    footerHeading = "%n",
    footer = "New here? Run: onward demo",
    synopsisSubcommandLabel = "COMMAND",
    commandListHeading = "%nCommands:%n")
public final class Main {
  private static final List<Class<?>> COMMANDS =
      List.of(
          ServeCommand.class,
          DemoCommand.class,
          ConsoleCommand.class,
          SubscribeCommand.class,
          UnsubscribeCommand.class,
          PublishCommand.class,
          StatusCommand.class,
          TailCommand.class,
          MessageCommand.class,
          CancelCommand.class,
          ParkedCommand.class,
          PauseCommand.class,
          ResumeCommand.class,
          ReplayCommand.class,
          ActionsCommand.class,
          TokenCommand.class,
          TokensCommand.class,
          ConfigCommand.class,
          SchemaCommand.class,
          BackupCommand.class,
          CompletionCommand.class);

  @CommandLine.Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      order = 1000,
      description = "Show this help.")
  boolean help;

  @CommandLine.Option(
      names = {"-V", "--version"},
      versionHelp = true,
      description = "Show the version.")
  boolean version;

  private Main() {}

  /** Runs one command and exits. */
  public static void main(String[] args) {
    System.exit(run(Shell.system(), args));
  }

  static int run(Shell shell, String... args) {
    if (Stream.of(args).anyMatch(arg -> arg.contains("\uFFFD"))) {
      shell.note("onward: an argument is not text in this locale; use a UTF-8 locale, or a file");
      return 2;
    }
    // Reading every command's annotations would take longer than most commands do.
    List<Class<?>> named =
        COMMANDS.stream().filter(type -> args.length > 0 && name(type).equals(args[0])).toList();
    CommandLine line = commandLine(shell, named.isEmpty() ? COMMANDS : named);
    return line.execute(args.length == 0 ? new String[] {"--help"} : args);
  }

  static CommandLine commandLine(Shell shell) {
    return commandLine(shell, COMMANDS);
  }

  private static CommandLine commandLine(Shell shell, List<Class<?>> commands) {
    CommandLine line = new CommandLine(new Main(), new WithShell(shell));
    commands.forEach(line::addSubcommand);
    String version = Main.class.getPackage().getImplementationVersion();
    line.getCommandSpec().version("onward " + Objects.toString(version, "(unpackaged)"));
    // Bodies and passwords may start with @ or hold ${...}, and must stay as they were typed.
    return line.setExpandAtFiles(false)
        .setInterpolateVariables(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setUsageHelpWidth(100)
        .setDefaultValueProvider(argument -> variable(shell, argument))
        .setOut(new PrintWriter(shell.out(), true, UTF_8))
        .setErr(new PrintWriter(shell.err(), true, UTF_8))
        .setParameterExceptionHandler((e, args) -> misused(shell, e))
        .setExecutionExceptionHandler((e, command, parsed) -> failed(shell, e));
  }

  private static String name(Class<?> command) {
    String type = command.getSimpleName();
    return type.substring(0, type.length() - "Command".length()).toLowerCase(Locale.ROOT);
  }

  /**
   * An option whose description ends with its variable in brackets takes its default from it. One
   * that also has a _FILE form is read by its command, because picocli discards exceptions here.
   */
  private static @Nullable String variable(Shell shell, ArgSpec argument) {
    if (!(argument instanceof OptionSpec option)) {
      return null;
    }
    String name =
        "ONWARD" + option.longestName().substring(1).replace('-', '_').toUpperCase(Locale.ROOT);
    return String.join("", option.description()).endsWith("[" + name + "]")
        ? shell.variable(name).orElse(null)
        : null;
  }

  private static int misused(Shell shell, ParameterException e) {
    String command = e.getCommandLine().getCommandSpec().qualifiedName();
    String remedy = "see " + command + " --help";
    if (e instanceof UnmatchedArgumentException unknown && !unknown.getSuggestions().isEmpty()) {
      remedy = "try " + unknown.getSuggestions().get(0) + ", or " + remedy;
    }
    String problem = String.valueOf(e.getMessage()).replaceAll("://\\S*@", "://***@");
    shell.note("onward: " + problem + "; " + remedy);
    return 2;
  }

  private static int failed(Shell shell, Exception e) throws Exception {
    if (e instanceof Shell.ReaderGone) {
      return 141; // What a shell reports for SIGPIPE.
    }
    if (!(e instanceof OnwardException || e instanceof IOException)) {
      throw e;
    }
    shell.note("onward: " + e.getMessage());
    return 1;
  }

  /** Gives the shell to each command or group of options whose constructor takes it. */
  private record WithShell(Shell shell) implements CommandLine.IFactory {
    @Override
    public <K> K create(Class<K> type) throws Exception {
      try {
        return type.getDeclaredConstructor(Shell.class).newInstance(shell);
      } catch (NoSuchMethodException e) {
        return CommandLine.defaultFactory().create(type);
      }
    }
  }
}
