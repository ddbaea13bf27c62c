package dev.onward.store;

import dev.onward.Message;
import dev.onward.Outcome;
import dev.onward.model.Decoder;
import dev.onward.model.Encoder;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A row for each delivery whose handler's transaction has committed, written in that transaction.
 * It is the settlement until a round replaces it with history.
 */
public final class MarkerTable {
  private MarkerTable() {}

  /** Marks these positions, and returns those that were not marked before. */
  public static Set<Long> insert(Sql sql, long id, List<Long> positions) throws SQLException {
    return new HashSet<>(
        sql.query(
            "INSERT INTO onward_marker (subscription_id, position) SELECT ?, value FROM {each} WHERE 1 = 1"
                + " ON CONFLICT DO NOTHING RETURNING position",
            row -> row.getLong(1),
            id,
            Sql.longs(positions)));
  }

  /** Notes an outcome that is more than a plain done. Its reply is already encoded. */
  public static void note(
      Sql sql, long id, long position, Outcome outcome, @Nullable Message reply) {
    Encoder out =
        new Encoder(64)
            .flag(outcome.kind() == Outcome.Kind.DEFERRED)
            .number(outcome.after().map(Duration::toMillis).orElse(-1L))
            .flag(reply != null);
    if (reply != null) {
      out.bytes(reply.body()).text(reply.contentType().orElse(null));
    }
    sql.write(
        "UPDATE onward_marker SET outcome = ? WHERE subscription_id = ? AND position = ?",
        out.toBytes(),
        id,
        position);
  }

  /** The outcomes that have committed for any of these positions. */
  public static Map<Long, Outcome> outcomes(Sql sql, long id, Collection<Long> positions)
      throws SQLException {
    Map<Long, Outcome> outcomes = new HashMap<>();
    if (!positions.isEmpty()) {
      sql.query(
              "SELECT position, outcome FROM onward_marker WHERE "
                  + Sql.rowsAt("onward_marker", "position"),
              row -> Map.entry(row.getLong(1), outcome(row.getBytes(2))),
              id,
              Sql.longs(positions))
          .forEach(pair -> outcomes.put(pair.getKey(), pair.getValue()));
    }
    return outcomes;
  }

  public static void delete(Sql sql, long id, List<Long> positions) {
    if (!positions.isEmpty()) {
      sql.write(
          "DELETE FROM onward_marker WHERE " + Sql.rowsAt("onward_marker", "position"),
          id,
          Sql.longs(positions));
    }
  }

  private static Outcome outcome(byte @Nullable [] bytes) {
    if (bytes == null) {
      return Outcome.done();
    }
    Decoder in = new Decoder(bytes);
    Outcome outcome = in.flag() ? Outcome.deferred() : Outcome.done();
    long after = in.number();
    outcome = after < 0 ? outcome : outcome.after(Duration.ofMillis(after));
    return in.flag() ? outcome.reply(in.bytes(), in.optionalText()) : outcome;
  }
}
