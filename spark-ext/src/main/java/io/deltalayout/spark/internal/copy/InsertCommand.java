package io.deltalayout.spark.internal.copy;

import io.deltalayout.parquet.Declined;
import io.deltalayout.spark.internal.catalyst.Exprs;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.TableRef;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.NamedRelation;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.AppendData;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OverwriteByExpression;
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
    }
    if (command instanceof AppendData append) {
      return toTable(
          spark, append.table(), append.analyzedQuery(), SaveMode.Append, append.writeOptions());
    }
    if (command instanceof OverwriteByExpression overwrite) {
      return toTable(
              spark,
              overwrite.table(),
              overwrite.analyzedQuery(),
              SaveMode.Overwrite,
              overwrite.writeOptions())
          .flatMap(write -> write.replacing(overwrite.deleteExpr()));
    }
    if (command instanceof DeltaDynamicPartitionOverwriteCommand dynamic) {
      return toTable(
              spark,
              dynamic.table(),
              dynamic.analyzedQuery(),
              SaveMode.Overwrite,
              dynamic.writeOptions())
          .map(write -> write.with(DeltaOptions.PARTITION_OVERWRITE_MODE_OPTION(), "dynamic"));
    }
    return Optional.empty();
  }

  private static Optional<InsertCommand> saved(SparkSession spark, SaveIntoDataSourceCommand save) {
    Map<String, String> options = ignoringCase(Scala.javaMap(save.options()));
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
      NamedRelation target,
      Option<LogicalPlan> query,
      SaveMode mode,
      scala.collection.immutable.Map<String, String> writeOptions) {
    if (target instanceof DataSourceV2Relation relation
        && relation.table() instanceof DeltaTableV2 table) {
      Map<String, String> options = ignoringCase(relation.options());
      options.putAll(Scala.javaMap(writeOptions));
      return Scala.optional(query)
          .map(
              analyzed ->
                  new InsertCommand(analyzed, () -> TableRef.of(spark, table), mode, options));
    }
    return Optional.empty();
  }

  /** Delta gets the condition of an overwrite as text, by way of Spark's source filters. */
  private Optional<InsertCommand> replacing(Expression condition) {
    if (condition.equals(Literal.TrueLiteral())) {
      return Optional.of(this);
    }
    List<Expression> conjuncts = Exprs.conjuncts(condition);
    Filter[] filters =
        conjuncts.stream()
            .flatMap(
                part ->
                    Scala.optional(DataSourceStrategy$.MODULE$.translateFilter(part, true))
                        .stream())
            .toArray(Filter[]::new);
    return filters.length == conjuncts.size()
        ? Optional.of(
            with(
                DeltaOptions.REPLACE_WHERE_OPTION(),
                DeltaSourceUtils.translateFilters(filters).sql()))
        : Optional.empty();
  }

  private InsertCommand with(String option, String value) {
    Map<String, String> changed = ignoringCase(options);
    changed.put(option, value);
    return new InsertCommand(query, target, mode, changed);
  }

  private static Map<String, String> ignoringCase(Map<String, String> options) {
    Map<String, String> copy = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    copy.putAll(options);
    return copy;
  }

  void requireKnownOptions() {
    for (String key : options.keySet()) {
      if (!key.startsWith(OUR_RULES_NOTES)
          && KNOWN_OPTIONS.stream().noneMatch(key::equalsIgnoreCase)) {
        throw new Declined("only Delta's writer obeys the option " + key);
      }
    }
  }

  Insert insert() {
    TableRef table = target.get();
    return new Insert(
        table,
        mode,
        new DeltaOptions(Scala.map(options), table.spark().sessionState().conf()),
        Optional.ofNullable(options.get(DeltaSourceUtils.PARTITIONING_COLUMNS_KEY()))
            .map(json -> Scala.<String>list(DeltaDataSource.decodePartitioningColumns(json)))
            .orElse(List.of()));
  }
}
