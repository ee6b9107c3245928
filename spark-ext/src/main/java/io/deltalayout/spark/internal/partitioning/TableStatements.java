package io.deltalayout.spark.internal.partitioning;

import io.deltalayout.spark.internal.catalyst.CatalogShim;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.catalyst.Settings;
import io.deltalayout.spark.internal.delta.DeltaShim;
import io.deltalayout.spark.internal.delta.LayoutTable;
import io.deltalayout.spark.internal.delta.TableRef;
import io.deltalayout.table.LayoutProperty;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.TimeTravel;
import org.apache.spark.sql.catalyst.analysis.EliminateSubqueryAliases;
import org.apache.spark.sql.catalyst.analysis.ResolvedIdentifier;
import org.apache.spark.sql.catalyst.analysis.ResolvedTable;
import org.apache.spark.sql.catalyst.analysis.UnresolvedPartitionSpec;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation$;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.CloneTableStatement;
import org.apache.spark.sql.catalyst.plans.logical.Command;
import org.apache.spark.sql.catalyst.plans.logical.DeleteFromTable;
import org.apache.spark.sql.catalyst.plans.logical.DescribeRelation;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.RestoreTableStatement;
import org.apache.spark.sql.catalyst.plans.logical.ShowColumns;
import org.apache.spark.sql.catalyst.plans.logical.ShowCreateTable;
import org.apache.spark.sql.catalyst.plans.logical.ShowPartitions;
import org.apache.spark.sql.catalyst.plans.logical.TruncateTable;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.delta.DeltaAnalysis;
import org.apache.spark.sql.delta.commands.CreateDeltaTableCommand;
import org.apache.spark.sql.delta.commands.OptimizeTableCommand;
import org.apache.spark.sql.execution.command.CreateTableLikeCommand;
import org.apache.spark.sql.execution.command.DropTableCommand;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import scala.Option;

/**
 * Statements that name a table and read no row of it: adapts some, and refuses a decorator in the
 * rest.
 */
public final class TableStatements extends Rule<LogicalPlan> {
  private final SparkSession spark;

  public TableStatements(SparkSession spark) {
    this.spark = spark;
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (plan instanceof DropTableCommand drop) {
      refuseIfDecorated("DROP TABLE", Scala.list(drop.tableName().nameParts()));
    } else if (plan instanceof CreateTableLikeCommand like) {
      return withoutExpiry(like);
    } else if (plan instanceof RestoreTableStatement restore) {
      refuseIfDecorated("RESTORE", restore.table());
    } else if (plan instanceof CloneTableStatement clone) {
      refuseIfDecorated("CLONE", clone.source());
      refuseIfDecorated("CLONE", clone.target());
      PropertyChecks.checked("the clone", Scala.javaMap(clone.tablePropertyOverrides()));
    } else if (plan.children().nonEmpty()
        && plan.children().head() instanceof ResolvedIdentifier name
        && plan instanceof Command) {
      List<String> parts = new ArrayList<>(List.of(name.catalog().name()));
      parts.addAll(List.of(name.identifier().namespace()));
      parts.add(name.identifier().name());
      refuseIfDecorated(statementName(plan), parts);
    } else if (plan.children().nonEmpty()
        && plan.children().head() instanceof ResolvedTable resolved
        && resolved.table() instanceof LayoutTable table) {
      return adapt(plan, resolved, table);
    }
    return plan;
  }

  /** A table made like another is often its archive, which must not delete old rows. */
  private LogicalPlan withoutExpiry(CreateTableLikeCommand like) {
    Map<String, String> given =
        PropertyChecks.checked(like.targetTable().table(), Scala.javaMap(like.properties()));
    if (!(new DeltaAnalysis(spark).apply(like) instanceof CreateDeltaTableCommand create)) {
      return like;
    }
    Map<String, String> properties = Scala.javaMap(create.table().properties());
    given.keySet().removeIf(key -> !LayoutProperty.isLayoutKey(key));
    properties.keySet().removeIf(LayoutProperty.PARTITION_EXPIRATION.key()::equalsIgnoreCase);
    properties.keySet().removeIf(Settings.ignoringCase(given)::containsKey);
    properties.putAll(given);
    CatalogTable entry = create.table();
    return DeltaShim.withEntry(
        create,
        CatalogShim.deltaTable(
            entry.identifier(),
            entry.tableType(),
            entry.storage(),
            entry.schema(),
            entry.partitionColumnNames(),
            Scala.map(properties),
            entry.comment()));
  }

  private LogicalPlan adapt(LogicalPlan plan, ResolvedTable resolved, LayoutTable table) {
    if (plan instanceof TruncateTable && table.decorator().isPresent()) {
      return new DeleteFromTable(
          DataSourceV2Relation.create(
              table, Option.apply(resolved.catalog()), Option.apply(resolved.identifier())),
          Literal.TrueLiteral());
    }
    if (plan instanceof DescribeRelation) {
      if (table.isDescribed() || table.time().isEmpty()) {
        return plan;
      }
      return plan.withNewChildren(
          Scala.seqOf(
              ResolvedTable.create(resolved.catalog(), resolved.identifier(), table.described())));
    }
    if (plan instanceof ShowPartitions show
        && (table.isTimedOrDecorated() || table.requiresFilter())) {
      Map<String, String> spec =
          show.pattern().isDefined()
                  && show.pattern().get() instanceof UnresolvedPartitionSpec given
              ? Scala.javaMap(given.spec())
              : Map.of();
      return PartitioningSql.showPartitions(TableRef.of(spark, table), spec);
    }
    if (plan instanceof ShowColumns && table.time().isPresent()) {
      return rows(plan, List.of(table.schema().fieldNames()));
    }
    if (!(plan instanceof OptimizeTableCommand)) {
      table.requireUndecorated(statementName(plan));
    }
    return plan instanceof ShowCreateTable && table.time().isPresent()
        ? rows(plan, List.of(CreateStatement.of(table)))
        : plan;
  }

  private static LogicalPlan rows(LogicalPlan command, List<String> texts) {
    return LocalRelation.fromExternalRows(
        command.output(), Scala.seq(texts.stream().map(RowFactory::create).toList()));
  }

  private static String statementName(LogicalPlan plan) {
    return plan.nodeName()
        .replaceAll("Delta|Command", "")
        .replaceAll("(?<=.)(?=[A-Z])", " ")
        .toUpperCase(Locale.ROOT);
  }

  private void refuseIfDecorated(String statement, LogicalPlan relation) {
    LogicalPlan table =
        EliminateSubqueryAliases.apply(
            relation instanceof TimeTravel version ? version.relation() : relation);
    if (table instanceof UnresolvedRelation name) {
      refuseIfDecorated(statement, Scala.<String>list(name.multipartIdentifier()));
    } else if (table instanceof DataSourceV2Relation read
        && read.table() instanceof LayoutTable ours) {
      ours.requireUndecorated(statement);
    }
  }

  private void refuseIfDecorated(String statement, List<String> name) {
    if (name.get(name.size() - 1).contains("$")) {
      LogicalPlan given =
          UnresolvedRelation$.MODULE$.apply(
              Scala.seq(name), CaseInsensitiveStringMap.empty(), false);
      LogicalPlan relation = spark.sessionState().analyzer().ResolveRelations().apply(given);
      if (relation.resolved()) {
        refuseIfDecorated(statement, relation);
      }
    }
  }
}
