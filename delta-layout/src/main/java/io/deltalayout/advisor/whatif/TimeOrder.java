package io.deltalayout.advisor.whatif;

import io.deltalayout.advisor.survey.ColumnSpread;
import io.deltalayout.advisor.survey.SampledFile;
import io.deltalayout.advisor.survey.Survey;
import io.deltalayout.cluster.Effort;
import io.deltalayout.cluster.FileSizes;
import io.deltalayout.cluster.Goal;
import io.deltalayout.cluster.RewriteGroup;
import io.deltalayout.cluster.TimeColumn;
import io.deltalayout.plan.optimize.OptimizePlanner;
import io.deltalayout.table.ColumnKind;
import io.deltalayout.table.DataFile;
import io.deltalayout.table.TableColumn;
import io.deltalayout.table.TableState;
import io.deltalayout.table.TimePartitioning;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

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
    List<TableColumn> candidates = new ArrayList<>();
    Optional<String> partitionedBy = table.partitioning().time().flatMap(TimePartitioning::column);
    partitionedBy.flatMap(table.schema()::find).ifPresent(candidates::add);
    known.ifPresent(candidates::add);
    candidates.addAll(table.partitioning().columns());
    candidates.addAll(filtered);
    table.dataColumns().stream()
        .filter(it -> it.type() != ColumnKind.DATE)
        .forEach(candidates::add);
    for (TableColumn time : candidates) {
      if (time.type().isTime() && spreads.of(time).isKnown()) {
        double unordered = unorderedShare(survey, time, sizes);
        return Optional.of(
            new TimeOrder(spreads.of(time), known.equals(Optional.of(time)), unordered));
      }
    }
    return Optional.empty();
  }

  private static double unorderedShare(Survey survey, TableColumn time, FileSizes sizes) {
    Goal goal = new Goal(Optional.of(time), List.of(), sizes, Effort.NORMAL);
    List<DataFile> files = survey.sample().stream().map(SampledFile::scaled).toList();
    return 1
        - OptimizePlanner.plan(goal, files)
            .only(group -> group.action() == RewriteGroup.Action.SORT)
            .clusteringRatio();
  }
}
