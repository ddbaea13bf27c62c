/** Onward's Java API and its engine. */
// An optional library is not transitive, so that an application without it still compiles.
@SuppressWarnings({"exports", "requires-automatic"})
module dev.onward {
  requires transitive java.sql;
  requires transitive tools.jackson.databind;
  requires org.slf4j;
  requires static transitive org.jspecify;
  requires static io.opentelemetry.api;
  requires static io.opentelemetry.context;
  requires static jakarta.transaction;
  requires static micrometer.core;
  requires static org.xerial.sqlitejdbc;

  exports dev.onward;
  exports dev.onward.jta;
  exports dev.onward.observe;

  uses dev.onward.TargetType;
}
