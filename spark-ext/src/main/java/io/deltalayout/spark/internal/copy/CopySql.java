package io.deltalayout.spark.internal.copy;

import io.deltalayout.copy.CopyOptions;
import io.deltalayout.spark.internal.delta.TableRef;
import io.deltalayout.spark.internal.sql.StatementPlan;
import io.deltalayout.spark.internal.sql.TableFunction;
import io.deltalayout.spark.internal.sql.Tokens;
import io.deltalayout.spark.ops.copy.CopiedPartition;
import io.deltalayout.spark.ops.copy.CopyResult;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BiFunction;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.StructType;

/**
 * {@code [DRY RUN] COPY PARTITIONS FROM source [VERSION AS OF n] TO target [WHERE condition]
 * [OPTIONS (...)]}.
 */
public final class CopySql {
  private static final StructType SCHEMA =
      StructType.fromDDL(
          "partition_id STRING, method STRING, total_files BIGINT, total_bytes BIGINT,"
              + " total_rows BIGINT, version BIGINT, note STRING, removed_files BIGINT, removed_bytes BIGINT");

  private CopySql() {}

  public static Optional<LogicalPlan> parse(Tokens tokens) {
    boolean planOnly = tokens.accept("DRY", "RUN");
    if (!tokens.accept("COPY", "PARTITIONS")) {
      return Optional.empty();
    }
    tokens.expect("FROM");
    List<String> source = tokens.name();
    OptionalLong version =
        tokens.accept("VERSION", "AS", "OF")
            ? OptionalLong.of(tokens.wholeNumber())
            : OptionalLong.empty();
    tokens.expect("TO");
    List<String> target = tokens.name();
    Optional<Expression> where =
        tokens.accept("WHERE")
            ? Optional.of(tokens.expression(() -> tokens.at("OPTIONS", "(")))
            : Optional.empty();
    CopyOptions options = CopyOptions.parse(tokens.accept("OPTIONS") ? tokens.options() : Map.of());
    BiFunction<SparkSession, Optional<Expression>, List<Row>> run =
        (spark, bound) -> {
          TableRef from = TableRef.named(spark, source);
          var copy =
              new PartitionCopy(from, version, TableRef.named(spark, target), bound, options);
          return rows(planOnly ? copy.dryRun() : copy.run());
        };
    return Optional.of(
        StatementPlan.withMarkers(
            change -> {
              Optional<Expression> bound = where.map(change);
              return new StatementPlan("CopyPartitions", SCHEMA, spark -> run.apply(spark, bound));
            }));
  }

  private static List<Row> rows(CopyResult result) {
    return result.partitions().stream().map(each -> row(each, result.version())).toList();
  }

  private static Row row(CopiedPartition p, OptionalLong version) {
    return TableFunction.row(
        p.id(),
        p.method(),
        p.files(),
        p.bytes(),
        p.rows(),
        version,
        p.note(),
        p.removedFiles(),
        p.removedBytes());
  }
}
