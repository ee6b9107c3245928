package io.deltalayout.advisor;

import io.deltalayout.advisor.survey.Growth;
import io.deltalayout.advisor.survey.Survey;
import io.deltalayout.advisor.whatif.WhatIf;
import io.deltalayout.table.ByteSize;
import io.deltalayout.table.TableColumn;
import java.util.ArrayList;
import java.util.List;

/** What a reader must know to trust the estimates. */
final class Notes {
  private Notes() {}

  static List<String> of(Assessment facts, List<String> caveats, boolean hasFindings) {
    Survey survey = facts.survey();
    WhatIf whatIf = facts.whatIf();
    List<String> notes = new ArrayList<>(caveats);
    if (survey.files().isEmpty()) {
      return notes;
    }
    notes.add(
        "Each other layout is shown after OPTIMIZE. A query is %s.".formatted(whatIf.query()));
    if (whatIf.time().isEmpty()) {
      notes.add("No time column has statistics, so time units go by when the files arrived.");
    }
    for (TableColumn column : whatIf.filteredColumns()) {
      double missing = whatIf.spreads().of(column).missingShare();
      if (missing > 0) {
        notes.add(
            "%s has no statistics in %s of the bytes, so what its filters read is uncertain."
                .formatted(column.name(), Words.percent(missing)));
      }
    }
    if (survey.rows().isEmpty()) {
      notes.add("The log does not count the rows of every file.");
    }
    if (survey.isSampled()) {
      notes.add(
          "Totals and partitions are exact. Time ranges and skipping come from a sample of %s."
              .formatted(Words.count(survey.sample().size(), "file")));
    }
    notes.add(
        facts
            .growth()
            .map(growth -> growthText(growth, survey))
            .orElse("The last 90 days show no steady growth to project."));
    if (hasFindings && !facts.table().hasLiquidClustering()) {
      notes.add(
          "Liquid clustering (CLUSTER BY) is an alternative. It takes an unpartitioned table and"
              + " raises its protocol to writer version 7, which locks out writers that lack the"
              + " clustering and domainMetadata features.");
    }
    return notes;
  }

  private static String growthText(Growth growth, Survey survey) {
    return "The table grows by %s a day, to %s in a year."
        .formatted(
            ByteSize.format(Math.round(growth.bytesPerDay())),
            ByteSize.format(growth.bytesInAYear(survey.bytes())));
  }
}
