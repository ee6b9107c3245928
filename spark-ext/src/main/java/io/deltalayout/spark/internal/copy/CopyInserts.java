package io.deltalayout.spark.internal.copy;

import io.deltalayout.parquet.Declined;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.ListingLimit;
import io.deltalayout.spark.internal.delta.Route;
import io.deltalayout.spark.internal.sql.StatementPlan;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.Command;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import org.apache.spark.sql.execution.command.ExecutedCommandExec;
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
    return Scala.seq(copyFor(plan).map(ExecutedCommandExec::new).stream().toList());
  }

  private Optional<StatementPlan> copyFor(LogicalPlan command) {
    Optional<InsertCommand> write = Optional.empty();
    try {
      write =
          InsertCommand.of(spark, command).filter(each -> PartitionQuery.hasShape(each.query()));
      return write.map(insert -> new AutomaticCopy(spark, insert).plan());
    } catch (Exception doubt) {
      // Nothing is written yet. Delta either copes, as with a new table, or gives its own error.
      LOG.debug("Leaving an insert to Delta", doubt);
      if (doubt instanceof Declined || doubt instanceof ListingLimit.Exceeded) {
        String reason = String.valueOf(doubt.getMessage());
        write.ifPresent(insert -> insert.query().setTagValue(Route.LEFT_TO_DELTA, reason));
      }
      return Optional.empty();
    }
  }
}
