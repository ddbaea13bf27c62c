package dev.onward.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/** Triggers that refuse marked values, or one subscription's writes, as constraint violations. */
final class RefusedValues {
  static final String CONTROL_TABLE = "refused_write";

  /** The log refuses a message that contains this. */
  static final String BODY_MARKER = "FORBIDDEN-BODY";

  /** Parked rows and history refuse an error text that contains this. */
  static final String ERROR_MARKER = "FORBIDDEN-ERROR";

  private final Simulation world;
  private final Store store;
  private final List<String> statements = new ArrayList<>();
  private String refusedSubscription;

  RefusedValues(Simulation world) throws SQLException {
    this.world = world;
    store = world.store;
    statements.add("CREATE TABLE " + CONTROL_TABLE + " (table_name text, subscription_id bigint)");
    addTrigger("INSERT", "onward_log", formatContains("NEW.entries", BODY_MARKER));
    addTrigger("INSERT", "onward_parked", "NEW.error || NEW.cause LIKE '%" + ERROR_MARKER + "%'");
    addTrigger(
        "INSERT",
        "onward_history",
        formatContains("NEW.records", ERROR_MARKER) + " OR " + formatIsListed("onward_history"));
    addTrigger("UPDATE", "onward_progress", formatIsListed("onward_progress"));
    store.execute(statements);
  }

  static boolean isMarked(byte[] body) {
    return new String(body, UTF_8).contains(BODY_MARKER);
  }

  /** Whether the database refuses the writes of this subscription's rounds. */
  boolean refusesRounds(String subscription) {
    return subscription.equals(refusedSubscription);
  }

  boolean refusesAnyRounds() {
    return refusedSubscription != null;
  }

  /** Starts refusing one subscription's rounds or, if some are refused, stops. */
  void toggleRounds() {
    if (refusesAnyRounds()) {
      allowRounds();
      return;
    }
    Account account = world.books.of(world.dice.oneOf(world.plans).name());
    String table = world.dice.oneOf(List.of("onward_progress", "onward_history"));
    world.note(table + " refuses the rows of " + account.plan.name());
    refusedSubscription = account.plan.name();
    execute("INSERT INTO %s VALUES ('%s', %d)".formatted(CONTROL_TABLE, table, account.id));
  }

  void allowRounds() {
    if (refusesAnyRounds()) {
      world.note("the rows of " + refusedSubscription + " are accepted again");
      refusedSubscription = null;
      execute("DELETE FROM " + CONTROL_TABLE);
    }
  }

  private void addTrigger(String event, String table, String condition) {
    String trigger =
        "CREATE TRIGGER refuse_%2$s BEFORE %1$s ON %2$s FOR EACH ROW ".formatted(event, table);
    if (store.hasOneWriter()) {
      statements.add(
          trigger + "WHEN " + condition + " BEGIN SELECT RAISE(ABORT, 'check violation'); END");
    } else {
      statements.add(
          ("CREATE FUNCTION refuse_%s() RETURNS trigger LANGUAGE plpgsql AS"
                  + " $$ BEGIN IF %s THEN RAISE check_violation; END IF; RETURN NEW; END $$")
              .formatted(table, condition));
      statements.add(trigger + "EXECUTE FUNCTION refuse_" + table + "()");
    }
  }

  private String formatContains(String column, String marker) {
    return (store.hasOneWriter()
            ? "instr(%s, CAST('%s' AS blob)) > 0"
            : "position(CAST('%2$s' AS bytea) IN %1$s) > 0")
        .formatted(column, marker);
  }

  private static String formatIsListed(String table) {
    return "NEW.subscription_id IN (SELECT subscription_id FROM %s WHERE table_name = '%s')"
        .formatted(CONTROL_TABLE, table);
  }

  private void execute(String statement) {
    try {
      store.execute(List.of(statement));
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }
}
