package io.deltalayout.spark.internal.delta;

import io.deltalayout.LayoutException;
import io.deltalayout.spark.internal.catalyst.Padding;
import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.catalyst.SparkShim;
import io.deltalayout.table.PartitionSummary;
import io.deltalayout.table.TableState;
import io.deltalayout.table.TimePartition;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.ResolvedTable;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.catalog.V1Table;
import org.apache.spark.sql.delta.DeltaTableUtils;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.catalog.DeltaTableV2;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * A Delta table as a statement names it.
 *
 * @param decorator the one partition that a name like {@code t$20240301} selects
 */
public record TableRef(SparkSession spark, DeltaTableV2 table, Optional<TimePartition> decorator) {
  /** Resolves a catalog name or {@code delta.`path`}, decorated or not. */
  public static TableRef named(SparkSession spark, List<String> nameParts) {
    LogicalPlan unresolved = SparkShim.unresolvedTable(Scala.seq(nameParts), "Delta Layout");
    return resolvedAs(spark, Plans.analyze(spark, unresolved))
        .orElseThrow(
            () -> new LayoutException(String.join(".", nameParts) + " is not a Delta table."));
  }

  /** Empty unless the analyzer found an existing Delta table. */
  public static Optional<TableRef> resolvedAs(SparkSession spark, LogicalPlan name) {
    boolean isDelta =
        name instanceof ResolvedTable found
            && (found.table() instanceof DeltaTableV2
                || (found.table() instanceof V1Table old
                    && DeltaTableUtils.isDeltaTable(old.catalogTable())));
    return isDelta
        ? Optional.of(DeltaTableV2.extractFrom(name, "Delta Layout"))
            .filter(DeltaTableV2::tableExists)
            .map(table -> of(spark, table))
        : Optional.empty();
  }

  /** Resolves a name as SQL spells it. */
  public static TableRef named(SparkSession spark, String name) {
    return named(spark, Plans.nameParts(spark, name));
  }

  public static TableRef at(SparkSession spark, String path) {
    return named(spark, List.of("delta", qualified(spark, path)));
  }

  /** Delta takes only an absolute path as a table's name. */
  public static String qualified(SparkSession spark, String path) {
    Path given = new Path(path);
    return Scala.unchecked(() -> given.getFileSystem(spark.sessionState().newHadoopConf()))
        .makeQualified(given)
        .toString();
  }

  /** For a table that Spark's analyzer resolved. */
  public static TableRef of(SparkSession spark, DeltaTableV2 table) {
    LayoutTable named = Decorators.ofPath(table);
    return new TableRef(spark, named.plain(), named.decorator());
  }

  public String name() {
    return table.name();
  }

  /** The latest snapshot, read now. */
  public Snapshot snapshot() {
    return table.update();
  }

  public TableState describe(Snapshot snapshot) {
    return Snapshots.describe(name(), snapshot);
  }

  public void requireUndecorated(String statement) {
    decorator.ifPresent(
        time -> LayoutTable.of(table).decorated(time).requireUndecorated(statement));
  }

  /** The partitions that the name selects, as they are now. */
  public List<PartitionSummary> partitions() {
    Snapshot snapshot = snapshot();
    return PartitionSummary.of(
        describe(snapshot),
        LiveFiles.stream(spark, snapshot, PartitionFilters.of(this, snapshot, Optional.empty())));
  }

  public StructType partitionSchema() {
    return table.initialSnapshot().metadata().partitionSchema();
  }

  /** A row of {@link #partitionSchema} for each partition that is selected. */
  public List<Row> partitionValues(Optional<Expression> where) {
    Snapshot snapshot = table.initialSnapshot();
    var values =
        LiveFiles.list(spark, snapshot, PartitionFilters.of(this, snapshot, where)).stream()
            .map(file -> file.action().partitionValues())
            .distinct()
            .toList();
    List<Expression> columns =
        Stream.of(partitionSchema().fields()).map(Padding::asSelected).toList();
    return values.stream()
        .map(PartitionValues.evaluate(spark, snapshot.metadata(), values, columns))
        .distinct()
        .toList();
  }

  public LayoutTransaction startTransaction() {
    return startTransaction(null);
  }

  /** Delta checks the commit against everything after {@code base}. */
  public LayoutTransaction startTransaction(@Nullable Snapshot base) {
    Transactions.watchThisThread(spark);
    return (LayoutTransaction)
        spark.withActive(Scala.thunk(() -> table.startTransaction(Option.apply(base))));
  }

  /** Call after a commit that changes rows, so that cached DataFrames see them. */
  public void refreshCaches() {
    SparkShim.refreshCaches(spark, table.toLogicalRelation());
  }
}
