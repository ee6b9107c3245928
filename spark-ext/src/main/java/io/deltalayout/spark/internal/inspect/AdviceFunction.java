package io.deltalayout.spark.internal.inspect;

import io.deltalayout.advisor.Advisor;
import io.deltalayout.advisor.Dialect;
import io.deltalayout.advisor.Thresholds;
import io.deltalayout.advisor.workload.Workload;
import io.deltalayout.spark.internal.delta.TableRef;
import io.deltalayout.spark.internal.sql.TableFunction;
import java.time.Clock;
import java.util.List;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.StructType;

/** {@code layout_advice('t')}: a row for each finding. */
public final class AdviceFunction implements TableFunction {
  @Override
  public String name() {
    return "layout_advice";
  }

  @Override
  public StructType schema() {
    return StructType.fromDDL("rule STRING, severity STRING, message STRING, fix STRING");
  }

  @Override
  public List<Row> rows(TableRef table, List<String> arguments) {
    Advisor advisor = new Advisor(Thresholds.DATABRICKS, Dialect.DELTA_LAYOUT, Clock.systemUTC());
    return advisor.advise(Subjects.of(table), Workload.NONE).findings().stream()
        .map(
            finding ->
                RowFactory.create(
                    finding.rule(),
                    finding.severity().label(),
                    finding.message(),
                    finding.fix().orElse(null)))
        .toList();
  }
}
