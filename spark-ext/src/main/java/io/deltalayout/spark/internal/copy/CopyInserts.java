package io.deltalayout.spark.internal.copy;

import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.sql.Statement;
import io.deltalayout.spark.internal.sql.StatementPlan;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.Command;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import org.apache.spark.sql.execution.command.ExecutedCommandExec;
import org.apache.spark.sql.types.StructType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.collection.immutable.Seq;

/**
 * Runs an insert of whole partitions as a file copy. It is a planning strategy, so that every
 * analyzer rule has had its say and whoever reads the logical plan still sees the insert.
 */
public final class CopyInserts extends SparkStrategy {
  private static final Logger LOG = LoggerFactory.getLogger(CopyInserts.class);
  private static final String SETTING = "spark.deltalayout.autoCopy.enabled";

  private final SparkSession spark;

  public CopyInserts(SparkSession spark) {
    this.spark = spark;
  }

  @Override
  public Seq<SparkPlan> apply(LogicalPlan plan) {
    if (!(plan instanceof Command) || !Boolean.parseBoolean(spark.conf().get(SETTING, "true"))) {
      return Scala.emptySeq();
    }
    return Scala.seq(
        copyFor(plan)
            .map(CopyFiles::new)
            .map(StatementPlan::new)
            .map(ExecutedCommandExec::new)
            .stream()
            .toList());
  }

  private Optional<AutomaticCopy> copyFor(LogicalPlan command) {
    try {
      return InsertCommand.of(spark, command)
          .filter(write -> PartitionQueries.hasShape(write.query()) && write.hasOnlyKnownOptions())
          .flatMap(
              write ->
                  PartitionQueries.match(spark, write.query())
                      .flatMap(query -> AutomaticCopy.of(write.insert(), query)));
    } catch (Exception doubt) {
      // Nothing is written yet. Delta either copes, as with a new table, or gives its own error.
      LOG.debug("Leaving an insert to Delta", doubt);
      return Optional.empty();
    }
  }

  /** EXPLAIN shows this name. */
  private record CopyFiles(AutomaticCopy copy) implements Statement {
    @Override
    public StructType schema() {
      return new StructType();
    }

    @Override
    public List<Row> run(SparkSession spark) {
      copy.run();
      return List.of();
    }
  }
}
