package io.deltalayout.spark.internal.partitioning;

import io.deltalayout.spark.internal.catalyst.Padding;
import io.deltalayout.spark.internal.catalyst.RelationShim;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.repartition.RefuseOldPartitioning;
import java.util.List;
import java.util.Objects;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import scala.collection.immutable.Seq;

/**
 * A table of ours in an analyzed plan, until {@link RevealColumns} expands it. It is a leaf because
 * only a leaf's hidden columns are visible through an alias, and a {@link LogicalRelation} because
 * that is what Delta accepts as the target of DML.
 */
public final class LayoutRelation extends RelationShim {
  private final transient HiddenColumns hidden;

  LayoutRelation(LogicalRelation plain, HiddenColumns hidden) {
    super(plain);
    this.hidden = hidden;
  }

  HiddenColumns hidden() {
    return hidden;
  }

  LogicalRelation plain(List<AttributeReference> output) {
    return plain(Scala.seq(output));
  }

  /** The relation that stock Delta would have made. */
  LogicalRelation stored() {
    List<AttributeReference> stored = hidden.storedOutput(columns());
    stored.replaceAll(
        each -> Padding.changes(each) ? CharVarcharUtils.cleanAttrMetadata(each) : each);
    return scan(stored);
  }

  /** A relation that is ready to run. */
  LogicalRelation scan(List<AttributeReference> output) {
    LogicalRelation scan = plain(output);
    scan.copyTagsFrom(this);
    hidden.table().time().ifPresent(by -> scan.setTagValue(RefuseOldPartitioning.PLANNED_FOR, by));
    return scan;
  }

  LayoutRelation withOutput(List<AttributeReference> columns) {
    return tagged(plain(columns), hidden);
  }

  LayoutRelation showing(List<AttributeReference> columns) {
    return withOutput(HiddenColumns.extend(columns(), columns));
  }

  private LayoutRelation tagged(LogicalRelation plain, HiddenColumns columns) {
    LayoutRelation copy = new LayoutRelation(plain, columns);
    copy.copyTagsFrom(this);
    return copy;
  }

  List<AttributeReference> columns() {
    return Scala.list(attributes());
  }

  @Override
  @SuppressWarnings(
      "rawtypes") // Scala narrows its Seq<Attribute>, and to Java only a raw Seq is both.
  public Seq metadataOutput() {
    return Scala.seq(hidden.all());
  }

  @Override
  public LogicalRelation withMetadataColumns() {
    return showing(hidden.all());
  }

  @Override
  public LogicalRelation newInstance() {
    List<AttributeReference> output = columns();
    List<AttributeReference> renewed =
        output.stream().map(AttributeReference::newInstance).toList();
    return new LayoutRelation(plain(renewed), hidden.renewed(output, renewed));
  }

  @Override
  protected LogicalRelation around(LogicalRelation plain) {
    return new LayoutRelation(plain, hidden);
  }

  @Override
  public LogicalPlan makeCopy(Object[] arguments) {
    return tagged((LogicalRelation) plain(columns()).makeCopy(arguments), hidden);
  }

  @Override
  public LogicalPlan clone() {
    return showing(List.of());
  }

  @Override
  public boolean canEqual(Object other) {
    return other instanceof LayoutRelation;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof LayoutRelation that
        && hidden.table().decorator().equals(that.hidden.table().decorator())
        && super.equals(that);
  }

  @Override
  public int hashCode() {
    return Objects.hash(super.hashCode(), hidden.table().decorator());
  }
}
