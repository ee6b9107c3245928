package io.deltalayout.advisor.whatif;

import io.deltalayout.advisor.survey.ColumnSpread;
import io.deltalayout.advisor.survey.SampledFile;
import io.deltalayout.advisor.survey.Survey;
import io.deltalayout.cluster.Effort;
import io.deltalayout.cluster.FileSizes;
import io.deltalayout.cluster.Goal;
import io.deltalayout.cluster.RewriteGroup;
import io.deltalayout.cluster.RewritePlan;
import io.deltalayout.cluster.TimeColumn;
import io.deltalayout.plan.optimize.OptimizePlanner;
import io.deltalayout.table.ColumnKind;
import io.deltalayout.table.DataFile;
import io.deltalayout.table.TableColumn;
import io.deltalayout.table.TableState;
import io.deltalayout.table.TimePartitioning;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A table's time column, and how well its files keep that order.
 *
 * @param isKnownToOptimize whether a plain OPTIMIZE would find this column by itself
 * @param unorderedShare the share of the bytes that OPTIMIZE would have to sort back by it
 */
public record TimeOrder(ColumnSpread spread, boolean isKnownToOptimize, double unorderedShare) {

  /**
   * Once the order is lost the files no longer show which column it followed, so the last resort is
   * a time that is filtered on, or else the first timestamp.
   */
  static Optional<TimeOrder> of(
      Survey survey, Spreads spreads, List<TableColumn> filtered, FileSizes sizes) {
    TableState table = survey.table();
    Optional<TableColumn> known = TimeColumn.of(table, survey.sampledFiles());
    Optional<TableColumn> partitionedBy =
        table.partitioning().time().flatMap(TimePartitioning::column).flatMap(table.schema()::find);
    List<TableColumn> timestamps =
        table.dataColumns().stream().filter(column -> column.type() != ColumnKind.DATE).toList();
    return Stream.of(
            partitionedBy.stream(),
            known.stream(),
            table.partitioning().columns().stream(),
            filtered.stream(),
            timestamps.stream())
        .flatMap(Function.identity())
        .filter(column -> column.type().isTime())
        .map(spreads::of)
        .filter(ColumnSpread::isKnown)
        .findFirst()
        .map(
            spread ->
                new TimeOrder(
                    spread,
                    known.equals(Optional.of(spread.column())),
                    unorderedShare(survey, spread.column(), sizes)));
  }

  private static double unorderedShare(Survey survey, TableColumn time, FileSizes sizes) {
    Goal goal = new Goal(Optional.of(time), List.of(), sizes, Effort.NORMAL);
    List<DataFile> files = survey.sample().stream().map(SampledFile::scaled).toList();
    RewritePlan plan = OptimizePlanner.plan(goal, files);
    return plan.groups().stream()
            .filter(group -> group.action() == RewriteGroup.Action.SORT)
            .mapToDouble(RewriteGroup::bytes)
            .sum()
        / Math.max(1, plan.consideredBytes());
  }
}
