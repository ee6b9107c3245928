package io.deltalayout.cluster;

import io.deltalayout.parquet.RowOrder;
import io.deltalayout.parquet.Shape;
import io.deltalayout.table.TableColumn;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link ZCurve} is to be drawn for.
 *
 * @param keys the columns that decide a row's place; none keeps the rows' order
 * @param timed whether the first key is the time column
 * @param lateBefore earlier rows get files of their own
 * @param leastRowGroupRows as the files to be rewritten show it, or else 0
 */
public record CurveSpec(
    List<TableColumn> keys,
    boolean timed,
    int filesPerSlice,
    @Nullable Long lateBefore,
    long files,
    long bytes,
    long leastRowGroupRows)
    implements RowOrder.Curve, Serializable {

  public static CurveSpec of(Goal goal, RewriteGroup group) {
    boolean ordered = group.action() != RewriteGroup.Action.MERGE;
    return new CurveSpec(
        ordered ? goal.keys() : List.of(),
        ordered && goal.time().isPresent(),
        goal.filesPerSlice(),
        group.lateBefore().isPresent() ? group.lateBefore().getAsLong() : null,
        group.outputFiles(goal),
        group.liveBytes(),
        0);
  }

  /** One file, with the rows in their old order. */
  public static CurveSpec ofMerge(long bytes) {
    return new CurveSpec(List.of(), false, 1, null, 1, bytes, 0);
  }

  public CurveSpec withRowGroupsOfAtLeast(long rows) {
    return new CurveSpec(keys, timed, filesPerSlice, lateBefore, files, bytes, rows);
  }

  public Shape shape(long rows) {
    return keys.isEmpty()
        ? Shape.ofMerge(rows, bytes)
        : Shape.of(rows, bytes, files, leastRowGroupRows);
  }

  /** Enough rows to size files within a few percent, and pages within a fifth. */
  @Override
  public long sampleRows(long rows) {
    return Math.min(rows, Math.max(1024 * (files + 8), 48 * (rows / shape(rows).pageRows())));
  }

  @Override
  public ZCurve draw(long[][] sample, long rows) {
    return new CurveDrawer(this, sample, rows).draw();
  }
}
