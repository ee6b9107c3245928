package io.deltalayout.spark.internal.partitioning;

import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.PseudoColumns;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.MetadataAttribute;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.trees.TreePattern;

/**
 * Spark puts a projection over a join with USING, which offers only the hidden columns in its tag.
 */
final class UsingJoins {
  private UsingJoins() {}

  static void passPseudoColumnsOn(LogicalPlan plan) {
    if (plan.analyzed() || !plan.containsPattern(TreePattern.JOIN())) {
      return;
    }
    Scala.<LogicalPlan>list(plan.children()).forEach(UsingJoins::passPseudoColumnsOn);
    if (plan instanceof Project project
        && project.child() instanceof Join join
        && project.getTagValue(Project.hiddenOutputTag()).isDefined()) {
      List<Attribute> pseudo = Scala.list(join.metadataOutput());
      pseudo.removeIf(
          column ->
              !PseudoColumns.isPseudo(column.name())
                  || MetadataAttribute.isValid(column.metadata()));
      project.setTagValue(
          Project.hiddenOutputTag(),
          Scala.seq(HiddenColumns.extend(Scala.<Attribute>list(project.metadataOutput()), pseudo)));
    }
  }
}
