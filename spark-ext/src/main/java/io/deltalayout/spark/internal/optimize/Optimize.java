package io.deltalayout.spark.internal.optimize;

import io.deltalayout.LayoutException;
import io.deltalayout.cluster.Clustering;
import io.deltalayout.cluster.Effort;
import io.deltalayout.cluster.FileSizes;
import io.deltalayout.cluster.Goal;
import io.deltalayout.cluster.RewriteGroup;
import io.deltalayout.cluster.RewritePlan;
import io.deltalayout.cluster.TimeColumn;
import io.deltalayout.parquet.WrittenFile;
import io.deltalayout.plan.FileTask;
import io.deltalayout.plan.Runs;
import io.deltalayout.plan.optimize.OptimizePlanner;
import io.deltalayout.plan.optimize.StockZOrder;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.LayoutTransaction;
import io.deltalayout.spark.internal.delta.LiveFile;
import io.deltalayout.spark.internal.delta.LiveFiles;
import io.deltalayout.spark.internal.delta.Snapshots;
import io.deltalayout.spark.internal.delta.TableRef;
import io.deltalayout.spark.internal.write.Committer;
import io.deltalayout.spark.internal.write.Committer.Replacement;
import io.deltalayout.spark.internal.write.StockWriter;
import io.deltalayout.spark.internal.write.TableWriter;
import io.deltalayout.spark.internal.write.WriteRules;
import io.deltalayout.storage.Parallel;
import io.deltalayout.table.ByteSize;
import io.deltalayout.table.ColumnKind;
import io.deltalayout.table.DataFile;
import io.deltalayout.table.TableColumn;
import io.deltalayout.table.TableState;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.delta.DeltaOperations;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.VersionChecksum;
import org.apache.spark.sql.delta.sources.DeltaSQLConf;
import org.jspecify.annotations.Nullable;
import scala.Option;

/** One run of OPTIMIZE, planned against a snapshot. Nothing changes until {@link #run}. */
public final class Optimize {
  /**
   * Tiny files and deleted rows shrink by more than the log can tell, and the results may be worth
   * merging again. Doing that at once leaves the next run nothing to do.
   */
  private static final int MAX_PASSES = 5;

  private static final String PROGRESS = "OPTIMIZE %s: batch %s of %s, %s of %s done";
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
  private @Nullable RewritePlan wholePlan;

  private Optimize(
      TableRef table, OptimizeRequest request, Listing listing, ZOrderHistory history) {
    this.table = table;
    this.request = request;
    this.settings = new OptimizeSettings(table.spark());
    this.snapshot = listing.snapshot;
    this.info = table.describe(snapshot);
    this.selection = listing.selection;
    this.listed = LiveFile.files(listing.files);
    this.selected = selection.narrow(info, snapshot.schema(), listing.files);
    this.sizes = listing.sizes;
    this.budgetBytes = Math.min(request.budgetBytes(), settings.budgetBytes());
    this.history = history;
  }

  private record Listing(
      Snapshot snapshot, Selection selection, List<LiveFile> files, FileSizes sizes) {}

  /** Reads the log, for any table. Only {@link #run} needs the table to be ours. */
  public static Optimize prepare(TableRef table, OptimizeRequest request) {
    Listing listing = list(table, request);
    return new Optimize(table, request, listing, new ZOrderHistory(listing.snapshot));
  }

  /** Reads the latest snapshot. */
  private static Listing list(TableRef table, OptimizeRequest request) {
    Snapshot snapshot = table.snapshot();
    Selection selection = Selection.of(table, snapshot, request.where());
    List<LiveFile> files = LiveFiles.list(table.spark(), snapshot, selection.onPartitions());
    List<DataFile> listed = LiveFile.files(files);
    // Without a checksum, Delta goes through the whole log for the table's size.
    Optional<Long> logged =
        Scala.optional(snapshot.checksumOpt()).map(VersionChecksum::tableSizeBytes);
    LongSupplier tableBytes =
        () ->
            selection.onPartitions().isEmpty()
                ? DataFile.bytes(listed)
                : logged.orElseGet(snapshot::sizeInBytes);
    FileSizes sizes =
        new OptimizeSettings(table.spark())
            .fileSizes(table.describe(snapshot), listed, tableBytes, request.mergeToBytes());
    return new Listing(snapshot, selection, files, sizes);
  }

  private RewritePlan plan(List<DataFile> evidence, List<DataFile> files, Effort effort) {
    List<TableColumn> zorderBy = request.zorderBy().stream().map(this::zorderColumn).toList();
    Goal goal =
        request.mergeToBytes().isPresent()
            ? new Goal(TimeColumn.of(info, evidence), List.of(), sizes, effort)
            : Goal.of(info, evidence, zorderBy, sizes, effort);
    Predicate<RewriteGroup> reclustersNoFullFile =
        group ->
            group.action() == RewriteGroup.Action.MERGE
                || group.files().stream().allMatch(file -> file.bytes() < sizes.smallBelowBytes());
    return StockZOrder.plan(info, goal, files, history)
        .only(request.mergeToBytes().isPresent() ? reclustersNoFullFile : group -> true);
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
    throw LayoutException.of(
        "Cannot Z-order %s by %s: %s.", info.name(), String.join(".", path), fault);
  }

  List<TableColumn> columnsWithStats() {
    return WriteRules.columnsWithStats(snapshot.metadata(), info);
  }

  public TableState table() {
    return info;
  }

  /** The files that the request selects. */
  public List<DataFile> files() {
    return LiveFile.files(selected);
  }

  /** What the first pass would rewrite with no budget. */
  public RewritePlan wholePlan() {
    if (wholePlan == null) {
      wholePlan = plan(listed, files(), request.effort());
    }
    return wholePlan;
  }

  /** What the first pass would rewrite within the budget. */
  public RewritePlan plan() {
    return wholePlan().within(budgetBytes);
  }

  /** Refuses a table whose layout is Delta's to keep. */
  public Optimize requireOurs() {
    if (!settings.appliesTo(info)) {
      throw LayoutException.of(
          "The layout of %s is left to Delta, because of liquid clustering, a managing catalog, layout.clustering or %s. A plain OPTIMIZE statement runs Delta's own.",
          info.name(), Clustering.ENABLED_SETTING);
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
      OptimizeRequest rest =
          request.withEffort(effort).withBudget(budgetBytes - total.removedBytes());
      pass = new Optimize(table, rest, list(table, rest), history);
    }
  }

  private boolean leavesWork(OptimizeOutcome outcome, Effort effort) {
    if (outcome.commits() == 0
        || outcome.yieldedGroups() > 0
        || wholePlan().inputBytes() > budgetBytes) {
      return false;
    }
    Set<String> removed =
        outcome.removed().stream().map(DataFile::path).collect(Collectors.toSet());
    Predicate<DataFile> stays = file -> !removed.contains(file.path());
    UnaryOperator<List<DataFile>> afterwards =
        files -> Stream.concat(files.stream().filter(stays), outcome.added().stream()).toList();
    RewritePlan next = plan(afterwards.apply(listed), afterwards.apply(files()), effort);
    return !next.groups().isEmpty() && next.inputBytes() <= budgetBytes - outcome.removedBytes();
  }

  private OptimizeOutcome runPass() {
    RewritePlan plan = plan();
    OptimizeOutcome outcome = OptimizeOutcome.NOTHING;
    if (plan.groups().isEmpty()) {
      return outcome;
    }
    Committer committer = new Committer(table, snapshot, selection.onPartitions());
    Function<DataFile, LiveFile> live = LiveFile.index(selected);
    long batchBytes = settings.batchBytes(sizes.targetBytes());
    var batches = Runs.of(plan.groups(), RewriteGroup::bytes, batchBytes, Integer.MAX_VALUE);
    String total = ByteSize.format(plan.inputBytes());
    SparkContext context = table.spark().sparkContext();
    String callersDescription = context.getLocalProperty(JOB_DESCRIPTION);
    try {
      for (int i = 0; i < batches.size(); i++) {
        String done = ByteSize.format(outcome.removedBytes());
        context.setJobDescription(
            PROGRESS.formatted(info.name(), i + 1, batches.size(), done, total));
        outcome = outcome.plus(runBatch(batches.get(i), plan.goal(), live, committer));
      }
      return outcome;
    } finally {
      context.setJobDescription(callersDescription);
    }
  }

  private OptimizeOutcome runBatch(
      List<RewriteGroup> groups,
      Goal goal,
      Function<DataFile, LiveFile> live,
      Committer committer) {
    SparkSession spark = table.spark();
    LayoutTransaction writing = table.startTransaction(snapshot);
    Function<RewriteGroup, List<@Nullable String>> partitionOf =
        group -> live.apply(group.files().get(0)).partitionValues(info.partitioning());
    List<FileTask> tasks =
        groups.stream()
            .map(group -> OptimizePlanner.task(info, goal, group, partitionOf.apply(group)))
            .toList();
    Map<FileTask, List<WrittenFile>> done = new TableWriter(spark, writing).run(tasks, live);
    StockWriter deltas =
        new StockWriter(spark, writing, "Cannot optimize %s: ".formatted(info.name()));
    ShuffledOrder shuffled = new ShuffledOrder(spark, snapshot, goal, deltas);
    ZoneId zone = Snapshots.sessionZone(spark);
    Parallel.Call<Integer, Replacement> replace =
        i -> {
          RewriteGroup group = groups.get(i);
          List<LiveFile> inputs = group.files().stream().map(live).toList();
          List<WrittenFile> written =
              Optional.ofNullable(done.get(tasks.get(i)))
                  .orElseGet(() -> shuffled.rewrite(group, inputs, partitionOf.apply(group)));
          return Replacement.of(inputs, written, group.outputTags(goal), info.partitioning(), zone);
        };
    List<Replacement> batch =
        Parallel.map(IntStream.range(0, groups.size()).boxed().toList(), replace);
    List<Replacement> committed =
        committer.rearrangeOrYield(
            batch,
            (txn, valid) -> {
              writing.route().addTo(txn.route());
              txn.showMetrics(new OptimizeOutcome(valid, 1, 0).metrics());
              return new DeltaOperations.Optimize(
                  Scala.seq(selection.all()),
                  Scala.seq(goal.zorderBy().stream().map(TableColumn::name).toList()),
                  request.auto(),
                  Option.empty(),
                  goal.effort() == Effort.FULL);
            });
    return new OptimizeOutcome(
        committed, committed.isEmpty() ? 0 : 1, batch.size() - committed.size());
  }
}
