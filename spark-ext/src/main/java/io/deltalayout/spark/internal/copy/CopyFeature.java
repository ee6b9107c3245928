package io.deltalayout.spark.internal.copy;

import io.deltalayout.spark.internal.sql.Feature;
import io.deltalayout.spark.internal.sql.Syntax;
import java.util.List;
import org.apache.spark.sql.SparkSessionExtensions;

/** Partition copy, asked for and automatic. */
public final class CopyFeature implements Feature {
  @Override
  public List<Syntax> statements() {
    return List.of(new CopySyntax());
  }

  @Override
  public void injectRules(SparkSessionExtensions extensions) {
    extensions.injectPlannerStrategy(CopyInserts::new);
  }
}
