package io.deltalayout.spark.internal.partitioning;

import io.deltalayout.spark.internal.catalyst.OpaquePlan;
import io.deltalayout.spark.internal.catalyst.Scala;
import java.util.List;
import org.apache.spark.sql.catalyst.analysis.MultiInstanceRelation;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.plans.logical.ExposesMetadataColumns;
import org.apache.spark.sql.catalyst.plans.logical.LeafNode;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Statistics;
import scala.collection.immutable.Seq;

/** What {@link LayoutRelation} is for a query, for a stream that reads one of our tables. */
public final class LayoutStream extends OpaquePlan
    implements LeafNode, MultiInstanceRelation, ExposesMetadataColumns {
  private final LogicalPlan source;
  private final transient HiddenColumns hidden;
  private final boolean showsHidden;

  /**
   * Hides the stored columns of a stream.
   *
   * @param source Spark's own relation for it
   */
  LayoutStream(LogicalPlan source, HiddenColumns hidden, boolean showsHidden) {
    this.source = source;
    this.hidden = hidden;
    this.showsHidden = showsHidden;
  }

  HiddenColumns hidden() {
    return hidden;
  }

  LogicalPlan revealed() {
    return hidden.over(source, Scala.<Attribute>list(output()));
  }

  @Override
  public Seq<Attribute> output() {
    List<Attribute> visible = Scala.list(source.output());
    visible.removeIf(column -> hidden.table().storedColumns().contains(column.name()));
    return Scala.seq(showsHidden ? HiddenColumns.extend(visible, hidden.all()) : visible);
  }

  @Override
  public Seq<Attribute> metadataOutput() {
    return Scala.seq(hidden.all());
  }

  @Override
  public LogicalPlan withMetadataColumns() {
    return showsHidden ? this : new LayoutStream(source, hidden, true);
  }

  @Override
  public LogicalPlan newInstance() {
    return new LayoutStream(
        ((MultiInstanceRelation) source).newInstance(),
        hidden.renewed(List.of(), List.of()),
        showsHidden);
  }

  @Override
  public AttributeSet producedAttributes() {
    return outputSet();
  }

  @Override
  public boolean isStreaming() {
    return true;
  }

  @Override
  public Statistics computeStats() {
    return source.stats();
  }
}
