package dev.onward.bridges.table;

import dev.onward.bridges.Intake;
import dev.onward.bridges.Source;
import dev.onward.bridges.SourceType;
import tools.jackson.databind.node.ObjectNode;

/** A type of source whose definition is checked by reading it. */
abstract class JdbcSourceType implements SourceType {
  /** Reads a definition, and connects to nothing. */
  abstract Source.Opener read(ObjectNode definition);

  @Override
  public void check(ObjectNode definition) {
    read(definition);
  }

  @Override
  public Source open(ObjectNode definition, Intake intake) throws Exception {
    return read(definition).open(intake);
  }
}
