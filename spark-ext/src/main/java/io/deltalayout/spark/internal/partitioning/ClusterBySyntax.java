package io.deltalayout.spark.internal.partitioning;

import io.deltalayout.spark.internal.sql.Syntax;
import io.deltalayout.spark.internal.sql.Tokens;
import io.deltalayout.table.PartitionUnit;
import io.deltalayout.table.TimePartitioning;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/**
 * Refuses BigQuery's CLUSTER BY beside time partitioning with the way out, before Spark refuses it
 * without.
 */
public final class ClusterBySyntax implements Syntax {
  @Override
  public Optional<LogicalPlan> parse(Tokens tokens) {
    boolean defines =
        tokens.accept("CREATE", "TABLE")
            || tokens.accept("CREATE", "OR", "REPLACE", "TABLE")
            || tokens.accept("REPLACE", "TABLE");
    if (!defines) {
      return Optional.empty();
    }
    tokens.accept("IF", "NOT", "EXISTS");
    String table = String.join(".", tokens.acceptName().orElse(List.of("The table")));
    boolean byTime = false;
    boolean clustered = false;
    // From SELECT on, CLUSTER BY belongs to the query.
    while (!tokens.atEnd() && !tokens.at("SELECT")) {
      byTime |=
          Arrays.stream(PartitionUnit.values())
                  .anyMatch(unit -> tokens.at("PARTITIONED", "BY", "(", unit.transform(), "("))
              || tokens.at("PARTITIONED", "BY", "(", TimePartitioning.PARTITION_DATE);
      clustered |= tokens.at("CLUSTER", "BY");
      tokens.skip();
    }
    if (byTime && clustered) {
      throw TableDefinition.clusterBy(table);
    }
    return Optional.empty();
  }
}
