package io.deltalayout.parquet;

import io.deltalayout.LayoutException;
import io.deltalayout.table.ColumnKind;
import io.deltalayout.table.PartitionUnit;
import io.deltalayout.table.TableColumn;
import io.deltalayout.table.TimePartition;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads the key columns of some files, and makes a cell of each of their rows' partitions. */
final class RowSplitter {
  private static final int CACHE_BITS = 12;
  private static final long MICROS_PER_HOUR = 3_600_000_000L;

  private final ParquetFiles files;
  private final PartitionRule rule;
  private final Workspace workspace;
  private final List<FileSchema.Leaf> keys;

  /**
   * The values of the first few keys in some rows, from none on. Those of all the keys are a
   * partition.
   */
  private final List<List<@Nullable String>> cells = new ArrayList<>(List.of(List.of()));

  private final Map<List<@Nullable String>, Integer> numbers = new HashMap<>();

  RowSplitter(ParquetFiles files, PartitionRule rule, Workspace workspace) {
    this.files = files;
    this.rule = rule;
    this.workspace = workspace;
    this.keys = FileSchema.of(rule.keys(), false).leaves();
  }

  List<FileSchema.Leaf> keys() {
    return keys;
  }

  List<@Nullable String> partitionOf(int cell) {
    return cells.get(cell);
  }

  RowOrder order(Passes passes, Shape shape) {
    int[] live = files.livePositions(workspace);
    int[] cellOfRow = new int[live.length];
    int count = passes.toOrder();
    for (int pass = 0; pass < count; pass++) {
      int from = (int) ((long) live.length * pass / count);
      int to = (int) ((long) live.length * (pass + 1) / count);
      RowSubset held =
          count == 1
              ? RowSubset.ALL
              : RowSubset.of((int) files.rows(), Arrays.stream(live, from, to));
      for (int key = 0; key < keys.size(); key++) {
        DecodedColumn column =
            ColumnDecoder.decode(
                files, keys.get(key), held, passes.room(keys.get(key), count), workspace);
        Refinement refinement =
            new Refinement(keys.get(key).column(), key == 0 ? rule.unit() : null, column);
        for (int i = from; i < to; i++) {
          cellOfRow[i] = refinement.cellOf(cellOfRow[i], held.countBefore(live[i]));
        }
      }
    }
    return RowOrder.of(
        Collections.nCopies(cells.size(), RowOrder.Start.FILE), cellOfRow, live, shape);
  }

  private int number(List<@Nullable String> values) {
    // Each partition has a dictionary and a page of every column, however few its rows.
    if (!workspace.reserve(4 * Passes.BYTES_PER_PAGE * files.schema().leaves().size())) {
      throw Declined.forMemory();
    }
    cells.add(values);
    return cells.size() - 1;
  }

  /**
   * Divides cells by one more key. It remembers recent answers, as spelling each row's value would
   * be most of the work.
   */
  private final class Refinement {
    private final TableColumn key;
    private final @Nullable PartitionUnit unit;
    private final DecodedColumn column;
    private final boolean countsHours;
    private final long[] askedValue = new long[1 << CACHE_BITS];
    private final int[] askedCell = new int[1 << CACHE_BITS];
    private final int[] answer = new int[1 << CACHE_BITS];

    Refinement(TableColumn key, @Nullable PartitionUnit unit, DecodedColumn column) {
      this.key = key;
      this.unit = unit;
      this.column = column;
      this.countsHours = unit != null && key.type() != ColumnKind.DATE;
    }

    int cellOf(int coarser, int row) {
      boolean isNull = column.definitionLevels[row] == 0;
      long stored = isNull ? 0 : column.values[row];
      long value = countsHours ? Math.floorDiv(stored, MICROS_PER_HOUR) : stored;
      int cell = isNull ? ~coarser : coarser;
      int slot =
          (int) (((value + 31L * cell) * ValueStore.GOLDEN_RATIO) >>> (Long.SIZE - CACHE_BITS));
      if (answer[slot] == 0 || askedValue[slot] != value || askedCell[slot] != cell) {
        List<@Nullable String> values = new ArrayList<>(cells.get(coarser));
        values.addAll(
            unit == null
                ? Collections.singletonList(isNull ? null : text(value))
                : timeOf(row, unit).storedValues());
        askedValue[slot] = value;
        askedCell[slot] = cell;
        answer[slot] = numbers.computeIfAbsent(values, RowSplitter.this::number);
      }
      return answer[slot];
    }

    private TimePartition timeOf(int row, PartitionUnit length) {
      if (column.definitionLevels[row] > 0) {
        return TimePartition.holding(column.values[row], key.type(), length);
      } else if (rule.needsTime()) {
        throw new LayoutException(rule.refusalOfNullTime());
      }
      return new TimePartition(length, Optional.empty());
    }

    private String text(long value) {
      String text =
          switch (key.type()) {
            case BOOLEAN -> Boolean.toString(value != 0);
            case INTEGER, DECIMAL -> column.store.decimal(value).toPlainString();
            case DATE -> LocalDate.ofEpochDay(value).toString();
            case STRING -> column.store.text(value);
            default ->
                throw new Declined(
                    "only Delta spells partition values of the type of " + key.name());
          };
      if (PartitionRule.NO_PARTITION_VALUES.contains(text)) {
        throw new LayoutException(rule.refusalOfEmpty(key.name()));
      } else if (key.type() == ColumnKind.STRING && !column.store.isText(value)) {
        throw new LayoutException(
            rule.refusal()
                + key.name()
                + " holds bytes that are no UTF-8, which a partition value cannot keep. Update those rows first.");
      }
      return text;
    }
  }
}
