package io.deltalayout.spark.ops.repartition;

import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * What a change of partitioning did, or would do.
 *
 * @param version empty for a dry run, or if the table had that partitioning already
 */
public record RepartitionResult(OptionalLong version, List<Step> steps) {
  public RepartitionResult {
    steps = List.copyOf(steps);
  }

  public enum Treatment {
    /** The files' bytes stay as they are, under new names. */
    REUSE,
    REWRITE
  }

  /**
   * Files that the change replaces in one way.
   *
   * @param note why they are rewritten
   */
  public record Step(Treatment treatment, long files, long bytes, Optional<String> note) {}

  public long rewrittenBytes() {
    return steps.stream()
        .filter(step -> step.treatment() == Treatment.REWRITE)
        .mapToLong(Step::bytes)
        .sum();
  }
}
