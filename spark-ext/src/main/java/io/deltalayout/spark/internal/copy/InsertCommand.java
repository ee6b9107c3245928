package io.deltalayout.spark.internal.copy;

import io.deltalayout.parquet.Declined;
import io.deltalayout.spark.internal.catalyst.Exprs;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.catalyst.Settings;
import io.deltalayout.spark.internal.delta.TableRef;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.AppendData;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OverwriteByExpression;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.delta.DeltaDynamicPartitionOverwriteCommand;
import org.apache.spark.sql.delta.DeltaOptions;
import org.apache.spark.sql.delta.catalog.DeltaTableV2;
import org.apache.spark.sql.delta.sources.DeltaDataSource;
import org.apache.spark.sql.delta.sources.DeltaSourceUtils;
import org.apache.spark.sql.execution.datasources.DataSourceStrategy$;
import org.apache.spark.sql.execution.datasources.SaveIntoDataSourceCommand;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.sources.Filter;
import scala.Option;
import scala.collection.immutable.Seq;

/**
 * What Spark's commands for writing to a Delta table have in common.
 *
 * @param query as analyzed
 * @param options those that Delta's writer would get
 */
record InsertCommand(
    LogicalPlan query, Supplier<TableRef> target, SaveMode mode, Map<String, String> options) {
  /** Any other option may change what is written. */
  private static final List<String> KNOWN_OPTIONS =
      List.of(
          "path",
          DeltaOptions.REPLACE_WHERE_OPTION(),
          DeltaOptions.PARTITION_OVERWRITE_MODE_OPTION(),
          DeltaOptions.MERGE_SCHEMA_OPTION(),
          DeltaOptions.USER_METADATA_OPTION(),
          DeltaOptions.TXN_APP_ID(),
          DeltaOptions.TXN_VERSION(),
          DeltaSourceUtils.PARTITIONING_COLUMNS_KEY());

  /** Our analyzer rules leave such options for each other, and Delta ignores them. */
  private static final String OUR_RULES_NOTES = "__layout_";

  static Optional<InsertCommand> of(SparkSession spark, LogicalPlan command) {
    if (command instanceof SaveIntoDataSourceCommand save) {
      return saved(spark, save);
    } else if (command instanceof AppendData add) {
      return toTable(spark, add, add.analyzedQuery(), SaveMode.Append, add.writeOptions());
    } else if (command instanceof OverwriteByExpression some) {
      return toTable(spark, some, some.analyzedQuery(), SaveMode.Overwrite, some.writeOptions())
          .flatMap(write -> write.replacing(some.deleteExpr()));
    } else if (command instanceof DeltaDynamicPartitionOverwriteCommand each) {
      return toTable(spark, each, each.analyzedQuery(), SaveMode.Overwrite, each.writeOptions())
          .map(write -> write.with(DeltaOptions.PARTITION_OVERWRITE_MODE_OPTION(), "dynamic"));
    }
    return Optional.empty();
  }

  private static Optional<InsertCommand> saved(SparkSession spark, SaveIntoDataSourceCommand save) {
    Map<String, String> options = Settings.ignoringCase(Scala.javaMap(save.options()));
    return Optional.ofNullable(options.get("path"))
        .filter(path -> save.dataSource().getClass() == DeltaDataSource.class)
        .filter(path -> save.mode() == SaveMode.Append || save.mode() == SaveMode.Overwrite)
        .map(
            path ->
                new InsertCommand(
                    save.query(), () -> TableRef.at(spark, path), save.mode(), options));
  }

  private static Optional<InsertCommand> toTable(
      SparkSession spark,
      V2WriteCommand write,
      Option<LogicalPlan> query,
      SaveMode mode,
      scala.collection.immutable.Map<String, String> writeOptions) {
    if (write.table() instanceof DataSourceV2Relation relation
        && relation.table() instanceof DeltaTableV2 table) {
      Map<String, String> options = Settings.ignoringCase(relation.options());
      options.putAll(Scala.javaMap(writeOptions));
      Supplier<TableRef> target = () -> TableRef.of(spark, table);
      return Scala.optional(query).map(rows -> new InsertCommand(rows, target, mode, options));
    }
    return Optional.empty();
  }

  /** Delta gets the condition of an overwrite as text, by way of Spark's source filters. */
  private Optional<InsertCommand> replacing(Expression condition) {
    if (condition.equals(Literal.TrueLiteral())) {
      return Optional.of(this);
    }
    List<Filter> filters = new ArrayList<>();
    for (Expression part : Exprs.conjuncts(condition)) {
      Option<Filter> filter = DataSourceStrategy$.MODULE$.translateFilter(part, true);
      if (filter.isEmpty()) {
        return Optional.empty();
      }
      filters.add(filter.get());
    }
    String sql = DeltaSourceUtils.translateFilters(filters.toArray(Filter[]::new)).sql();
    return Optional.of(with(DeltaOptions.REPLACE_WHERE_OPTION(), sql));
  }

  private InsertCommand with(String option, String value) {
    Map<String, String> changed = Settings.ignoringCase(options);
    changed.put(option, value);
    return new InsertCommand(query, target, mode, changed);
  }

  void requireKnownOptions() {
    for (String key : options.keySet()) {
      if (!key.startsWith(OUR_RULES_NOTES)
          && KNOWN_OPTIONS.stream().noneMatch(key::equalsIgnoreCase)) {
        throw new Declined("only Delta's writer obeys the option " + key);
      }
    }
  }

  boolean isOverwrite() {
    return mode == SaveMode.Overwrite;
  }

  /** The writer's own, which may be none. */
  Seq<String> partitionBy() {
    String json = options.get(DeltaSourceUtils.PARTITIONING_COLUMNS_KEY());
    return json == null ? Scala.emptySeq() : DeltaDataSource.decodePartitioningColumns(json);
  }
}
