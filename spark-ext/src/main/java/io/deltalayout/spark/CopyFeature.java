package io.deltalayout.spark;

import io.deltalayout.spark.sql.CopySyntax;
import io.deltalayout.spark.sql.Syntax;
import java.util.List;

/** Partition copy, asked for and automatic. */
final class CopyFeature implements Feature {
  @Override
  public List<Syntax> statements() {
    return List.of(new CopySyntax());
  }
}
