package io.deltalayout.spark.internal.partitioning;

import io.deltalayout.LayoutException;
import io.deltalayout.spark.internal.catalyst.Exprs;
import io.deltalayout.spark.internal.catalyst.NodeShim;
import io.deltalayout.spark.internal.catalyst.Padding;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.catalyst.WriteShim;
import io.deltalayout.spark.internal.delta.Decorators;
import io.deltalayout.spark.internal.delta.LayoutTable;
import io.deltalayout.spark.internal.delta.PartitionFilters;
import io.deltalayout.spark.internal.delta.PseudoColumns;
import io.deltalayout.spark.internal.delta.StoredColumns;
import io.deltalayout.table.SqlText;
import io.deltalayout.table.TimePartitioning;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.NamedRelation;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.AppendData;
import org.apache.spark.sql.catalyst.plans.logical.InsertIntoStatement;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OverwriteByExpression;
import org.apache.spark.sql.catalyst.plans.logical.OverwritePartitionsDynamic;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * Rewrites INSERT, {@code writeTo}, {@code insertInto} and {@code saveAsTable} into writes of the
 * stored columns.
 */
public final class StampTableWrites extends Rule<LogicalPlan> {
  /** Spark forgets the static values of a dynamic overwrite, and a decorated one needs them. */
  private static final String STATIC_PARTITION = "__layout_static_partition";

  private final SparkSession spark;

  public StampTableWrites(SparkSession spark) {
    this.spark = spark;
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return plan.resolveOperatorsDown(Scala.total(this::rewrite));
  }

  private LogicalPlan rewrite(LogicalPlan node) {
    if (node instanceof InsertIntoStatement insert
        && insert.table() instanceof DataSourceV2Relation target
        && target.table() instanceof LayoutTable named) {
      LayoutTable table = Decorators.withOption(named, target.options());
      return table.isTimedOrDecorated() ? withPartitionClause(insert, target, table) : node;
    }
    if (node instanceof V2WriteCommand write
        && write.table() instanceof DataSourceV2Relation target
        && target.table() instanceof LayoutTable named) {
      Optional<Write> parts = Write.of(node).map(found -> found.with(target.options()));
      LayoutTable table =
          parts.map(found -> WriteOptions.target(named, found.options())).orElse(named);
      if (parts.isPresent() && !table.isTimedOrDecorated()) {
        WrittenRows.refuseTimeFrom(table.name(), parts.get().options());
      } else if (parts.isPresent()
          && write.query().resolved()
          && parts.get().deleteWhere().resolved()) {
        return stamp(write, parts.get(), target, table);
      }
    }
    return node;
  }

  private LogicalPlan withPartitionClause(
      InsertIntoStatement insert, DataSourceV2Relation target, LayoutTable table) {
    Map<String, Option<String>> clause = Scala.javaMap(insert.partitionSpec());
    clause
        .entrySet()
        .removeIf(item -> item.getValue().isEmpty() && namesTimePartitioning(table, item.getKey()));
    String statics =
        clause.entrySet().stream()
            .filter(item -> item.getValue().isDefined())
            .map(item -> staticCondition(table, item.getKey(), item.getValue().get()))
            .collect(Collectors.joining(" AND "));
    LogicalPlan relation = target;
    if (table.decorator().isPresent() && !statics.isEmpty()) {
      Map<String, String> options = new HashMap<>(target.options().asCaseSensitiveMap());
      options.put(STATIC_PARTITION, statics);
      relation =
          NodeShim.relation(
              target, target.table(), target.output(), new CaseInsensitiveStringMap(options));
    }
    return relation.equals(target) && clause.size() == insert.partitionSpec().size()
        ? insert
        : WriteShim.insert(insert, relation, Scala.map(clause));
  }

  private static boolean namesTimePartitioning(LayoutTable table, String item) {
    String given = TimePartitioning.parse(item).map(TimePartitioning::sql).orElse("");
    return table.time().stream()
        .anyMatch(time -> PseudoColumns.isPseudo(item) || time.sql().equalsIgnoreCase(given));
  }

  private static String staticCondition(LayoutTable table, String column, @Nullable String value) {
    StructField field = StoredColumns.field(table.schema(), column).orElse(null);
    if (field == null) {
      throw LayoutException.of(
          "Cannot insert into %s with a value for %s in the PARTITION clause. For a time partition, use a decorator.",
          table.name(), column);
    }
    // CHAR values are equal if they are so when padded, and Delta does not pad them here.
    String template =
        Padding.appliesTo(field) ? "rtrim(%s) <=> rtrim(CAST(%s AS %s))" : "%s <=> CAST(%s AS %s)";
    String text = value == null ? "NULL" : SqlText.string(value);
    return template.formatted(SqlText.identifier(field.name()), text, field.dataType().sql());
  }

  private LogicalPlan stamp(
      V2WriteCommand write, Write parts, DataSourceV2Relation target, LayoutTable table) {
    WrittenRows.Stamped rows =
        WrittenRows.of(spark, table, write.query(), parts.options()).stamp(write.isByName());
    LogicalPlan query = rows.inOrderOf(table);
    HiddenColumns hidden = new HiddenColumns(table, Scala.list(target.metadataOutput()), List.of());
    List<AttributeReference> stored = hidden.storedOutput(Scala.list(target.output()));
    NamedRelation plain =
        NodeShim.relation(
            target, table.plain(), Scala.seq(stored), CaseInsensitiveStringMap.empty());
    WriteOptions options = new WriteOptions(spark, table, parts.options());
    if (write instanceof AppendData) {
      return WriteShim.write(write, plain, query, options.forDelta(), Optional.empty());
    }
    // Spark passes on only simple conditions, and as lossy text, so others travel as an option.
    Expression deleteWhere = parts.deleteWhere();
    Expression overStored = hidden.substitute(deleteWhere, stored);
    boolean asOption =
        !deleteWhere.equals(Literal.TrueLiteral())
            && (table.decorator().isPresent()
                || !overStored.equals(deleteWhere)
                || deleteWhere.exists(StampTableWrites::isGarbledByDelta));
    List<String> conditions = new ArrayList<>();
    if (target.options().containsKey(STATIC_PARTITION)) {
      conditions.add(target.options().get(STATIC_PARTITION));
    } else if (asOption) {
      conditions.add(PartitionFilters.sql(table, Exprs.byName(overStored)));
    }
    options.replaceOnly(conditions);
    boolean dynamic = write instanceof OverwritePartitionsDynamic && table.decorator().isEmpty();
    if (deleteWhere.equals(Literal.TrueLiteral())) {
      options.refuseBlindDynamicOverwrite(rows, dynamic);
    }
    Optional<Expression> replaced =
        dynamic ? Optional.empty() : Optional.of(asOption ? Literal.TrueLiteral() : deleteWhere);
    return WriteShim.write(write, plain, query, options.forDelta(), replaced);
  }

  /** Delta would print a timestamp in local time, and compare a CHAR without its padding. */
  private static boolean isGarbledByDelta(Expression part) {
    return part.dataType().equals(DataTypes.TimestampType)
        || (part instanceof Attribute && Padding.changes(part));
  }

  /** What Spark's three kinds of write have under different names. */
  private record Write(Map<String, String> options, Expression deleteWhere) {
    /** SQL's WITH clause leaves its options on the relation. */
    Write with(CaseInsensitiveStringMap relationOptions) {
      Map<String, String> all = new HashMap<>(relationOptions.asCaseSensitiveMap());
      all.putAll(options);
      all.remove(STATIC_PARTITION);
      return new Write(all, deleteWhere);
    }

    static Optional<Write> of(LogicalPlan node) {
      if (node instanceof AppendData append) {
        return Optional.of(new Write(Scala.javaMap(append.writeOptions()), Literal.TrueLiteral()));
      }
      if (node instanceof OverwriteByExpression overwrite) {
        return Optional.of(
            new Write(Scala.javaMap(overwrite.writeOptions()), overwrite.deleteExpr()));
      }
      return node instanceof OverwritePartitionsDynamic dynamic
          ? Optional.of(new Write(Scala.javaMap(dynamic.writeOptions()), Literal.TrueLiteral()))
          : Optional.empty();
    }
  }
}
