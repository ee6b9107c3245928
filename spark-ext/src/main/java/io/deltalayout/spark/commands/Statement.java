package io.deltalayout.spark.commands;

import java.util.List;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/** One of our SQL statements, parsed. Spark runs it inside a {@link StatementPlan}. */
public interface Statement {
  StructType schema();

  List<Row> run(SparkSession spark);

  /** A statement that may follow {@code DRY RUN}, which then shows its plan and changes nothing. */
  interface WithDryRun extends Statement {
    Statement dryRun();
  }
}
