package dev.onward.server.cli;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;

/** Shows items of the API in aligned columns. */
final class Table {
  private final List<Column> columns = new ArrayList<>();

  private record Column(String title, boolean right, Function<JsonNode, String> cell) {}

  /** Adds a column of the value at a JSON pointer. */
  Table text(String title, String pointer) {
    return column(title, item -> Text.of(item.at(pointer)));
  }

  Table time(String title, String pointer) {
    return column(title, item -> Text.time(item.at(pointer)));
  }

  Table number(String title, String pointer) {
    columns.add(new Column(title, true, item -> Text.of(item.at(pointer))));
    return this;
  }

  Table column(String title, Function<JsonNode, String> cell) {
    columns.add(new Column(title, false, cell));
    return this;
  }

  /** Prints a row for each item, or the sentence if there is none. */
  void print(Shell shell, JsonNode items, String whenEmpty) {
    if (items.isEmpty()) {
      shell.print(whenEmpty);
      return;
    }
    List<List<String>> rows = new ArrayList<>();
    rows.add(columns.stream().map(Column::title).toList());
    for (JsonNode item : items) {
      rows.add(columns.stream().map(column -> Text.line(column.cell().apply(item))).toList());
    }
    int[] widths = new int[columns.size()];
    Arrays.setAll(widths, i -> rows.stream().mapToInt(row -> row.get(i).length()).max().orElse(0));
    for (List<String> row : rows) {
      StringBuilder line = new StringBuilder();
      for (int i = 0; i < widths.length; i++) {
        String gap = " ".repeat(widths[i] - row.get(i).length());
        line.append(columns.get(i).right() ? gap + row.get(i) : row.get(i) + gap).append("  ");
      }
      shell.print(line.toString().stripTrailing());
    }
  }
}
