package io.deltalayout.report;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.deltalayout.advisor.Advice;
import io.deltalayout.advisor.Finding;
import io.deltalayout.advisor.Step;
import io.deltalayout.advisor.survey.Growth;
import io.deltalayout.advisor.whatif.Estimate;
import io.deltalayout.table.TableColumn;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** The report for programs. docs/advisor.md lists its fields, which are a public interface. */
final class JsonReport {
  private JsonReport() {}

  static String of(Report report) {
    ObjectNode root = JsonNodeFactory.instance.objectNode();
    ArrayNode tables = root.putArray("tables");
    report.tables().forEach(advice -> table(advice, tables.addObject()));
    ArrayNode errors = root.putArray("errors");
    for (Report.Failure failure : report.failures()) {
      errors.addObject().put("path", failure.path()).put("message", failure.message());
    }
    return root.toPrettyString() + "\n";
  }

  private static void table(Advice advice, ObjectNode json) {
    json.put("path", advice.table().location())
        .put("version", advice.table().version())
        .put("totalFiles", advice.totalFiles())
        .put("totalBytes", advice.totalBytes())
        .put("totalRows", orNull(advice.totalRows()))
        .put("partitionCount", advice.partitionCount())
        .put("timeColumn", advice.distributions().timeColumn().map(TableColumn::name).orElse(null))
        .put("healthy", advice.isHealthy());
    advice.table().partitioning().sqlItems().forEach(json.putArray("partitionedBy")::add);
    ArrayNode findings = json.putArray("findings");
    advice.findings().forEach(finding -> finding(finding, findings.addObject()));
    ArrayNode steps = json.putArray("recommendation");
    for (Step step : advice.recommendation()) {
      steps.addObject().put("sql", step.sql()).put("reason", step.reason());
    }
    ArrayNode whatIf = json.putArray("whatIf");
    for (Estimate estimate : advice.whatIf()) {
      estimate(estimate, whatIf.addObject()).put("recommended", advice.recommends(estimate));
    }
    json.set("growth", advice.growth().map(growth -> growth(growth, advice)).orElse(null));
    ObjectNode workload = json.putObject("workload").put("scans", advice.workload().scans().size());
    advice.workload().unparsed().forEach(workload.putArray("unparsed")::add);
    advice.workload().unusedConditions().forEach(workload.putArray("unusedConditions")::add);
    advice.notes().forEach(json.putArray("notes")::add);
  }

  private static void finding(Finding finding, ObjectNode json) {
    json.put("rule", finding.rule())
        .put("severity", finding.severity().label())
        .put("message", finding.message())
        .put("fix", finding.fix().orElse(null));
    finding.evidence().forEach(json.putObject("evidence")::putPOJO);
  }

  private static ObjectNode estimate(Estimate estimate, ObjectNode json) {
    return json.put("layout", estimate.name())
        .put("partitions", estimate.partitions())
        .put("partitionsInAYear", orNull(estimate.partitionsInAYear()))
        .put("medianPartitionBytes", estimate.medianPartitionBytes())
        .put("files", estimate.files())
        .put("meanFileBytes", estimate.meanFileBytes())
        .put("bytesToRewrite", estimate.bytesToRewrite())
        .put("bytesPerQuery", estimate.bytesPerQuery());
  }

  private static ObjectNode growth(Growth growth, Advice advice) {
    return JsonNodeFactory.instance
        .objectNode()
        .put("bytesPerDay", Math.round(growth.bytesPerDay()))
        .put("partitionsPerDay", growth.partitionsPerDay())
        .put("bytesInAYear", growth.bytesInAYear(advice.totalBytes()));
  }

  private static @Nullable Long orNull(OptionalLong value) {
    return value.isPresent() ? value.getAsLong() : null;
  }
}
