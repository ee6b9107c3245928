package io.deltalayout.spark.internal.partitioning;

import io.deltalayout.LayoutException;
import io.deltalayout.spark.internal.catalyst.Exprs;
import io.deltalayout.spark.internal.catalyst.NodeShim;
import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.catalyst.Trees;
import io.deltalayout.spark.internal.delta.Decorators;
import io.deltalayout.spark.internal.delta.LayoutTable;
import io.deltalayout.spark.internal.delta.PseudoColumns;
import io.deltalayout.spark.internal.delta.Snapshots;
import io.deltalayout.table.LayoutProperty;
import io.deltalayout.table.TimePartitioning;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.MetadataAttribute;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.OuterReference;
import org.apache.spark.sql.catalyst.plans.logical.CloneTableStatement;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.MergeIntoTable;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.RestoreTableStatement;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.delta.DeltaRelation;
import org.apache.spark.sql.delta.OptimisticTransaction;
import org.apache.spark.sql.delta.catalog.DeltaTableV2;
import org.apache.spark.sql.delta.commands.cdc.CDCReader;
import org.apache.spark.sql.delta.files.TahoeLogFileIndex;
import org.apache.spark.sql.delta.sources.DeltaDataSource;
import org.apache.spark.sql.execution.datasources.DataSource;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import scala.Option;

/** Hides the stored columns from reads of our tables, before Delta sees those reads. */
public final class ResolveReads extends Rule<LogicalPlan> {
  private final SparkSession spark;

  public ResolveReads(SparkSession spark) {
    this.spark = spark;
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    Set<ExprId> pseudo = new HashSet<>();
    LogicalPlan hidden = hide(hideLoaded(plan), pseudo);
    passThroughJoins(hidden);
    UnaryOperator<LogicalPlan> unmark =
        node -> Trees.replaceExpressions(node, part -> unmark(part, pseudo));
    return pseudo.isEmpty() ? hidden : Trees.replace(hidden, unmark);
  }

  /**
   * A read by path and a stream arrive in the form that Delta uses for its own scans, which must
   * keep the stored columns. Only a user's read is analyzed alone, outside any transaction.
   */
  private LogicalPlan hideLoaded(LogicalPlan root) {
    if (root.analyzed() || root instanceof LayoutRelation || root instanceof LayoutStream) {
      return root;
    }
    if (root instanceof SubqueryAlias alias && alias.isStreaming()) {
      return alias.mapChildren(this::hideLoaded);
    }
    // Spark's StreamingRelation, whose package differs between versions.
    if (root.isStreaming()
        && root.productArity() > 0
        && root.productElement(0) instanceof DataSource source) {
      return hideStream(root, source);
    }
    if (root instanceof LogicalRelation read && read.relation() instanceof DecoratedSource source) {
      Map<String, String> options = Scala.javaMap(source.table().options());
      return read(source.table(), new CaseInsensitiveStringMap(options));
    }
    return root instanceof LogicalRelation read
            && read.catalogTable().isEmpty()
            && OptimisticTransaction.getActive().isEmpty()
        ? Plans.fileIndex(read, TahoeLogFileIndex.class)
            .map(its -> hidePath(read, its))
            .orElse(root)
        : root;
  }

  private LogicalPlan hidePath(LogicalRelation read, TahoeLogFileIndex index) {
    boolean mayBeOurs =
        Snapshots.property(index, LayoutProperty.PARTITIONING).isPresent()
            || Snapshots.property(index, LayoutProperty.REQUIRE_PARTITION_FILTER).orElse(false);
    // A path into one partition's folder is read as stock Delta reads it.
    if (!mayBeOurs || index.partitionFilters().nonEmpty()) {
      return read;
    }
    Map<String, String> options = Scala.javaMap(index.deltaLog().options());
    Scala.optional(index.versionToUse())
        .ifPresent(version -> options.put("versionAsOf", version.toString()));
    DeltaTableV2 table =
        Decorators.ofPath(spark, index.path().toString(), options).withOptions(Scala.map(options));
    return LayoutTable.of(table).time().isPresent() || LayoutTable.of(table).requiresFilter()
        ? read(table, CaseInsensitiveStringMap.empty())
        : read;
  }

  private LogicalPlan hide(LogicalPlan node, Set<ExprId> pseudo) {
    if (node.analyzed() || needsDeltasRelation(node)) {
      return node;
    }
    if (node instanceof DataSourceV2Relation read && read.table() instanceof DeltaTableV2 table) {
      return hideTable(
          read, Decorators.withOption(Decorators.ofPath(table), read.options()), pseudo);
    }

    if (node instanceof MergeIntoTable merge && !merge.childrenResolved()) {
      // Spark would resolve the MERGE by its own rules if the target changed before Delta takes it.
      return merge.withNewChildren(
          Scala.seqOf(merge.targetTable(), hide(merge.sourceTable(), pseudo)));
    }
    return node.mapChildren(child -> hide(child, pseudo));
  }

  /** Spark's projection over a join with USING offers only the hidden columns in its tag. */
  private static void passThroughJoins(LogicalPlan plan) {
    if (plan.analyzed() || !plan.containsPattern(TreePattern.JOIN())) {
      return;
    }
    Scala.stream(plan.children()).forEach(ResolveReads::passThroughJoins);
    if (plan instanceof Project project
        && project.child() instanceof Join join
        && project.getTagValue(Project.hiddenOutputTag()).isDefined()) {
      List<Attribute> pseudo = Scala.list(join.metadataOutput());
      pseudo.removeIf(
          it -> !PseudoColumns.isPseudo(it.name()) || MetadataAttribute.isValid(it.metadata()));
      List<Attribute> all = HiddenColumns.extend(Scala.list(project.metadataOutput()), pseudo);
      project.setTagValue(Project.hiddenOutputTag(), Scala.seq(all));
    }
  }

  private static boolean needsDeltasRelation(LogicalPlan node) {
    return node instanceof CloneTableStatement || node instanceof RestoreTableStatement;
  }

  private LogicalPlan hideTable(DataSourceV2Relation read, LayoutTable named, Set<ExprId> pseudo) {
    if (CDCReader.isCDCRead(read.options())) {
      named.requireUndecorated("The change feed");
      return read;
    }
    LayoutTable table =
        LayoutTable.of(named.withOptions(Scala.map(read.options().asCaseSensitiveMap())));
    if (!(table.isTimedOrDecorated() || table.requiresFilter()) || table.hasPartitionFilters()) {
      return read;
    }
    if (read.catalog().isDefined() && !(read.table() instanceof LayoutTable)) {
      throw LayoutException.of(
          "Cannot read %s, which uses layout. properties, through %s. Set spark.sql.catalog.%s to io.deltalayout.spark.LayoutCatalog.",
          table.name(),
          read.catalog().get().getClass().getSimpleName(),
          read.catalog().get().name());
    }
    // Only a table that our catalog made can have been referred to yet.
    DataSourceV2Relation visible = read.table().equals(table) ? read : read(table, read.options());
    LogicalRelation plain = DeltaRelation.fromV2Relation(table.plain(), visible, read.options());
    List<AttributeReference> columns =
        Scala.stream(visible.metadataOutput()).map(ResolveReads::unmarked).toList();
    pseudo.addAll(Exprs.ids(columns));
    LayoutRelation relation =
        new LayoutRelation(
            plain, new HiddenColumns(table, columns, Scala.list(plain.metadataOutput())));
    relation.copyTagsFrom(read);
    return relation;
  }

  private LogicalPlan hideStream(LogicalPlan stream, DataSource source) {
    var options = new CaseInsensitiveStringMap(Scala.javaMap(source.options()));
    String path = options.get("path");
    if (path == null || !DeltaDataSource.class.isAssignableFrom(source.providingClass())) {
      return stream;
    }
    if (Decorators.isInOptions(options)) {
      Decorators.withOption(Decorators.ofPath(spark, path, options), options)
          .requireUndecorated("A streaming read");
    }
    if (Exprs.named(Plans.output(stream), TimePartitioning.DATE_COLUMN).isEmpty()
        || CDCReader.isCDCRead(options)) {
      return stream;
    }
    LayoutTable table = Decorators.ofPath(spark, path, Scala.javaMap(source.options()));
    if (table.time().isEmpty()) {
      return stream;
    }

    List<AttributeReference> pseudo = table.pseudoColumns().stream().map(Exprs::attribute).toList();
    return new LayoutStream(stream, new HiddenColumns(table, pseudo, List.of()), false);
  }

  private static DataSourceV2Relation read(DeltaTableV2 table, CaseInsensitiveStringMap options) {
    DataSourceV2Relation plain = DataSourceV2Relation.create(table, Option.empty(), Option.empty());
    return NodeShim.relation(plain, table, plain.output(), options);
  }

  private static Expression unmark(Expression node, Set<ExprId> pseudo) {
    if (node instanceof OuterReference outer && pseudo.contains(outer.exprId())) {
      return new OuterReference((NamedExpression) unmark((Expression) outer.e(), pseudo));
    }
    return node instanceof AttributeReference column && pseudo.contains(column.exprId())
        ? unmarked(column)
        : node;
  }

  private static AttributeReference unmarked(AttributeReference column) {
    return column.withMetadata(Metadata.empty());
  }
}
