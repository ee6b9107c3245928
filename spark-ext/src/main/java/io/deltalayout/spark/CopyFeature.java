package io.deltalayout.spark;

import io.deltalayout.spark.rules.copy.CopyInserts;
import io.deltalayout.spark.sql.CopySyntax;
import io.deltalayout.spark.sql.Syntax;
import java.util.List;
import org.apache.spark.sql.SparkSessionExtensions;

/** Partition copy, asked for and automatic. */
final class CopyFeature implements Feature {
  @Override
  public List<Syntax> statements() {
    return List.of(new CopySyntax());
  }

  @Override
  public void injectRules(SparkSessionExtensions extensions) {
    extensions.injectPlannerStrategy(CopyInserts::new);
  }
}
