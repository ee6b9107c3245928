package io.deltalayout.spark.internal.partitioning;

import io.deltalayout.LayoutException;
import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.catalyst.Settings;
import io.deltalayout.spark.internal.delta.LayoutTable;
import io.deltalayout.spark.internal.delta.PseudoColumns;
import io.deltalayout.spark.internal.delta.TableRef;
import io.deltalayout.spark.internal.delta.TimeTransforms;
import io.deltalayout.table.LayoutProperty;
import io.deltalayout.table.SqlText;
import io.deltalayout.table.TimePartitioning;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.CreateTableWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.V2CreateTablePlan;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.functions;

/** The writer option {@code partitionBy}, which creates a time-partitioned table at a path. */
public final class NewPathTable {
  public static final String PARTITION_BY = "partitionBy";

  private NewPathTable() {}

  /** Creates or replaces the table from {@code rows}, in one commit. */
  public static void write(
      Dataset<Row> rows, String path, Map<String, String> options, boolean replace) {
    Map<String, String> rest = Settings.ignoringCase(options);
    String partitionBy = Objects.requireNonNull(rest.remove(PARTITION_BY));
    List<Column> items =
        parse(rows.sparkSession(), partitionBy).stream().map(NewPathTable::column).toList();
    rest.remove("path");
    String location = TableRef.qualified(rows.sparkSession(), path);
    CreateTableWriter<Row> writer =
        rows.writeTo(SqlText.ofPath(location))
            .using("delta")
            .partitionedBy(items.get(0), Scala.seq(items.subList(1, items.size())));
    for (Map.Entry<String, String> option : rest.entrySet()) {
      if (LayoutProperty.isLayoutKey(option.getKey())) {
        writer.tableProperty(option.getKey(), option.getValue());
      } else {
        writer.option(option.getKey(), option.getValue());
      }
    }
    Scala.run(replace ? writer::createOrReplace : writer::create);
  }

  static boolean namesTime(String partitionBy) {
    return partitionBy.contains("(")
        || PseudoColumns.isPseudo(partitionBy.split(",", -1)[0].strip());
  }

  public static void requireSamePartitioning(LayoutTable table, String partitionBy) {
    List<String> existing = table.info().partitioning().sqlItems();
    List<String> given = parse(table.spark(), partitionBy).stream().map(NewPathTable::sql).toList();
    if (!String.join(",", given).equalsIgnoreCase(String.join(",", existing))) {
      throw LayoutException.of(
          "Cannot write to %s with partitionBy %s: it is partitioned by %s. Leave the option out, or change the table with ALTER TABLE ... PARTITIONED BY.",
          table.name(), given, existing);
    }
  }

  static List<Transform> parse(SparkSession spark, String partitionBy) {
    String sql = "CREATE TABLE t USING delta PARTITIONED BY (" + partitionBy + "\n)";
    if (!(Plans.parse(spark, sql) instanceof V2CreateTablePlan create)) {
      throw new LayoutException(
          "The option partitionBy must read like days(_PARTITIONTIME), region.");
    }
    return CreateTimePartitioned.spelledOut(Scala.list(create.partitioning()));
  }

  private static String sql(Transform item) {
    return TimeTransforms.fromSpark(item)
        .map(TimePartitioning::sql)
        .orElseGet(() -> SqlText.identifier(plainColumn(item)));
  }

  private static String plainColumn(Transform item) {
    Optional<String> name = TimeTransforms.plainColumn(item);
    if (name.isEmpty()) {
      throw LayoutException.of(
          "The option partitionBy takes hours, days, months, years and plain columns, not %s.",
          item.describe());
    }
    return name.get();
  }

  @SuppressWarnings("deprecation") // Their replacements are not in Spark 3.5.
  private static Column column(Transform item) {
    TimePartitioning time = TimeTransforms.fromSpark(item).orElse(null);
    if (time == null) {
      return Plans.named(plainColumn(item));
    }
    Column source = Plans.named(time.column().orElse(TimePartitioning.PARTITION_TIME));
    return switch (time.unit()) {
      case HOURS -> functions.hours(source);
      case DAYS -> functions.days(source);
      case MONTHS -> functions.months(source);
      case YEARS -> functions.years(source);
    };
  }
}
