package io.deltalayout.table;

/** Delta's types, told apart only as far as ordering, statistics and partitioning need. */
public enum ColumnKind {
  BOOLEAN,
  /** Byte, short, integer and long. */
  INTEGER,
  FLOAT,
  DOUBLE,
  DECIMAL,
  STRING,
  DATE,
  TIMESTAMP,
  TIMESTAMP_NTZ,
  BINARY,
  /** Arrays, maps, variants and types that are newer than this library. */
  OTHER;

  /** From the type's name in a Delta schema. */
  public static ColumnKind named(String name) {
    return switch (name) {
      case "boolean" -> BOOLEAN;
      case "byte", "short", "integer", "long" -> INTEGER;
      case "float" -> FLOAT;
      case "double" -> DOUBLE;
      case "string" -> STRING;
      case "date" -> DATE;
      case "timestamp" -> TIMESTAMP;
      case "timestamp_ntz" -> TIMESTAMP_NTZ;
      case "binary" -> BINARY;
      default -> name.startsWith("decimal") ? DECIMAL : OTHER;
    };
  }

  public boolean isTime() {
    return this == DATE || this == TIMESTAMP || this == TIMESTAMP_NTZ;
  }

  /** Whether Delta records a minimum and a maximum. */
  public boolean hasBounds() {
    return this != BOOLEAN && this != BINARY && this != OTHER;
  }
}
