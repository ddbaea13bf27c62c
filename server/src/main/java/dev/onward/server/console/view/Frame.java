package dev.onward.server.console.view;

import dev.onward.server.Caller;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What surrounds every page.
 *
 * @param caller who is signed in, if anyone
 * @param csrf the value that each form must send back
 * @param origin the server's address as the browser knows it
 * @param address the page's path and query
 * @param notice what the previous action did, or empty
 * @param error why the form on this page was refused, or empty
 */
public record Frame(
    @Nullable Caller caller,
    String csrf,
    String origin,
    String address,
    String notice,
    String error) {
  public static final List<Section> SECTIONS =
      List.of(
          new Section("Overview", "/", "o"),
          new Section("Subscriptions", "/subscriptions", "s"),
          new Section("Parked", "/parked", "p"),
          new Section("Messages", "/messages", "m"),
          new Section("Sources", "/sources", "u"),
          new Section("Actions", "/actions", "a"));

  /** An entry of the navigation, with the key that leads to it. */
  public record Section(String name, String path, String key) {}

  public String name() {
    return caller == null ? "" : caller.name();
  }

  public boolean canChange() {
    return caller != null && caller.isAdmin();
  }

  public boolean canPublish() {
    return caller != null && caller.canPublish();
  }
}
