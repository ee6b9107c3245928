package io.deltalayout.spark.internal.copy;

import io.deltalayout.copy.CopyOptions;
import io.deltalayout.spark.internal.delta.TableRef;
import io.deltalayout.spark.internal.sql.Statement;
import io.deltalayout.spark.ops.copy.CopyResult;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.StructType;

/** {@code COPY PARTITIONS}, as parsed. */
public record CopyStatement(
    List<String> source,
    OptionalLong sourceVersion,
    List<String> target,
    Optional<Expression> where,
    CopyOptions options)
    implements Statement.WithDryRun {
  private static final StructType SCHEMA =
      StructType.fromDDL(
          "partition_id STRING, method STRING, total_files BIGINT, total_bytes BIGINT,"
              + " total_rows BIGINT, version BIGINT, note STRING, removed_files BIGINT, removed_bytes BIGINT");

  @Override
  public StructType schema() {
    return SCHEMA;
  }

  @Override
  public List<Row> run(SparkSession spark) {
    return rows(resolve(spark).run());
  }

  @Override
  public Statement dryRun() {
    return new DryRunCopy(this);
  }

  public PartitionCopy resolve(SparkSession spark) {
    return new PartitionCopy(
        TableRef.named(spark, source),
        sourceVersion,
        TableRef.named(spark, target),
        where,
        options);
  }

  private static List<Row> rows(CopyResult result) {
    return result.partitions().stream()
        .map(
            partition ->
                RowFactory.create(
                    partition.id().orElse(null),
                    partition
                        .method()
                        .map(method -> method.name().toLowerCase(Locale.ROOT))
                        .orElse(null),
                    partition.files(),
                    partition.bytes(),
                    partition.rows(),
                    result.version().isPresent() ? result.version().getAsLong() : null,
                    partition.note().orElse(null),
                    partition.removedFiles(),
                    partition.removedBytes()))
        .toList();
  }

  @Override
  public Statement mapExpressions(UnaryOperator<Expression> change) {
    return new CopyStatement(source, sourceVersion, target, where.map(change), options);
  }

  private record DryRunCopy(CopyStatement copy) implements Statement {
    @Override
    public StructType schema() {
      return SCHEMA;
    }

    @Override
    public List<Row> run(SparkSession spark) {
      return rows(copy.resolve(spark).dryRun());
    }

    @Override
    public Statement mapExpressions(UnaryOperator<Expression> change) {
      return new DryRunCopy((CopyStatement) copy.mapExpressions(change));
    }
  }
}
