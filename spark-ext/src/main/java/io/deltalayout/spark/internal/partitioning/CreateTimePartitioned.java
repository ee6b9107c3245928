package io.deltalayout.spark.internal.partitioning;

import io.deltalayout.LayoutException;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.catalyst.Settings;
import io.deltalayout.spark.internal.catalyst.WriteShim;
import io.deltalayout.spark.internal.delta.Decorators;
import io.deltalayout.spark.internal.delta.DeltaShim;
import io.deltalayout.spark.internal.delta.LayoutTable;
import io.deltalayout.spark.internal.delta.PseudoColumns;
import io.deltalayout.spark.internal.delta.StoredColumns;
import io.deltalayout.spark.internal.delta.TimeTransforms;
import io.deltalayout.table.PartitionUnit;
import io.deltalayout.table.TimePartitioning;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.NamedRelation;
import org.apache.spark.sql.catalyst.analysis.ResolvedIdentifier;
import org.apache.spark.sql.catalyst.plans.logical.CreateTableAsSelect;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.ReplaceTableAsSelect;
import org.apache.spark.sql.catalyst.plans.logical.TableSpec;
import org.apache.spark.sql.catalyst.plans.logical.TableSpecBase;
import org.apache.spark.sql.catalyst.plans.logical.V2CreateTableAsSelectPlan;
import org.apache.spark.sql.catalyst.plans.logical.V2CreateTablePlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.connector.catalog.CatalogV2Util;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.delta.DeltaOptions;
import org.apache.spark.sql.delta.sources.DeltaDataSource;
import org.apache.spark.sql.delta.sources.DeltaSourceUtils;
import org.apache.spark.sql.execution.datasources.SaveIntoDataSourceCommand;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/**
 * Takes a time transform in CREATE and REPLACE past Spark's analysis, and stamps the rows of an AS
 * SELECT.
 */
public final class CreateTimePartitioned extends Rule<LogicalPlan> {
  private final SparkSession spark;

  public CreateTimePartitioned(SparkSession spark) {
    this.spark = spark;
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (!(plan instanceof V2CreateTablePlan create)
        || !plan.childrenResolved()
        || plan.children().isEmpty()
        || !(plan.children().head() instanceof ResolvedIdentifier name)
        || !DeltaShim.isDeltaCatalog(name.catalog())
        || !isDelta(plan)) {
      return plan;
    }
    if (plan instanceof ReplaceTableAsSelect replace && isSaveAsTable(replace)) {
      Optional<LogicalPlan> overwrite =
          overwrite(replace, (TableCatalog) name.catalog(), name.identifier());
      if (overwrite.isPresent()) {
        return overwrite.get();
      }
    }
    List<Transform> given = Scala.list(create.partitioning());
    String table = name.identifier().name();
    Map<String, String> options = writeOptions(plan);
    WriteOptions.refuseIgnoredByNewTable(
        table, plan instanceof V2CreateTableAsSelectPlan ? allOptions(plan) : options);
    List<Transform> items =
        fromOption(table, plan, given)
            .orElseGet(() -> declaresPartitionDate(plan, create) ? given : spelledOut(given));
    items.forEach(item -> refuseBigQuerys(table, item));
    Optional<TimePartitioning> time = TimeTransforms.among(items);
    if (time.isEmpty() || given.stream().anyMatch(TimeTransforms::isCarrier)) {
      return plan;
    }
    Function<TimePartitioning, Transform> carrier =
        plan instanceof V2CreateTableAsSelectPlan
            ? TimeTransforms::stampedCarrier
            : TimeTransforms::carrier;
    List<Transform> passing =
        items.stream()
            .map(item -> TimeTransforms.fromSpark(item).map(carrier).orElse(item))
            .toList();
    LogicalPlan carried = (LogicalPlan) create.withPartitioning(Scala.seq(passing));
    if (!(plan instanceof V2CreateTableAsSelectPlan asSelect)) {
      return carried;
    }
    LogicalPlan rows = stamped(spark, table, time.get(), asSelect.query(), options);
    return carried.withNewChildren(Scala.seqOf(name, rows));
  }

  /** The time partitioning that the option {@code partitionBy} asks for. */
  private Optional<List<Transform>> fromOption(
      String table, LogicalPlan plan, List<Transform> given) {
    String partitionBy = Settings.option(allOptions(plan), NewPathTable.PARTITION_BY);
    if (partitionBy == null
        || !NewPathTable.namesTime(partitionBy)
        || given.stream().anyMatch(TimeTransforms::isCarrier)) {
      return Optional.empty();
    }
    if (!given.isEmpty()) {
      throw LayoutException.of(
          "Cannot create %s with both partition columns and the option partitionBy. Give one of the two.",
          table);
    }
    return Optional.of(NewPathTable.parse(spark, partitionBy));
  }

  private static void refuseBigQuerys(String table, Transform item) {
    if (item.name().matches("(?i)date|(date|datetime|timestamp)_trunc")) {
      throw LayoutException.of(
          "Cannot partition %s by %s. Use hours, days, months or years of the column, as in PARTITIONED BY (days(ts)).",
          table, item.describe());
    }
  }

  /** With {@code _PARTITIONDATE} as the transform that it stands for. */
  static List<Transform> spelledOut(List<Transform> items) {
    Transform byDay = TimeTransforms.carrier(TimePartitioning.byIngestion(PartitionUnit.DAYS));
    Predicate<Transform> isDate =
        item ->
            TimeTransforms.plainColumn(item)
                .filter(TimePartitioning.PARTITION_DATE::equalsIgnoreCase)
                .isPresent();
    return items.stream().map(item -> isDate.test(item) ? byDay : item).toList();
  }

  /** A column list declares its columns, and so does a DataFrame. A SELECT only supplies values. */
  private static boolean declaresPartitionDate(LogicalPlan plan, V2CreateTablePlan create) {
    // The table's name keeps its origin in SQL text, where Spark 4.2 drops the statement's.
    boolean select =
        plan instanceof V2CreateTableAsSelectPlan
            && plan.children().head().origin().sqlText().isDefined();
    return !select
        && StoredColumns.field(create.tableSchema(), TimePartitioning.PARTITION_DATE).isPresent();
  }

  /** The rows for a table that is yet to be created. */
  static LogicalPlan stamped(
      SparkSession spark,
      String table,
      TimePartitioning time,
      LogicalPlan query,
      Map<String, String> options) {
    String timeFrom = Settings.option(options, WrittenRows.TIME_FROM);
    StructType visible =
        StoredColumns.without(
            query.schema(),
            name -> PseudoColumns.isPseudo(name) || name.equalsIgnoreCase(timeFrom));
    List<StructField> stored = StoredColumns.fields(table, time, visible);

    RowStamp stamp = new RowStamp(spark, table, time.alone(), Optional.empty(), Optional.empty());
    return new WrittenRows(stamp, visible, query, options).stamp(true).byName(stored);
  }

  /** To Delta, {@code saveAsTable} in overwrite mode replaces the rows and keeps the definition. */
  private Optional<LogicalPlan> overwrite(
      ReplaceTableAsSelect replace, TableCatalog catalog, Identifier name) {
    Option<Table> existing = CatalogV2Util.loadTable(catalog, name, Option.empty(), Option.empty());
    if (existing.isEmpty() || !(existing.get() instanceof LayoutTable named)) {
      return Optional.empty();
    }
    Map<String, String> options = writeOptions(replace);
    LayoutTable table = Decorators.withOption(named, options);
    if (new WriteOptions(spark, table, options).replacesSchema()
        || !WriteOptions.target(named, options).isTimedOrDecorated()) {
      return Optional.empty();
    }
    if (WriteOptions.replacesByKey(options)) {
      // Delta honours these options by name only in its data source.
      options.put("path", table.path().toString());
      return Optional.of(
          new SaveIntoDataSourceCommand(
              replace.query(), new DeltaDataSource(), Scala.map(options), SaveMode.Overwrite));
    }
    NamedRelation target =
        DataSourceV2Relation.create(table, Option.apply(catalog), Option.apply(name));
    return Optional.of(WriteShim.overwrite(target, replace.query(), replace.writeOptions()));
  }

  private boolean isSaveAsTable(ReplaceTableAsSelect replace) {
    DeltaOptions options = new DeltaOptions(replace.writeOptions(), spark.sessionState().conf());
    return DeltaShim.isSaveAsTable(options);
  }

  private static Map<String, String> writeOptions(LogicalPlan plan) {
    if (plan instanceof CreateTableAsSelect create) {
      return Scala.javaMap(create.writeOptions());
    }
    return plan instanceof ReplaceTableAsSelect replace
        ? Scala.javaMap(replace.writeOptions())
        : Map.of();
  }

  /** With those of SQL's {@code OPTIONS}. */
  private static Map<String, String> allOptions(LogicalPlan plan) {
    Map<String, String> options = new HashMap<>(writeOptions(plan));
    spec(plan)
        .filter(TableSpec.class::isInstance)
        .ifPresent(spec -> options.putAll(Scala.javaMap(((TableSpec) spec).options())));
    return options;
  }

  private static Optional<TableSpecBase> spec(LogicalPlan plan) {
    return IntStream.range(0, plan.productArity())
        .mapToObj(plan::productElement)
        .filter(TableSpecBase.class::isInstance)
        .map(TableSpecBase.class::cast)
        .findFirst();
  }

  private boolean isDelta(LogicalPlan plan) {
    String usual = spark.sessionState().conf().defaultDataSourceName();
    return spec(plan)
        .map(spec -> Scala.optional(spec.provider()).orElse(usual))
        .filter(DeltaSourceUtils::isDeltaDataSourceName)
        .isPresent();
  }
}
