package io.deltalayout.advisor.rules;

import io.deltalayout.advisor.AdviceRule;
import io.deltalayout.advisor.Assessment;
import io.deltalayout.advisor.Severity;
import io.deltalayout.advisor.Threshold;
import io.deltalayout.advisor.Words;
import io.deltalayout.advisor.survey.FileSummary;
import io.deltalayout.table.ByteSize;
import java.util.Map;
import java.util.Optional;

/** Rows behind deletion vectors are still read, and then dropped. */
public final class DeletedRows implements AdviceRule {
  @Override
  public String name() {
    return "deleted-rows";
  }

  @Override
  public Optional<Problem> check(Assessment facts) {
    double share = facts.survey().deletedShare();
    if (share == 0 || share < facts.share(Threshold.DELETED_SHARE)) {
      return Optional.empty();
    }
    long rows = facts.survey().files().stream().mapToLong(FileSummary::deletedRows).sum();
    long bytes = Math.round(facts.survey().bytes() * share);
    return Optional.of(
        new Problem(
            Severity.WARNING,
            "Deletion vectors hide %s, which take about %s or %s of the table. Queries still read them."
                .formatted(Words.count(rows, "row"), ByteSize.format(bytes), Words.percent(share)),
            Map.of("deletedRows", rows, "deletedBytes", bytes, "shareOfBytes", share),
            Remedy.COMPACT));
  }
}
