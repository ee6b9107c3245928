package io.deltalayout.advisor.whatif;

import io.deltalayout.advisor.survey.Axis;
import io.deltalayout.advisor.survey.ColumnSpread;
import io.deltalayout.advisor.survey.Span;
import io.deltalayout.cluster.Goal;
import io.deltalayout.table.PartitionScheme;
import io.deltalayout.table.TableColumn;
import java.util.List;
import java.util.Optional;

/**
 * Predicts how much of a table in some layout a filter reads. On each column, a filter reads the
 * rows that it wants and half a file's range beyond each of its ends.
 *
 * @param goal how OPTIMIZE would order the rows of each partition
 * @param partitionShare the share of the table in the partition of a typical byte
 * @param wholeDayShare the share of the table in one day, as far as files would end at midnight
 */
record Skipping(
    Spreads spreads,
    Optional<ColumnSpread> time,
    PartitionScheme partitioning,
    boolean keepsPartitions,
    Goal goal,
    double partitionShare,
    double filesPerPartition,
    double wholeDayShare) {

  double shareRead(Wanted filter) {
    double byTime = 1;
    double byOthers = 1;
    for (TableColumn column : filter.ranges().keySet()) {
      double share = shareRead(column, filter.spansOf(column));
      // Filters on columns that rise together skip the same files, and those on others multiply.
      if (followsTime(column)) {
        byTime = Math.min(byTime, share);
      } else {
        byOthers *= share;
      }
    }
    double share = byTime * byOthers;
    return share == 0 ? 0 : Math.max(share, partitionShare / filesPerPartition);
  }

  private double shareRead(TableColumn column, List<Span> wanted) {
    ColumnSpread spread = spreads.of(column);
    double width = partitioning.columns().contains(column) ? 0 : fileWidth(column);
    boolean isTime = column.type().isTime() && followsTime(column);
    double share = 0;
    for (Span span : wanted) {
      int innerEnds = spread.endsInside(span);
      double unsplit = isTime && Axis.isWholeDays(span) ? wholeDayShare : shareOfOneValue(spread);
      double overhang = Math.max(0, width - unsplit);
      double read = spread.shareIn(span) + (width >= 1 ? innerEnds : overhang * innerEnds / 2);
      share += isTime ? Math.min(read, shareOfPartitionsTouched(spread, span)) : read;
    }
    return Math.min(1, share);
  }

  /** A Z-order cuts between values, so a file ends where a common value does. */
  private double shareOfOneValue(ColumnSpread spread) {
    return spread.isKnown() && goal.zorderBy().contains(spread.column())
        ? spread.shareIn(spread.axis().cell(spread.quantile(0.5)))
        : 0;
  }

  private double shareOfPartitionsTouched(ColumnSpread spread, Span span) {
    return partitioning
        .time()
        .filter(unused -> spread.isKnown())
        .map(transform -> spread.shareIn(TimeBuckets.widen(span, spread, transform.unit())))
        .orElse(1.0);
  }

  /** The share of the table that lies within one file's range of the column. */
  private double fileWidth(TableColumn column) {
    double partitionWidth =
        keepsPartitions ? spreads.partitionWidth(column) : followsTime(column) ? partitionShare : 1;
    return partitionWidth / cuts(column);
  }

  /** Into how many ranges of the column a partition's files divide it. */
  private double cuts(TableColumn column) {
    List<TableColumn> zOrder = goal.zorderBy();
    if (zOrder.isEmpty()) {
      return followsTime(column) ? filesPerPartition : 1;
    }
    if (goal.time().isEmpty()) {
      boolean ordered =
          zOrder.contains(column)
              || (followsTime(column) && zOrder.stream().anyMatch(this::followsTime));
      return ordered ? Math.pow(filesPerPartition, 1.0 / zOrder.size()) : 1;
    }
    double filesPerSlice = Math.min(filesPerPartition, goal.filesPerSlice());
    if (followsTime(column)) {
      return filesPerPartition / filesPerSlice;
    }
    return zOrder.contains(column) ? Math.pow(filesPerSlice, 1.0 / (zOrder.size() - 1)) : 1;
  }

  private boolean followsTime(TableColumn column) {
    return time.filter(leader -> spreads.follows(column, leader)).isPresent();
  }
}
