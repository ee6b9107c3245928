package io.deltalayout.spark.internal.inspect;

import io.deltalayout.advisor.Subject;
import io.deltalayout.log.TableLog;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.Snapshots;
import io.deltalayout.spark.internal.delta.TableRef;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.delta.DeltaLog;

/** Reads a table for the advisor, on the driver and with no Spark job. */
public final class Subjects {
  private Subjects() {}

  public static Subject of(SparkSession spark, List<String> nameParts) {
    return of(TableRef.named(spark, nameParts));
  }

  public static Subject of(TableRef table) {
    table.requireUndecorated("Advice");
    DeltaLog log = table.table().deltaLog();
    Configuration hadoop = log.newDeltaHadoopConf();
    return Subject.read(
        TableLog.open(table.name(), log.dataPath(), hadoop),
        sqlName(table),
        hadoop,
        Snapshots.sessionZone(table.spark()),
        () -> {});
  }

  private static String sqlName(TableRef table) {
    return Scala.optional(table.table().catalogTable())
        .map(entry -> entry.identifier().quotedString())
        .orElseGet(() -> Subject.sqlNameOfPath(table.table().deltaLog().dataPath().toString()));
  }
}
