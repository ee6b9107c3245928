package io.deltalayout.spark.internal.optimize;

import io.deltalayout.LayoutException;
import io.deltalayout.cluster.Clustering;
import io.deltalayout.cluster.Effort;
import io.deltalayout.cluster.FileSizes;
import io.deltalayout.cluster.Goal;
import io.deltalayout.cluster.RewriteGroup;
import io.deltalayout.cluster.RewritePlan;
import io.deltalayout.cluster.TimeColumn;
import io.deltalayout.plan.optimize.StockZOrder;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.LiveFile;
import io.deltalayout.spark.internal.delta.LiveFiles;
import io.deltalayout.spark.internal.delta.TableRef;
import io.deltalayout.spark.internal.write.Committer;
import io.deltalayout.spark.internal.write.WriteRules;
import io.deltalayout.table.ByteSize;
import io.deltalayout.table.ColumnKind;
import io.deltalayout.table.DataFile;
import io.deltalayout.table.TableColumn;
import io.deltalayout.table.TableState;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.VersionChecksum;
import org.apache.spark.sql.delta.sources.DeltaSQLConf;

/** One run of OPTIMIZE, planned against a snapshot. Nothing changes until {@link #run}. */
public final class Optimize {
  /**
   * Tiny files and deleted rows shrink by more than the log can tell, and the results may be worth
   * merging again. Doing that at once leaves the next run nothing to do.
   */
  private static final int MAX_PASSES = 5;

  private static final String JOB_DESCRIPTION = "spark.job.description";

  private final TableRef table;
  private final OptimizeRequest request;
  private final OptimizeSettings settings;
  private final Snapshot snapshot;
  private final TableState info;
  private final Selection selection;
  private final List<DataFile> listed;
  private final List<LiveFile> selected;
  private final FileSizes sizes;
  private final long budgetBytes;
  private final ZOrderHistory history;
  private final RewritePlan wholePlan;

  private Optimize(TableRef table, OptimizeRequest request) {
    this.table = table;
    this.request = request;
    settings = new OptimizeSettings(table.spark());
    snapshot = table.snapshot();
    info = table.describe(snapshot);
    selection = Selection.of(table, snapshot, request.where());
    List<LiveFile> files = LiveFiles.list(table.spark(), snapshot, selection.onPartitions());
    listed = files.stream().map(LiveFile::file).toList();
    selected = selection.narrow(snapshot, files);
    sizes = settings.fileSizes(info, listed, this::tableBytes, request.targetBytes());
    budgetBytes = Math.min(request.budgetBytes(), settings.budgetBytes());
    history = new ZOrderHistory(snapshot);
    wholePlan = plan(listed, selected.stream().map(LiveFile::file).toList(), request.effort());
  }

  /** Reads the log and plans, for any table. Only {@link #run} needs the table to be ours. */
  public static Optimize prepare(TableRef table, OptimizeRequest request) {
    return new Optimize(table, request);
  }

  /** Without a checksum, Delta goes through the whole log for this. */
  private long tableBytes() {
    return selection.onPartitions().isEmpty()
        ? listed.stream().mapToLong(DataFile::bytes).sum()
        : Scala.optional(snapshot.checksumOpt())
            .map(VersionChecksum::tableSizeBytes)
            .orElseGet(snapshot::sizeInBytes);
  }

  private RewritePlan plan(List<DataFile> evidence, List<DataFile> files, Effort effort) {
    if (!request.smallFilesOnly()) {
      List<TableColumn> zorderBy = request.zorderBy().stream().map(this::zorderColumn).toList();
      return StockZOrder.plan(
          info, Goal.of(info, evidence, zorderBy, sizes, effort), files, history);
    }
    RewritePlan plan =
        StockZOrder.plan(
            info,
            new Goal(TimeColumn.of(info, evidence), List.of(), sizes, effort),
            files,
            history);
    Predicate<RewriteGroup> reclustersNoFullFile =
        group ->
            group.action() == RewriteGroup.Action.MERGE
                || group.files().stream().allMatch(file -> file.bytes() < sizes.smallBelowBytes());
    return new RewritePlan(
        plan.goal(),
        plan.groups().stream().filter(reclustersNoFullFile).toList(),
        plan.consideredBytes());
  }

  private TableColumn zorderColumn(List<String> path) {
    Optional<TableColumn> column =
        info.schema().find(path).filter(found -> found.type() != ColumnKind.OTHER);
    String fault;
    if (column.isEmpty()) {
      fault = "the table has no such column of a simple type";
    } else if (info.partitioning().columns().contains(column.get())) {
      fault = "it is a partition column, and filters on it skip files already";
    } else if (Boolean.parseBoolean(
            table.spark().conf().get(DeltaSQLConf.DELTA_OPTIMIZE_ZORDER_COL_STAT_CHECK().key()))
        && !columnsWithStats().contains(column.get())) {
      fault = "it has no statistics to skip files by. Add it to delta.dataSkippingStatsColumns";
    } else {
      return column.get();
    }
    throw new LayoutException(
        "Cannot Z-order %s by %s: %s.".formatted(info.name(), String.join(".", path), fault));
  }

  List<TableColumn> columnsWithStats() {
    return WriteRules.columnsWithStats(snapshot, info);
  }

  public TableState table() {
    return info;
  }

  /** The files that the request selects. */
  public List<DataFile> files() {
    return selected.stream().map(LiveFile::file).toList();
  }

  /** What the first pass would rewrite with no budget. */
  public RewritePlan wholePlan() {
    return wholePlan;
  }

  /** What the first pass would rewrite within the budget. */
  public RewritePlan plan() {
    return wholePlan.within(budgetBytes);
  }

  /** The share of the selected bytes that a run with no budget would leave alone. */
  public double clusteringRatio() {
    return wholePlan.clusteringRatio();
  }

  /** Refuses a table whose layout is Delta's to keep. */
  public Optimize requireOurs() {
    if (!settings.appliesTo(info)) {
      throw new LayoutException(
          ("The layout of %s is left to Delta, because of liquid clustering, a managing catalog,"
                  + " layout.clustering or %s. A plain OPTIMIZE statement runs Delta's own.")
              .formatted(info.name(), Clustering.ENABLED_SETTING));
    }
    return this;
  }

  public OptimizeOutcome run() {
    Optimize pass = requireOurs();
    OptimizeOutcome total = OptimizeOutcome.NOTHING;
    for (int passes = 1; ; passes++) {
      OptimizeOutcome outcome = pass.runPass();
      total = total.plus(outcome);
      Effort effort = request.effort() == Effort.FULL ? Effort.NORMAL : request.effort();
      if (passes == MAX_PASSES || !pass.leavesWork(outcome, effort)) {
        return total;
      }
      // From the log again, because a commit gives its files their row ids.
      pass =
          prepare(table, request.withEffort(effort).withBudget(budgetBytes - total.removedBytes()));
    }
  }

  private boolean leavesWork(OptimizeOutcome outcome, Effort effort) {
    if (outcome.commits() == 0
        || outcome.yieldedGroups() > 0
        || wholePlan.inputBytes() > budgetBytes) {
      return false;
    }
    Set<String> removed =
        outcome.removed().stream().map(DataFile::path).collect(Collectors.toSet());
    UnaryOperator<List<DataFile>> afterwards =
        files ->
            Stream.concat(
                    files.stream().filter(f -> !removed.contains(f.path())),
                    outcome.added().stream())
                .toList();
    RewritePlan next = plan(afterwards.apply(listed), afterwards.apply(files()), effort);
    return !next.groups().isEmpty() && next.inputBytes() <= budgetBytes - outcome.removedBytes();
  }

  private OptimizeOutcome runPass() {
    RewritePlan plan = plan();
    OptimizeOutcome outcome = OptimizeOutcome.NOTHING;
    if (plan.groups().isEmpty()) {
      return outcome;
    }
    BatchRewriter rewriter = new BatchRewriter(table, snapshot, plan.goal(), selected);
    Committer committer = new Committer(table, snapshot, selection, plan.goal(), request.auto());
    List<List<RewriteGroup>> batches =
        batches(plan.groups(), settings.batchBytes(sizes.targetBytes()));
    SparkContext context = table.spark().sparkContext();
    String callersDescription = context.getLocalProperty(JOB_DESCRIPTION);
    try {
      for (int i = 0; i < batches.size(); i++) {
        context.setJobDescription(
            "OPTIMIZE %s: batch %s of %s, %s of %s done"
                .formatted(
                    info.name(),
                    i + 1,
                    batches.size(),
                    ByteSize.format(outcome.removedBytes()),
                    ByteSize.format(plan.inputBytes())));
        outcome = outcome.plus(committer.commit(rewriter.rewrite(batches.get(i))));
      }
      return outcome;
    } finally {
      context.setJobDescription(callersDescription);
    }
  }

  private static List<List<RewriteGroup>> batches(List<RewriteGroup> groups, long batchBytes) {
    List<List<RewriteGroup>> batches = new ArrayList<>();
    long bytes = 0;
    for (RewriteGroup group : groups) {
      if (batches.isEmpty() || bytes + group.bytes() > batchBytes) {
        batches.add(new ArrayList<>());
        bytes = 0;
      }
      batches.get(batches.size() - 1).add(group);
      bytes += group.bytes();
    }
    return batches;
  }
}
