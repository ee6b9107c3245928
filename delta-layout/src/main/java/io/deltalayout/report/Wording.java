package io.deltalayout.report;

import io.deltalayout.advisor.Advice;
import io.deltalayout.advisor.Severity;
import io.deltalayout.advisor.Words;
import io.deltalayout.advisor.whatif.Estimate;
import io.deltalayout.advisor.whatif.Layout;
import io.deltalayout.table.ByteSize;
import io.deltalayout.table.PartitionScheme;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Collectors;

/** The phrases that the text and the HTML report share. */
final class Wording {
  static final String HEALTHY = "This table is healthy: there is nothing to change.";
  static final List<String> WHAT_IF_COLUMNS =
      List.of("Layout", "Partitions", "Median", "Files", "File size", "Rewrite", "A query");
  private static final int MOST_EXAMPLES = 10;

  private Wording() {}

  static String summary(Advice advice) {
    PartitionScheme partitioning = advice.table().partitioning();
    String layout =
        partitioning.isPartitioned()
            ? Words.count(advice.partitionCount(), "partition")
                + " by "
                + Layout.describe(partitioning)
            : advice.table().hasLiquidClustering() ? "liquid clustering" : "unpartitioned";
    OptionalLong count = advice.totalRows();
    String rows = count.isPresent() ? Words.count(count.getAsLong(), "row") : "rows not counted";
    String size =
        ByteSize.format(advice.totalBytes()) + " in " + Words.count(advice.totalFiles(), "file");
    return "Version %s: %s, %s, %s".formatted(advice.table().version(), size, rows, layout);
  }

  static String status(Advice advice) {
    return advice.worst().map(Severity::label).orElse(advice.isHealthy() ? "healthy" : "info");
  }

  /** The cells under {@link #WHAT_IF_COLUMNS}, but the first. */
  static List<String> figures(Estimate estimate) {
    return List.of(
        Words.number(estimate.partitions()),
        ByteSize.format(estimate.medianPartitionBytes()),
        Words.number(estimate.files()),
        ByteSize.format(estimate.meanFileBytes()),
        ByteSize.format(estimate.bytesToRewrite()),
        ByteSize.format(estimate.bytesPerQuery()));
  }

  /** The advice's notes, then what was lost in reading the workload. */
  static List<String> notes(Advice advice) {
    List<String> notes = new ArrayList<>(advice.notes());
    examples(advice.workload().unparsed(), "statement", "could not be parsed", notes);
    examples(
        advice.workload().unusedConditions(), "condition", "counted as skipping no file", notes);
    return notes;
  }

  private static void examples(List<String> items, String noun, String fate, List<String> notes) {
    if (!items.isEmpty()) {
      String first = items.stream().limit(MOST_EXAMPLES).collect(Collectors.joining("; "));
      String more = items.size() > MOST_EXAMPLES ? "; and more" : "";
      notes.add(
          "%s of the workload %s: %s"
              .formatted(Words.count(items.size(), noun), fate, first + more));
    }
  }
}
