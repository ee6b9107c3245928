package io.deltalayout.spark.rules.partitioning;

import io.deltalayout.spark.delta.Scala;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.DataSource;
import org.apache.spark.sql.execution.streaming.runtime.StreamingRelation;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/** What {@link LayoutRelation} is for a query, for a stream that reads one of our tables. */
public final class LayoutStream extends StreamingRelation {
  private final transient HiddenColumns hidden;

  LayoutStream(StreamingRelation plain, List<? extends Attribute> output, HiddenColumns hidden) {
    super(plain.dataSource(), plain.sourceName(), Scala.seq(output));
    this.hidden = hidden;
    copyTagsFrom(plain);
  }

  HiddenColumns hidden() {
    return hidden;
  }

  private StreamingRelation plain(List<? extends Attribute> output) {
    StreamingRelation plain = new StreamingRelation(dataSource(), sourceName(), Scala.seq(output));
    plain.copyTagsFrom(this);
    return plain;
  }

  LogicalPlan revealed() {
    List<Attribute> output = Scala.list(output());
    return hidden.over(plain(hidden.storedOutput(output)), output);
  }

  @Override
  @SuppressWarnings("rawtypes") // The superclass has it in erased form only.
  public LogicalPlan withNewChildrenInternal(IndexedSeq children) {
    return this;
  }

  // Scala narrows this method's Seq<Attribute> to Seq<AttributeReference>. To Java, only a raw Seq
  // is both.
  @Override
  @SuppressWarnings("rawtypes")
  public Seq metadataOutput() {
    return Scala.seq(hidden.all());
  }

  @Override
  public LogicalPlan withMetadataColumns() {
    return new LayoutStream(
        this, HiddenColumns.<Attribute>extend(Scala.list(output()), hidden.all()), hidden);
  }

  @Override
  public LogicalPlan newInstance() {
    List<Attribute> output = Scala.list(output());
    List<Attribute> renewed = output.stream().map(Attribute::newInstance).toList();
    return new LayoutStream(this, renewed, hidden.renewed(output, renewed));
  }

  @Override
  public StreamingRelation copy(DataSource source, String sourceName, Seq<Attribute> output) {
    return new LayoutStream(super.copy(source, sourceName, output), Scala.list(output), hidden);
  }

  @Override
  public LogicalPlan makeCopy(Object[] arguments) {
    StreamingRelation copy = (StreamingRelation) plain(Scala.list(output())).makeCopy(arguments);
    return new LayoutStream(copy, Scala.list(copy.output()), hidden);
  }

  @Override
  public LogicalPlan clone() {
    return new LayoutStream(this, Scala.list(output()), hidden);
  }

  @Override
  public boolean canEqual(Object other) {
    return other instanceof LayoutStream;
  }
}
