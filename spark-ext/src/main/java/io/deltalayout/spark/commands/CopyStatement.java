package io.deltalayout.spark.commands;

import io.deltalayout.copy.CopyOptions;
import io.deltalayout.spark.delta.TableRef;
import io.deltalayout.spark.ops.copy.CopiedPartition;
import io.deltalayout.spark.ops.copy.CopyResult;
import io.deltalayout.spark.ops.copy.PartitionCopy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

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
              + " total_rows BIGINT, version BIGINT, note STRING");

  @Override
  public StructType schema() {
    return SCHEMA;
  }

  @Override
  public List<Row> run(SparkSession spark) {
    CopyResult result = resolve(spark).run();
    return result.partitions().stream()
        .map(partition -> RowFactory.create(values(partition, result).toArray()))
        .toList();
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

  private static List<@Nullable Object> values(CopiedPartition partition, CopyResult result) {
    return new ArrayList<>(
        Arrays.asList(
            partition.id().orElse(null),
            partition.method().map(method -> method.name().toLowerCase(Locale.ROOT)).orElse(null),
            partition.files(),
            partition.bytes(),
            partition.rows(),
            result.version().isPresent() ? result.version().getAsLong() : null,
            partition.note().orElse(null)));
  }

  private record DryRunCopy(CopyStatement copy) implements Statement {
    @Override
    public StructType schema() {
      return SCHEMA.add("removed_files", "BIGINT").add("removed_bytes", "BIGINT");
    }

    @Override
    public List<Row> run(SparkSession spark) {
      CopyResult result = copy.resolve(spark).dryRun();
      List<Row> rows = new ArrayList<>();
      for (CopiedPartition partition : result.partitions()) {
        List<@Nullable Object> values = values(partition, result);
        values.addAll(List.of(partition.removedFiles(), partition.removedBytes()));
        rows.add(RowFactory.create(values.toArray()));
      }
      return rows;
    }
  }
}
