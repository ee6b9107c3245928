package io.deltalayout.spark.internal.delta;

import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.storage.WriteMethod;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.delta.util.JsonUtils;
import scala.runtime.BoxedUnit;

/**
 * Which ways a statement's files were made, and why any were left to Delta. DESCRIBE HISTORY shows
 * both.
 */
public final class Route {
  /**
   * Carries the reason from a planning rule to the transaction, on the query that Delta is to
   * write.
   */
  public static final TreeNodeTag<String> LEFT_TO_DELTA = new TreeNodeTag<>("layout.leftToDelta");

  /** Reasons name columns, so a wide table could give very many. */
  private static final int MOST_REASONS = 5;

  private final Set<WriteMethod> methods = EnumSet.noneOf(WriteMethod.class);
  private final Set<String> reasons = new LinkedHashSet<>();

  public synchronized void took(WriteMethod method) {
    methods.add(method);
  }

  public synchronized void leftToDelta(String reason) {
    methods.add(WriteMethod.DELTA_WRITER);
    if (reasons.size() < MOST_REASONS) {
      reasons.add(reason);
    }
  }

  /** Takes the reason off the query, which may be written again. */
  public void noteReasonOn(LogicalPlan query) {
    query.foreach(
        node -> {
          Scala.optional(node.getTagValue(LEFT_TO_DELTA)).ifPresent(this::leftToDelta);
          node.unsetTagValue(LEFT_TO_DELTA);
          return BoxedUnit.UNIT;
        });
  }

  public synchronized void addTo(Route other) {
    methods.forEach(other::took);
    reasons.forEach(other::leftToDelta);
  }

  /** With values as JSON, which is how the log holds an operation's parameters. */
  synchronized Map<String, String> parameters() {
    Map<String, String> parameters = new HashMap<>();
    String ways = methods.stream().map(WriteMethod::name).collect(Collectors.joining(", "));
    parameters.put("layoutMethod", ways.toLowerCase(Locale.ROOT));
    parameters.put("layoutFallback", String.join("; ", reasons));
    parameters.values().removeIf(String::isEmpty);
    parameters.replaceAll((key, text) -> JsonUtils.mapper().valueToTree(text).toString());
    return parameters;
  }
}
