package io.deltalayout.advisor.rules;

import io.deltalayout.advisor.AdviceRule;
import io.deltalayout.advisor.Assessment;
import io.deltalayout.advisor.Severity;
import io.deltalayout.advisor.Threshold;
import io.deltalayout.advisor.Words;
import io.deltalayout.advisor.whatif.Compaction;
import io.deltalayout.table.ByteSize;
import java.util.Map;
import java.util.Optional;

/** Counts only files that compaction can merge: a partition's one small file is not among them. */
public final class SmallFiles implements AdviceRule {
  @Override
  public String name() {
    return "small-files";
  }

  @Override
  public Optional<Problem> check(Assessment facts) {
    Compaction compaction = facts.whatIf().compaction();
    long files = facts.survey().files().size();
    long removed = compaction.filesRemoved();
    if (removed == 0
        || removed < facts.limit(Threshold.MIN_SMALL_FILES)
        || removed < files * facts.share(Threshold.SMALL_FILE_SHARE)) {
      return Optional.empty();
    }
    long smallBelow = Compaction.smallBelow(facts.whatIf().targetFileBytes());
    return Optional.of(
        new Problem(
            Severity.WARNING,
            "%s of %s are under %s. Compaction would rewrite %s and leave %s."
                .formatted(
                    Words.number(compaction.smallFiles()),
                    Words.count(files, "file"),
                    ByteSize.format(smallBelow),
                    ByteSize.format(compaction.bytesToRewrite()),
                    Words.count(files - removed, "file")),
            Map.of(
                "smallFiles",
                compaction.smallFiles(),
                "smallBelowBytes",
                smallBelow,
                "filesAfter",
                files - removed,
                "bytesToRewrite",
                compaction.bytesToRewrite()),
            Remedy.COMPACT));
  }
}
