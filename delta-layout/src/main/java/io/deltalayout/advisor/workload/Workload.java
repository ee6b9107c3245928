package io.deltalayout.advisor.workload;

import io.deltalayout.table.TableColumn;
import io.deltalayout.table.TableState;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The queries that a table's layout should serve.
 *
 * @param unparsed where each statement that could not be read stands, and how it begins
 */
public record Workload(List<QueryScan> scans, List<String> unparsed) {
  public static final Workload NONE = new Workload(List.of(), List.of());
  private static final int EXCERPT = 70;

  public Workload {
    scans = List.copyOf(scans);
    unparsed = List.copyOf(unparsed);
  }

  public Workload plus(Workload other) {
    return new Workload(
        Stream.concat(scans.stream(), other.scans.stream()).toList(),
        Stream.concat(unparsed.stream(), other.unparsed.stream()).toList());
  }

  /** The scans that name the table, and the bare filters on its columns. */
  public Workload of(TableState table) {
    return only(scan -> scan.table().isEmpty() ? scan.filtersColumnsOf(table) : scan.names(table));
  }

  /**
   * As {@link #of}, for a table that is advised alone. Queries may know it by a name that its path
   * does not show, so if none names it, those that filter its columns count.
   */
  public Workload ofLone(TableState table) {
    return scans.stream().anyMatch(scan -> scan.names(table))
        ? of(table)
        : only(scan -> scan.filtersColumnsOf(table));
  }

  /** The table's columns that any scan compares with a constant. */
  public List<TableColumn> columnsOf(TableState table) {
    return scans.stream().flatMap(scan -> scan.columnsOf(table)).distinct().toList();
  }

  private Workload only(Predicate<QueryScan> test) {
    return new Workload(scans.stream().filter(test).toList(), unparsed);
  }

  /** The distinct conditions that are taken to skip no file. */
  public List<String> unusedConditions() {
    return scans.stream()
        .flatMap(scan -> scan.condition().leaves(Criterion.Other.class))
        .map(other -> excerpt(other.text()))
        .distinct()
        .toList();
  }

  static String excerpt(String text) {
    String line = text.strip().replaceAll("\\s+", " ");
    return line.length() > EXCERPT ? line.substring(0, EXCERPT) + "..." : line;
  }
}
