package io.deltalayout.advisor.whatif;

import io.deltalayout.advisor.Words;
import io.deltalayout.advisor.survey.Axis;
import io.deltalayout.advisor.survey.ColumnSpread;
import io.deltalayout.advisor.survey.Span;
import io.deltalayout.advisor.workload.QueryScan;
import io.deltalayout.advisor.workload.Workload;
import io.deltalayout.table.TableColumn;
import io.deltalayout.table.TableState;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.DoubleFunction;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/**
 * The filters that layouts are compared by.
 *
 * @param weights each filter's share of the queries
 * @param description what the mean query is, for people
 */
record Queries(Map<Wanted, Double> weights, String description) {
  /** Each filter is tried on every sampled file, so a larger workload is sampled in its turn. */
  private static final int MOST_SCANS = 2_000;

  private static final int PROBES = 20;

  static Queries of(Workload workload, TableState table, Spreads spreads) {
    List<QueryScan> scans = new ArrayList<>(workload.scans());
    Collections.shuffle(scans, new Random(0));
    List<Wanted> filters =
        scans.stream().limit(MOST_SCANS).map(scan -> Wanted.of(scan, table, spreads)).toList();
    return new Queries(
        weighEqually(filters), "the mean of the workload's " + Words.count(scans.size(), "scan"));
  }

  /** With no workload, people are taken to filter on time and on what they partitioned by. */
  static Queries assumed(TableState table, Spreads spreads, Optional<ColumnSpread> time) {
    List<Wanted> filters = new ArrayList<>();
    List<String> kinds = new ArrayList<>();
    time.ifPresent(
        spread -> {
          filters.addAll(probes(spread, Axis::day));
          kinds.add("one day of " + spread.column().name());
        });
    for (TableColumn column : table.partitioning().ordinaryColumns()) {
      ColumnSpread spread = spreads.of(column);
      if (spread.isKnown() && time.filter(leader -> spreads.follows(column, leader)).isEmpty()) {
        filters.addAll(probes(spread, spread.axis()::cell));
        kinds.add("one value of " + column.name());
      }
    }
    return filters.isEmpty()
        ? new Queries(Map.of(Wanted.NONE, 1.0), "a full scan, as no workload was given")
        : new Queries(
            weighEqually(filters),
            "a filter for " + String.join(" or ", kinds) + ", as no workload was given");
  }

  private static List<Wanted> probes(ColumnSpread spread, DoubleFunction<Span> around) {
    return IntStream.range(0, PROBES)
        .mapToObj(
            i -> Wanted.of(spread.column(), around.apply(spread.quantile((i + 0.5) / PROBES))))
        .toList();
  }

  private static Map<Wanted, Double> weighEqually(List<Wanted> filters) {
    Map<Wanted, Double> weights = new LinkedHashMap<>();
    filters.forEach(filter -> weights.merge(filter, 1.0 / filters.size(), Double::sum));
    return weights;
  }

  double mean(ToDoubleFunction<Wanted> figure) {
    return weights.entrySet().stream()
        .mapToDouble(entry -> entry.getValue() * figure.applyAsDouble(entry.getKey()))
        .sum();
  }

  /** The most filtered first. */
  List<TableColumn> columns() {
    Map<TableColumn, Double> uses = new HashMap<>();
    weights.forEach(
        (filter, weight) ->
            filter.ranges().keySet().forEach(column -> uses.merge(column, weight, Double::sum)));
    Comparator<TableColumn> byUse = Comparator.comparing(column -> -uses.getOrDefault(column, 0.0));
    return uses.keySet().stream().sorted(byUse.thenComparing(TableColumn::name)).toList();
  }
}
