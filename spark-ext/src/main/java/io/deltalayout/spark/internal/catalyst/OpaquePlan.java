package io.deltalayout.spark.internal.catalyst;

import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/** A plan node with no children and nothing inside for Catalyst to transform or compare. */
public abstract class OpaquePlan extends LogicalPlan {
  @Override
  public Seq<LogicalPlan> children() {
    return Scala.emptySeq();
  }

  @Override
  public LogicalPlan withNewChildrenInternal(IndexedSeq<LogicalPlan> children) {
    return this;
  }

  @Override
  public LogicalPlan clone() {
    return this;
  }

  /** Spark would rebuild this plan to compare it with those that it has cached. */
  @Override
  public LogicalPlan makeCopy(Object[] arguments) {
    return this;
  }

  @Override
  public int productArity() {
    return 0;
  }

  @Override
  public Object productElement(int index) {
    throw new IndexOutOfBoundsException(index);
  }

  @Override
  public boolean canEqual(Object other) {
    return other == this;
  }
}
