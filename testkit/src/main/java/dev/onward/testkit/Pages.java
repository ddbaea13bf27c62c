package dev.onward.testkit;

import dev.onward.Page;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads paginated results. */
final class Pages {
  private Pages() {}

  /** Calls {@code pageByCursor} from the first page to the last, and returns all of the items. */
  static <T> List<T> readAll(Function<@Nullable String, Page<T>> pageByCursor) {
    List<T> items = new ArrayList<>();
    String cursor = null;
    do {
      Page<T> page = pageByCursor.apply(cursor);
      items.addAll(page.items());
      cursor = page.next();
    } while (cursor != null);
    return items;
  }
}
