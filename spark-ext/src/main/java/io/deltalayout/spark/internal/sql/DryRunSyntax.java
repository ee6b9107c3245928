package io.deltalayout.spark.internal.sql;

import io.deltalayout.LayoutException;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/**
 * {@code DRY RUN statement}.
 *
 * @param foreignDryRuns each gives the dry run of some plans that Spark or Delta parsed
 */
public record DryRunSyntax(List<Function<LogicalPlan, Optional<Statement>>> foreignDryRuns)
    implements Syntax {
  @Override
  public Optional<LogicalPlan> parse(Tokens tokens) {
    if (!tokens.accept("DRY", "RUN")) {
      return Optional.empty();
    }
    LogicalPlan plan = tokens.statement();
    if (plan instanceof StatementPlan ours
        && ours.statement() instanceof Statement.WithDryRun real) {
      return Optional.of(new StatementPlan(real.dryRun()));
    }
    Statement dryRun =
        foreignDryRuns.stream()
            .flatMap(candidate -> candidate.apply(plan).stream())
            .findFirst()
            .orElseThrow(
                () ->
                    new LayoutException(
                        "DRY RUN takes a query, COPY PARTITIONS, OPTIMIZE, or an ALTER TABLE that"
                            + " expires partitions or changes the partitioning."));
    return Optional.of(new StatementPlan(dryRun));
  }
}
