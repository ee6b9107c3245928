package io.deltalayout.spark.internal.repartition;

import io.deltalayout.spark.internal.delta.TableRef;
import io.deltalayout.spark.internal.sql.Statement;
import io.deltalayout.spark.ops.repartition.RepartitionResult;
import java.util.List;
import java.util.Locale;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** {@code ALTER TABLE t PARTITIONED BY} and {@code NOT PARTITIONED}: a row for each step. */
public record RepartitionStatement(List<String> table, RepartitionRequest request, boolean planOnly)
    implements Statement.WithDryRun {

  @Override
  public StructType schema() {
    return StructType.fromDDL(
        "step STRING, removed_files BIGINT, removed_bytes BIGINT, rewritten_bytes BIGINT, version BIGINT, note STRING");
  }

  public RepartitionResult execute(SparkSession spark) {
    ChangePartitioning change = ChangePartitioning.prepare(TableRef.named(spark, table), request);
    return planOnly ? change.dryRun() : change.run();
  }

  @Override
  public List<Row> run(SparkSession spark) {
    RepartitionResult result = execute(spark);
    return result.steps().stream()
        .map(
            step ->
                RowFactory.create(
                    step.method().name().toLowerCase(Locale.ROOT),
                    step.files(),
                    step.bytes(),
                    step.method() == RepartitionResult.Method.REWRITE ? step.bytes() : 0L,
                    result.version().isPresent() ? result.version().getAsLong() : null,
                    step.note().orElse(null)))
        .toList();
  }

  @Override
  public Statement dryRun() {
    return new RepartitionStatement(table, request, true);
  }
}
