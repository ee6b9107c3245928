package io.deltalayout.advisor.whatif;

import io.deltalayout.advisor.survey.Axis;
import io.deltalayout.advisor.survey.ColumnSpread;
import io.deltalayout.advisor.survey.Growth;
import io.deltalayout.advisor.survey.PartitionSize;
import io.deltalayout.advisor.survey.Survey;
import io.deltalayout.advisor.workload.Workload;
import io.deltalayout.cluster.Effort;
import io.deltalayout.cluster.FileSizes;
import io.deltalayout.cluster.Goal;
import io.deltalayout.cluster.TimeColumn;
import io.deltalayout.table.ColumnKind;
import io.deltalayout.table.PartitionScheme;
import io.deltalayout.table.PartitionUnit;
import io.deltalayout.table.TableColumn;
import io.deltalayout.table.TableState;
import io.deltalayout.table.TimePartitioning;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;

/** Estimates, from the log alone, what a table would be like in another layout. */
public final class WhatIf {
  private static final int MOST_ZORDER_COLUMNS = 3;

  private final Survey survey;
  private final Spreads spreads;
  private final Optional<TimeOrder> order;
  private final Optional<Growth> growth;
  private final Queries queries;
  private final FileSizes sizes;
  private final Compaction compaction;
  private final boolean orderIsLost;
  private final double liveBytes;
  private final Map<Optional<Layout>, Estimate> estimates = new HashMap<>();

  /**
   * Measures the table as it is.
   *
   * @param workload the scans of this table
   * @param mostUnordered the share of the bytes that may be out of time order
   */
  public WhatIf(Survey survey, Workload workload, Optional<Growth> growth, double mostUnordered) {
    TableState table = survey.table();
    this.survey = survey;
    this.growth = growth;
    this.liveBytes = survey.bytes() * (1 - survey.deletedShare());
    this.spreads = new Spreads(survey);
    this.sizes = FileSizes.of(FileSizes.targetBytes(table, survey.bytes(), Optional.empty()));
    this.compaction = Compaction.of(survey, sizes);
    Optional<Queries> given =
        Optional.of(workload)
            .filter(unused -> !workload.scans().isEmpty())
            .map(unused -> Queries.of(workload, table, spreads));
    this.order =
        TimeOrder.of(survey, spreads, given.map(Queries::columns).orElse(List.of()), sizes);
    this.queries = given.orElseGet(() -> Queries.assumed(table, spreads, time()));
    this.orderIsLost = order.filter(found -> found.unorderedShare() > mostUnordered).isPresent();
  }

  public Spreads spreads() {
    return spreads;
  }

  public Optional<TimeOrder> order() {
    return order;
  }

  public boolean orderIsLost() {
    return orderIsLost;
  }

  public Optional<ColumnSpread> time() {
    return order.map(TimeOrder::spread);
  }

  public long targetFileBytes() {
    return sizes.targetBytes();
  }

  public Compaction compaction() {
    return compaction;
  }

  /** What {@link Estimate#bytesPerQuery} is the cost of. */
  public String query() {
    return queries.description();
  }

  /** The most filtered first. */
  public List<TableColumn> filteredColumns() {
    return queries.columns();
  }

  /** Each time unit that the table could be partitioned by, from the finest. */
  public List<PartitionScheme> timePartitionings() {
    Optional<TableColumn> column =
        time()
            .map(ColumnSpread::column)
            .filter(found -> found.path().size() == 1 && !current().isByIngestion());
    boolean wholeDays = column.filter(found -> found.type() == ColumnKind.DATE).isPresent();
    return Arrays.stream(PartitionUnit.values())
        .filter(unit -> !survey.files().isEmpty() && !(wholeDays && unit == PartitionUnit.HOURS))
        .filter(
            unit ->
                !current().isByIngestion()
                    || unit.compareTo(current().time().orElseThrow().unit()) >= 0)
        .map(unit -> new TimePartitioning(unit, column.map(TableColumn::name)).alone())
        .map(target -> target.sqlItems().equals(current().sqlItems()) ? current() : target)
        .toList();
  }

  /** Z-orders by the most filtered columns, one more each. */
  public List<Layout> zOrders(PartitionScheme partitioning) {
    List<TableColumn> useful =
        queries.columns().stream()
            .filter(column -> !partitioning.columns().contains(column) && column.type().hasBounds())
            .filter(column -> !followsTime(column) || time().orElseThrow().column().equals(column))
            .limit(MOST_ZORDER_COLUMNS)
            .toList();
    Set<Layout> layouts = new LinkedHashSet<>();
    for (int count = 1; count <= useful.size(); count++) {
      if (count > 1 || !followsTime(useful.get(0))) {
        layouts.add(new Layout(partitioning, asOptimizeRuns(useful.subList(0, count))));
      }
    }
    return List.copyOf(layouts);
  }

  /** With {@code layout.timeColumn} set, OPTIMIZE cuts time slices whether asked to or not. */
  public List<TableColumn> asOptimizeRuns(List<TableColumn> zOrder) {
    Stream<TableColumn> declared =
        TimeColumn.declared(survey.table()).stream().filter(unused -> !zOrder.isEmpty());
    return Stream.concat(declared, zOrder.stream())
        .distinct()
        .sorted(Comparator.comparing(column -> !followsTime(column)))
        .toList();
  }

  private boolean followsTime(TableColumn column) {
    return time().filter(leader -> spreads.follows(column, leader)).isPresent();
  }

  private PartitionScheme current() {
    return survey.table().partitioning();
  }

  public Estimate asItIs() {
    return estimates.computeIfAbsent(Optional.empty(), unused -> measure());
  }

  public Estimate estimate(Layout layout) {
    Estimate now = asItIs();
    return estimates.computeIfAbsent(Optional.of(layout), unused -> predict(layout, now));
  }

  private Estimate measure() {
    long partitions = survey.partitions().size();
    return new Estimate(
        Optional.empty(),
        partitions,
        growth.stream().mapToLong(rate -> rate.partitionsInAYear(partitions)).findFirst(),
        Survey.median(survey.partitions().stream().mapToLong(PartitionSize::bytes)),
        survey.files().size(),
        survey.bytes() / Math.max(1, survey.files().size()),
        0,
        Math.round(survey.bytes() * queries.mean(filter -> filter.shareReadNow(survey, spreads))));
  }

  private Estimate predict(Layout layout, Estimate now) {
    boolean keepsPartitions = layout.partitioning().equals(current());
    long[] partitions = partitionSizes(layout.partitioning());
    boolean sorts = orderIsLost || !layout.zOrder().isEmpty();
    long files =
        keepsPartitions && !sorts
            ? now.files() - compaction.filesRemoved()
            : Arrays.stream(partitions).map(sizes::filesFor).sum();
    long rewritten = sorts ? survey.bytes() : bytesToRewrite(layout.partitioning());
    Skipping skipping = skipping(layout, partitions, files, sorts);
    return new Estimate(
        Optional.of(layout),
        partitions.length,
        keepsPartitions ? now.partitionsInAYear() : partitionsInAYear(layout, partitions.length),
        Survey.median(Arrays.stream(partitions)),
        files,
        Math.round(liveBytes / Math.max(1, files)),
        rewritten,
        keepsPartitions && rewritten == 0
            ? now.bytesPerQuery()
            : Math.round(liveBytes * queries.mean(skipping::shareRead)));
  }

  private Skipping skipping(Layout layout, long[] partitions, long files, boolean sorts) {
    double total = (double) Math.max(1, survey.bytes());
    double partitionShare =
        Arrays.stream(partitions).mapToDouble(size -> Math.pow(size / total, 2)).sum();
    Optional<TableColumn> slicedBy =
        order
            .filter(TimeOrder::isKnownToOptimize)
            .map(found -> found.spread().column())
            .filter(layout.zOrder()::contains);
    return new Skipping(
        spreads,
        time(),
        layout.partitioning(),
        layout.partitioning().equals(current()),
        new Goal(slicedBy, layout.zOrder(), sizes, Effort.NORMAL),
        partitionShare,
        Math.max(1, partitionShare * files),
        time().map(spread -> wholeDayShare(spread, sorts)).orElse(0.0));
  }

  /** OPTIMIZE cuts at midnight if it sorts, and otherwise only where a file ends there. */
  private double wholeDayShare(ColumnSpread time, boolean sorts) {
    boolean cuts =
        sorts
            ? order.orElseThrow().isKnownToOptimize()
            : TimeBuckets.straddlingShare(time, PartitionUnit.DAYS) < 0.5;
    return cuts ? time.shareIn(Axis.day(time.quantile(0.5))) : 0;
  }

  private long[] partitionSizes(PartitionScheme target) {
    if (target.equals(current())) {
      return survey.partitions().stream().mapToLong(PartitionSize::bytes).toArray();
    }
    return target
        .time()
        .map(transform -> TimeBuckets.sizes(survey, timeOf(transform), transform.unit()))
        .orElseGet(() -> new long[] {survey.bytes()});
  }

  private ColumnSpread timeOf(TimePartitioning transform) {
    if (!transform.isByIngestion()) {
      return time().orElseThrow();
    }
    return Optional.of(current())
        .filter(PartitionScheme::isByIngestion)
        .map(stored -> spreads.of(stored.columns().get(0)))
        .filter(ColumnSpread::isKnown)
        .orElseGet(() -> ColumnSpread.ofArrival(survey));
  }

  private OptionalLong partitionsInAYear(Layout layout, long now) {
    Optional<Duration> length =
        layout.partitioning().time().map(by -> by.unit().length().getDuration());
    double perDay = length.map(one -> 86_400.0 / one.toSeconds()).orElse(0.0);
    return growth.stream()
        .mapToLong(rate -> new Growth(0, perDay, rate.expiry()).partitionsInAYear(now))
        .findFirst();
  }

  private long bytesToRewrite(PartitionScheme target) {
    boolean keepsPartitions = target.equals(current());
    if (!keepsPartitions && current().isPartitioned()) {
      return survey.bytes();
    }
    Optional<TimePartitioning> time = keepsPartitions ? Optional.empty() : target.time();
    double straddling =
        time.map(by -> TimeBuckets.straddlingShare(timeOf(by), by.unit())).orElse(0.0);
    return Math.round(survey.bytes() * straddling + compaction.bytesToRewrite() * (1 - straddling));
  }
}
