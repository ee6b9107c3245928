package io.deltalayout.cluster;

import io.deltalayout.LayoutException;
import io.deltalayout.table.ColumnKind;
import io.deltalayout.table.DataFile;
import io.deltalayout.table.LayoutProperty;
import io.deltalayout.table.TableColumn;
import io.deltalayout.table.TableState;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The layout that OPTIMIZE works towards.
 *
 * @param zorderBy with the time column, if there is one; empty for a plain OPTIMIZE
 */
public record Goal(
    Optional<TableColumn> time, List<TableColumn> zorderBy, FileSizes sizes, Effort effort) {
  public Goal {
    zorderBy = List.copyOf(zorderBy);
  }

  /**
   * Settles the time column and the Z-order columns from the statement, the table and its files.
   *
   * @param named the statement's ZORDER BY columns; with none, {@code layout.zorderBy} applies
   * @throws LayoutException if a table property names a column that cannot serve
   */
  public static Goal of(
      TableState table,
      List<DataFile> files,
      List<TableColumn> named,
      FileSizes sizes,
      Effort effort) {
    List<TableColumn> columns = named.isEmpty() ? declaredZOrder(table) : named;
    Optional<TableColumn> time =
        table
            .get(LayoutProperty.TIME_COLUMN)
            .map(path -> declared(table, LayoutProperty.TIME_COLUMN, path, TimeColumn::canBe))
            .filter(table.dataColumns()::contains)
            .or(() -> TimeColumn.detect(columns.isEmpty() ? table.dataColumns() : columns, files));
    List<TableColumn> zorderBy =
        columns.isEmpty()
            ? columns
            : Stream.concat(time.stream(), columns.stream()).distinct().toList();
    return new Goal(time, zorderBy, sizes, effort);
  }

  /** What {@code OPTIMIZE t} aims for in a session with default settings. */
  public static Goal of(TableState table, List<DataFile> files) {
    long bytes = DataFile.bytes(files);
    FileSizes sizes = FileSizes.of(FileSizes.targetBytes(table, bytes, Optional.empty()));
    return of(table, files, List.of(), sizes, Effort.NORMAL);
  }

  private static List<TableColumn> declaredZOrder(TableState table) {
    Predicate<TableColumn> canServe =
        column -> column.type() != ColumnKind.OTHER && table.dataColumns().contains(column);
    return table.get(LayoutProperty.ZORDER_BY).orElse(List.of()).stream()
        .map(path -> declared(table, LayoutProperty.ZORDER_BY, path, canServe))
        .toList();
  }

  private static TableColumn declared(
      TableState table,
      LayoutProperty<?> property,
      List<String> path,
      Predicate<TableColumn> canServe) {
    String needed =
        property.equals(LayoutProperty.TIME_COLUMN)
            ? "date, timestamp or integer column of the table"
            : "column of a simple type outside the table's partitioning";
    Optional<TableColumn> column = table.schema().find(path).filter(canServe);
    if (column.isEmpty()) {
      throw LayoutException.of(
          "Cannot optimize %s: %s names %s, which is no %s. Change or unset the property.",
          table.name(), property.key(), String.join(".", path), needed);
    }
    return column.get();
  }

  public boolean isZOrder() {
    return !zorderBy.isEmpty();
  }

  /** The columns that decide where a row goes, the time column first. */
  public List<TableColumn> keys() {
    return Stream.concat(time.stream(), zorderBy.stream()).distinct().toList();
  }

  /** A slice has just enough files to halve each of the other columns, and four at least. */
  public int filesPerSlice() {
    int others = keys().size() - 1;
    return others <= 0 ? 1 : others <= 2 ? 4 : 8;
  }

  public double sliceBytes() {
    return (double) filesPerSlice() * (double) sizes.targetBytes();
  }

  /** Clocks differ and writers lag, so neighbours in time may overlap by this share. */
  public double slack() {
    return zorderBy.size() == 1 ? 0 : 1.0 / 16;
  }
}
