package io.deltalayout.spark.internal.partitioning;

import io.deltalayout.LayoutException;
import io.deltalayout.spark.internal.catalyst.Padding;
import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.catalyst.Settings;
import io.deltalayout.spark.internal.delta.Decorators;
import io.deltalayout.spark.internal.delta.LayoutTable;
import io.deltalayout.spark.internal.delta.PartitionFilters;
import io.deltalayout.spark.internal.delta.PseudoColumns;
import io.deltalayout.spark.internal.delta.StoredColumns;
import io.deltalayout.table.LayoutProperty;
import io.deltalayout.table.TimePartition;
import io.deltalayout.table.TimePartitioning;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.delta.DeltaOptions;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** Puts what a write to one of our tables replaces into the terms that stock Delta knows. */
final class WriteOptions {
  /** Marks a write that is ready for Delta, since rules see a plan again and again. */
  private static final String STAMPED = "__layout_stamped";

  private static final String REPLACE_WHERE = DeltaOptions.REPLACE_WHERE_OPTION();
  private static final String REPLACE_USING = "replaceUsing";
  private static final String OVERWRITE_MODE = DeltaOptions.PARTITION_OVERWRITE_MODE_OPTION();

  private final SparkSession spark;
  private final LayoutTable table;
  private final Map<String, String> options;

  WriteOptions(SparkSession spark, LayoutTable table, Map<String, String> options) {
    this.spark = spark;
    this.table = table;
    this.options = Settings.ignoringCase(options);
  }

  /**
   * What a write to an existing table goes to, given the options {@code partition} and {@code
   * partitionBy}.
   */
  static LayoutTable target(LayoutTable named, Map<String, String> options) {
    String partitionBy = Settings.option(options, NewPathTable.PARTITION_BY);
    if (partitionBy != null && (NewPathTable.namesTime(partitionBy) || named.time().isPresent())) {
      NewPathTable.requireSamePartitioning(named, partitionBy);
    }
    return Decorators.withOption(named, options);
  }

  /** Refuses the options that a write which defines its table would drop. */
  static void refuseIgnoredByNewTable(String table, Map<String, String> options) {
    if (Decorators.isInOptions(options)) {
      throw LayoutException.of(
          "Cannot create or replace %s with the option partition, which names one partition of a table that stays. Create the table first, then append or overwrite.",
          table);
    }
    for (String key : options.keySet()) {
      PropertyChecks.refuseIfBigQuerys(table, key);
      if (LayoutProperty.isLayoutKey(key)) {
        throw LayoutException.of(
            "Cannot create %s with the option %s, which Delta would drop. Set it with TBLPROPERTIES or tableProperty.",
            table, key);
      }
    }
  }

  static boolean replacesByKey(Map<String, String> options) {
    return Stream.of("replaceOn", REPLACE_USING)
        .anyMatch(new CaseInsensitiveStringMap(options)::containsKey);
  }

  static boolean isStamped(Map<String, String> options) {
    return options.containsKey(STAMPED);
  }

  /** Restricts an overwrite to the decorator, the user's {@code replaceWhere} and {@code also}. */
  void replaceOnly(List<String> also) {
    options.computeIfPresent(
        REPLACE_USING,
        (key, columns) ->
            String.join(",", Stream.of(columns.split(",", -1)).map(this::storedFor).toList()));
    List<String> conditions = new ArrayList<>(also);
    if (table.decorator().isPresent()) {
      Expression partition =
          PartitionFilters.selecting(table.decorator().get(), table.info().partitioning());
      conditions.add(PartitionFilters.sql(List.of(partition)));
      options.remove(OVERWRITE_MODE);
    }
    Optional.ofNullable(options.get(REPLACE_WHERE))
        .map(this::overStoredColumns)
        .ifPresent(conditions::add);
    if (!conditions.isEmpty()) {
      String all = String.join("\n) AND (", conditions);
      options.put(REPLACE_WHERE, conditions.size() == 1 ? all : "(" + all + "\n)");
    }
  }

  private String storedFor(String column) {
    String name = column.strip();
    if (table.pseudoColumns().stream().noneMatch(pseudo -> pseudo.name().equalsIgnoreCase(name))) {
      return column;
    }
    return PseudoColumns.isTime(name)
        ? String.join(",", table.storedColumns())
        : TimePartitioning.DATE_COLUMN;
  }

  private String overStoredColumns(String condition) {
    Expression parsed = Plans.parseExpression(spark, condition);
    boolean isOurs =
        parsed.exists(
            part -> part instanceof UnresolvedAttribute name && needsUs(name.nameParts().last()));
    return isOurs ? PartitionFilters.sql(table, parsed) : condition;
  }

  private boolean needsUs(String column) {
    return PseudoColumns.isPseudo(column)
        || StoredColumns.field(table.schema(), column).filter(Padding::appliesTo).isPresent();
  }

  /** Call for an overwrite, after {@link #replaceOnly}. */
  void refuseBlindDynamicOverwrite(WrittenRows.Stamped rows, boolean dynamicPlan) {
    boolean dynamic =
        !options.containsKey(REPLACE_WHERE)
            && !replacesByKey(options)
            && (dynamicPlan || delta().isDynamicPartitionOverwriteMode());
    if (dynamic && !rows.namesPartition()) {
      throw LayoutException.of(
          "A dynamic overwrite of %s that names no partition would replace the current one, whatever the rows are for. Name a decorator such as `table$%s`, supply _PARTITIONTIME, or use the option %s.",
          table.name(),
          TimePartition.holding(Instant.now(), table.time().orElseThrow().unit()).id(),
          WrittenRows.TIME_FROM);
    }
  }

  /** Whether an overwrite with these options redefines the table, partitioning and all. */
  boolean replacesSchema() {
    return delta().canOverwriteSchema()
        && !options.containsKey(REPLACE_WHERE)
        && table.decorator().isEmpty();
  }

  DeltaOptions delta() {
    return new DeltaOptions(Scala.map(options), spark.sessionState().conf());
  }

  void put(String key, String value) {
    options.put(key, value);
  }

  scala.collection.immutable.Map<String, String> forDelta() {
    List.of(WrittenRows.TIME_FROM, Decorators.OPTION, NewPathTable.PARTITION_BY)
        .forEach(options::remove);
    return Scala.map(options);
  }

  /** For a write whose plan does not otherwise show that it is done. */
  scala.collection.immutable.Map<String, String> stamped() {
    options.put(STAMPED, "true");
    return forDelta();
  }
}
