package io.deltalayout.advisor;

import io.deltalayout.advisor.AdviceRule.Problem;
import io.deltalayout.advisor.AdviceRule.Remedy;
import io.deltalayout.advisor.survey.ColumnSpread;
import io.deltalayout.advisor.survey.FileSummary;
import io.deltalayout.advisor.survey.Survey;
import io.deltalayout.advisor.whatif.Compaction;
import io.deltalayout.advisor.whatif.TimeOrder;
import io.deltalayout.cluster.Clustering;
import io.deltalayout.cluster.FileSizes;
import io.deltalayout.cluster.Overlap;
import io.deltalayout.table.ByteSize;
import io.deltalayout.table.LayoutProperty;
import io.deltalayout.table.TableColumn;
import io.deltalayout.table.TableState;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** The rules that judge a table's files, however it is partitioned. */
final class FileRules {
  private FileRules() {}

  /** Counts only files that compaction can merge, so not a partition's one small file. */
  static Optional<Problem> smallFiles(Assessment facts) {
    Compaction compaction = facts.whatIf().compaction();
    long files = facts.survey().files().size();
    long removed = compaction.filesRemoved();
    if (removed == 0
        || removed < facts.limit(Threshold.MIN_SMALL_FILES)
        || removed < files * facts.share(Threshold.SMALL_FILE_SHARE)) {
      return Optional.empty();
    }
    long smallBelow = FileSizes.of(facts.whatIf().targetFileBytes()).smallBelowBytes();
    long small = compaction.smallFiles();
    long rewritten = compaction.bytesToRewrite();
    String now =
        "%s of %s are under %s."
            .formatted(
                Words.number(small), Words.count(files, "file"), ByteSize.format(smallBelow));
    String then =
        " Compaction would rewrite %s and leave %s."
            .formatted(ByteSize.format(rewritten), Words.count(files - removed, "file"));
    Map<String, Number> evidence =
        new HashMap<>(Map.of("smallFiles", small, "smallBelowBytes", smallBelow));
    evidence.putAll(Map.of("filesAfter", files - removed, "bytesToRewrite", rewritten));
    return Problem.warning(now + then, evidence, Remedy.COMPACT);
  }

  /** Rows behind deletion vectors are still read, and then dropped. */
  static Optional<Problem> deletedRows(Assessment facts) {
    double share = facts.survey().deletedShare();
    if (share == 0 || share < facts.share(Threshold.DELETED_SHARE)) {
      return Optional.empty();
    }
    long rows = facts.survey().files().stream().mapToLong(FileSummary::deletedRows).sum();
    long bytes = Math.round(facts.survey().bytes() * share);
    return Problem.warning(
        "Deletion vectors hide %s, which take about %s or %s of the table. Queries still read them."
            .formatted(Words.count(rows, "row"), ByteSize.format(bytes), Words.percent(share)),
        Map.of("deletedRows", rows, "deletedBytes", bytes, "shareOfBytes", share),
        Remedy.COMPACT);
  }

  /** Files that overlap in time, as stock MERGE, UPDATE and OPTIMIZE leave them. */
  static Optional<Problem> ingestionOrderLost(Assessment facts) {
    if (!facts.whatIf().orderIsLost() || !Clustering.appliesTo(facts.table())) {
      return Optional.empty();
    }
    TimeOrder order = facts.whatIf().order().orElseThrow();
    TableColumn time = order.spread().column();
    if (!facts.clusteredBy().stream().allMatch(time::equals)) {
      return Optional.empty();
    }
    Survey survey = facts.survey();
    double others = Overlap.of(time, survey.sampledFiles()).averageDepth() - 1;
    double depth = 1 + others * survey.files().size() / survey.sample().size();
    double width = order.spread().meanFileWidth();
    String message =
        "Files overlap in %s: %s of the bytes are out of order. A file spans %s of the table's time, and about %s cover the same instant."
            .formatted(
                time.name(),
                Words.percent(order.unorderedShare()),
                Words.percent(width),
                Words.count(Math.round(depth), "file"));
    String hint = " If rows do not arrive in this column's order, set layout.timeColumn.";
    double unordered = order.unorderedShare();
    Map<String, Number> evidence =
        Map.of("unorderedShare", unordered, "averageDepth", depth, "meanFileShareOfTime", width);
    return Problem.warning(
        message + (order.isKnownToOptimize() ? "" : hint), evidence, Remedy.RESTORE_ORDER);
  }

  /** Without a column's bounds, no file can be skipped by it. */
  static Optional<Problem> missingStatistics(Assessment facts) {
    List<ColumnSpread> lacking = lacking(facts);
    if (lacking.isEmpty()) {
      return Optional.empty();
    }
    StringJoiner columns = new StringJoiner(", ");
    for (ColumnSpread spread : lacking) {
      String share = Words.percent(spread.missingShare());
      columns.add("%s (in %s of the bytes)".formatted(spread.column().name(), share));
    }
    double most = lacking.stream().mapToDouble(ColumnSpread::missingShare).max().orElse(0);
    return Problem.warning(
        "Statistics are missing for %s, which the table is filtered or clustered on. Such files are never skipped."
            .formatted(columns),
        Map.of("columns", lacking.size(), "shareOfBytes", most),
        Remedy.COLLECT_STATISTICS);
  }

  /** The columns that are filtered or clustered on, and lack statistics in too many files. */
  static List<ColumnSpread> lacking(Assessment facts) {
    TableState table = facts.table();
    List<TableColumn> filtered =
        facts.workload().scans().isEmpty() ? List.of() : facts.whatIf().filteredColumns();
    List<TableColumn> time =
        table.get(LayoutProperty.TIME_COLUMN).flatMap(table.schema()::find).stream().toList();
    return Stream.of(filtered, facts.clusteredBy(), time)
        .flatMap(List::stream)
        .distinct()
        .filter(column -> column.type().hasBounds() && table.dataColumns().contains(column))
        .map(facts.whatIf().spreads()::of)
        .filter(spread -> spread.missingShare() > facts.share(Threshold.MISSING_STATS_SHARE))
        .toList();
  }
}
