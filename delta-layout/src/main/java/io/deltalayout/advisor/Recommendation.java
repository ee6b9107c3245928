package io.deltalayout.advisor;

import io.deltalayout.advisor.AdviceRule.Remedy;
import io.deltalayout.advisor.survey.ColumnSpread;
import io.deltalayout.advisor.whatif.Estimate;
import io.deltalayout.advisor.whatif.Layout;
import io.deltalayout.advisor.whatif.TimeOrder;
import io.deltalayout.advisor.whatif.WhatIf;
import io.deltalayout.log.History;
import io.deltalayout.plan.repartition.PartitionChange;
import io.deltalayout.table.ByteSize;
import io.deltalayout.table.LayoutProperty;
import io.deltalayout.table.PartitionScheme;
import io.deltalayout.table.TableColumn;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Turns what the rules need into one list of statements: at most one change of partitioning, then
 * statistics, then one OPTIMIZE. Every finding's fix is one of them, so no two can disagree.
 */
final class Recommendation {
  private final Assessment facts;
  private final Set<Remedy> needs;
  private final String table;
  private final Dialect dialect;
  private final List<Step> steps = new ArrayList<>();
  private final Map<Remedy, String> fixes = new EnumMap<>(Remedy.class);
  private final Layout layout;

  /** Whether the table has liquid clustering by the time that OPTIMIZE runs. */
  private final boolean isLiquid;

  private String whyNoRepartition = "";

  /** The table's name is as SQL spells it. */
  Recommendation(
      Assessment facts, Set<Remedy> needs, String table, Dialect dialect, History history) {
    this.facts = facts;
    this.needs = needs;
    this.table = table;
    this.dialect = dialect;
    Optional<Layout> changed =
        needs.contains(Remedy.REPARTITION) ? repartition(history) : Optional.empty();
    this.isLiquid =
        facts.table().hasLiquidClustering()
            || (changed.isPresent() && dialect == Dialect.DATABRICKS);
    Layout usual = changed.orElseGet(() -> usualLayout(facts.partitioning()));
    Optional<Layout> better = zOrderThatPays(usual);
    this.layout = better.orElse(usual);
    if (needs.contains(Remedy.COLLECT_STATISTICS)) {
      collectStatistics();
    }
    optimize(better.isPresent());
  }

  List<Step> steps() {
    return List.copyOf(steps);
  }

  /** What the table is like after the steps. */
  Layout layout() {
    return layout;
  }

  Optional<String> fix(Remedy remedy) {
    return Optional.ofNullable(fixes.get(remedy));
  }

  /** A sentence to end the message of a finding that has no fix, or else nothing. */
  String excuse(Remedy remedy) {
    return remedy == Remedy.REPARTITION ? whyNoRepartition : "";
  }

  private void add(String sql, String reason, Remedy... remedies) {
    steps.add(new Step(sql, reason));
    Arrays.stream(remedies).forEach(remedy -> fixes.putIfAbsent(remedy, sql));
  }

  /** Returns the new layout, unless there is none or the change is not safe. */
  private Optional<Layout> repartition(History history) {
    Layout target =
        dialect == Dialect.DATABRICKS ? liquidLayout() : usualLayout(bestPartitioning());
    PartitionScheme partitioning = target.partitioning();
    if (partitioning.isPartitioned() && partitioning.equals(facts.partitioning())) {
      whyNoRepartition = " No other time unit would do better.";
      return Optional.empty();
    }
    String goal =
        dialect == Dialect.DATABRICKS
            ? "Moving to liquid clustering"
            : partitioning.isPartitioned()
                ? "Partitioning by " + Layout.describe(partitioning)
                : "Removing the partitioning";
    PartitionChange change = new PartitionChange(facts.table(), partitioning, false);
    String risk =
        dialect == Dialect.DATABRICKS ? "it is unsafe, because " : "it needs FORCE, because ";
    Optional<String> refusal = change.obstacle().or(() -> change.danger(history).map(risk::concat));
    if (refusal.isPresent()) {
      whyNoRepartition = " %s would help, but has no fix: %s.".formatted(goal, refusal.get());
      return Optional.empty();
    }
    add(
        dialect.repartition(table, facts.partitioning(), target),
        goal + consequences(partitioning),
        Remedy.REPARTITION);
    return Optional.of(target);
  }

  /** Clusters by time, and by whatever the table was partitioned by. */
  private Layout liquidLayout() {
    Stream<TableColumn> time = facts.whatIf().time().map(ColumnSpread::column).stream();
    Stream<TableColumn> all =
        Stream.concat(time, facts.partitioning().columns().stream()).distinct();
    return new Layout(PartitionScheme.NONE, all.limit(LayoutProperty.MAX_ZORDER_COLUMNS).toList());
  }

  private PartitionScheme bestPartitioning() {
    boolean small =
        facts.survey().bytes() < facts.limit(Threshold.MIN_TABLE_SIZE)
            && !facts.ignores(PartitionRules.SMALL_TABLE);
    // Ingestion time is no use to a table whose queries have never known it.
    return facts
        .bestUnit()
        .filter(unit -> !small && (!unit.isByIngestion() || facts.partitioning().isByIngestion()))
        .orElse(PartitionScheme.NONE);
  }

  private String consequences(PartitionScheme target) {
    if (dialect == Dialect.DATABRICKS) {
      String runtime =
          facts.partitioning().isPartitioned() ? " needs Databricks Runtime 18.1, and" : "";
      return runtime + " raises the table's protocol to writer version 7.";
    }
    String text =
        " takes one commit. It conflicts with concurrent writes, and streams need a new checkpoint.";
    if (facts.partitioning().isByIngestion() && !target.isByIngestion()) {
      text +=
          " The pseudo columns go, and layout_date becomes an ordinary column for jobs to fill.";
    }
    if (target.time().filter(time -> !time.isByIngestion()).isPresent()) {
      text += " It adds a generated column, a feature that every writer then needs.";
    }
    return text;
  }

  /** The order that the table is kept in already, if it has one, or else arrival. */
  private Layout usualLayout(PartitionScheme partitioning) {
    List<TableColumn> kept = new ArrayList<>(facts.clusteredBy());
    kept.removeIf(it -> facts.table().hasLiquidClustering() || partitioning.columns().contains(it));
    return new Layout(partitioning, facts.whatIf().asOptimizeRuns(kept));
  }

  /** Filters are known from a workload, or from the partition columns that are being given up. */
  private Optional<Layout> zOrderThatPays(Layout usual) {
    WhatIf whatIf = facts.whatIf();
    boolean repartitions = fixes.containsKey(Remedy.REPARTITION);
    if (isLiquid || facts.isTiny() || (facts.workload().scans().isEmpty() && !repartitions)) {
      return Optional.empty();
    }
    boolean restores = needs.contains(Remedy.RESTORE_ORDER);
    boolean optimizes = repartitions || restores || needs.contains(Remedy.COMPACT);
    Estimate otherwise = optimizes ? whatIf.estimate(usual) : whatIf.asItIs();
    return whatIf.zOrders(usual.partitioning()).stream()
        .filter(candidate -> facts.pays(otherwise, whatIf.estimate(candidate)))
        .filter(candidate -> !restores || candidate.zOrder().contains(timeColumn()))
        .filter(candidate -> candidate.zOrder().stream().allMatch(this::hasStatistics))
        .min(Comparator.comparingLong(candidate -> whatIf.estimate(candidate).bytesPerQuery()));
  }

  /** OPTIMIZE refuses to Z-order by a column that the table keeps no statistics for. */
  private boolean hasStatistics(TableColumn column) {
    List<TableColumn> covered = StatisticsColumns.of(facts.table());
    return covered.contains(column)
        || needs.contains(Remedy.COLLECT_STATISTICS)
        || covered.equals(facts.table().dataColumns());
  }

  private TableColumn timeColumn() {
    return facts.whatIf().time().orElseThrow().column();
  }

  private void collectStatistics() {
    List<TableColumn> covered = StatisticsColumns.of(facts.table());
    List<TableColumn> lacking =
        FileRules.lacking(facts).stream().map(ColumnSpread::column).toList();
    if (!covered.containsAll(lacking)) {
      List<TableColumn> wanted =
          Stream.concat(
                  covered.stream().filter(column -> column.type().hasBounds()), lacking.stream())
              .distinct()
              .toList();
      add(
          Dialect.keepStatisticsOf(table, wanted),
          "Keeps statistics for the filtered columns too, in files written from now on.",
          Remedy.COLLECT_STATISTICS);
    }
    add(
        dialect.recomputeStatistics(table),
        "Gives the present files their statistics.",
        Remedy.COLLECT_STATISTICS);
  }

  private void optimize(boolean zOrderPays) {
    Estimate now = facts.whatIf().asItIs();
    Estimate then = facts.whatIf().estimate(layout);
    boolean merges = fixes.containsKey(Remedy.REPARTITION) && then.files() < now.files();
    boolean restores = needs.contains(Remedy.RESTORE_ORDER);
    if (!merges && !restores && !zOrderPays && !needs.contains(Remedy.COMPACT)) {
      return;
    }
    // A Z-order of one column is a sort, which serves where OPTIMIZE could not find the column.
    boolean findsTime =
        dialect == Dialect.DELTA_LAYOUT
            && facts.whatIf().order().filter(TimeOrder::isKnownToOptimize).isPresent();
    boolean namesTime = restores && layout.zOrder().isEmpty() && !findsTime;
    List<TableColumn> order =
        isLiquid ? List.of() : namesTime ? List.of(timeColumn()) : layout.zOrder();
    add(
        Dialect.optimize(table, order),
        "Leaves about %s, of which a query reads %s instead of %s."
            .formatted(
                Words.count(then.files(), "file"),
                ByteSize.format(then.bytesPerQuery()),
                ByteSize.format(now.bytesPerQuery())),
        Remedy.COMPACT,
        Remedy.RESTORE_ORDER);
  }
}
