package io.deltalayout.spark.internal.delta;

import io.deltalayout.LayoutException;
import io.deltalayout.spark.internal.catalyst.Exprs;
import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.table.LayoutProperty;
import io.deltalayout.table.PartitionUnit;
import io.deltalayout.table.SqlText;
import io.deltalayout.table.TimePartition;
import io.deltalayout.table.TimePartitioning;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.delta.ColumnWithDefaultExprUtils;
import org.apache.spark.sql.delta.DeltaConfigs;
import org.apache.spark.sql.delta.IdentityColumn;
import org.apache.spark.sql.delta.sources.DeltaSourceUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** The partition columns that hold a time transform's value, and how they follow from a time. */
public final class StoredColumns {
  private static final String GENERATION = DeltaSourceUtils.GENERATION_EXPRESSION_METADATA_KEY();
  private static final String IN_DATA_FILES = "delta.writePartitionColumnsToParquet";

  private StoredColumns() {}

  /**
   * The fields to add to a table with these columns: NOT NULL for ingestion time, else generated.
   * Refuses a transform that does not suit the columns.
   */
  public static List<StructField> fields(String table, TimePartitioning time, StructType columns) {
    for (String name : columns.fieldNames()) {
      if (isReserved(name)) {
        throw reservedName(table, name);
      }
    }
    StructField source = time.isByIngestion() ? null : timeField(table, time, columns);
    List<StructField> fields = new ArrayList<>();
    for (String name : time.storedColumns()) {
      MetadataBuilder metadata = new MetadataBuilder();
      if (source != null) {
        metadata.putString(GENERATION, generation(time, source).get(fields.size()));
      }
      DataType type = fields.isEmpty() ? DataTypes.DateType : DataTypes.IntegerType;
      fields.add(new StructField(name, type, source != null, metadata.build()));
    }
    return fields;
  }

  private static List<String> generation(TimePartitioning time, StructField source) {
    return sql(time.unit(), SqlText.identifier(source.name()), source.dataType());
  }

  /** The table properties that go with {@link #fields}. */
  public static Map<String, String> properties(TimePartitioning time) {
    Map<String, String> properties = new HashMap<>();
    properties.put(LayoutProperty.PARTITIONING.key(), time.sql());
    // Delta 3 never writes partition columns into data files, and refuses the key.
    if (DeltaConfigs.getAllConfigs().contains("writepartitioncolumnstoparquet")) {
      properties.put(IN_DATA_FILES, "false");
    }
    return properties;
  }

  /** The stored values, in order, for a resolved DATE, TIMESTAMP or TIMESTAMP_NTZ. */
  public static List<Expression> values(SparkSession spark, PartitionUnit unit, Expression time) {
    return sql(unit, "`$1`", time.dataType()).stream()
        .map(template -> Exprs.of(spark, template, time))
        .toList();
  }

  /** The stored values of one partition, which is not that of NULL times. */
  public static List<Expression> values(TimePartition partition) {
    LocalDateTime start = partition.start().orElseThrow();
    Expression date = Plans.literal(start.toLocalDate());
    return partition.unit() == PartitionUnit.HOURS
        ? List.of(date, Plans.literal(start.getHour()))
        : List.of(date);
  }

  /**
   * The same as SQL. None of it reads the session's zone, as {@code date_trunc} would: a stock
   * writer elsewhere would then put rows where our filters miss them.
   */
  public static List<String> sql(PartitionUnit unit, String time, DataType type) {
    boolean instant = type.equals(DataTypes.TimestampType);
    String date =
        instant
            ? "date_add(DATE'1970-01-01', CAST(floor(CAST(%s AS BIGINT) / 86400) AS INT))"
                .formatted(time)
            : "CAST(%s AS DATE)".formatted(time);
    String hour =
        instant
            ? "CAST(pmod(CAST(%s AS BIGINT), 86400) div 3600 AS INT)".formatted(time)
            : type.equals(DataTypes.DateType) ? "0" : "hour(%s)".formatted(time);
    return switch (unit) {
      case HOURS -> List.of(date, hour);
      case DAYS -> List.of(date);
      case MONTHS -> List.of("trunc(%s, 'MM')".formatted(date));
      case YEARS -> List.of("trunc(%s, 'YYYY')".formatted(date));
    };
  }

  /** Whether Delta holds every writer to the transform, so that filters may rely on it. */
  public static boolean areGenerated(TimePartitioning time, StructType schema) {
    Optional<StructField> source = time.column().flatMap(name -> field(schema, name));
    List<String> generation =
        time.storedColumns().stream()
            .flatMap(name -> field(schema, name).stream())
            .filter(field -> field.metadata().contains(GENERATION))
            .map(field -> field.metadata().getString(GENERATION))
            .toList();
    return source.isPresent() && generation.equals(generation(time, source.get()));
  }

  public static boolean isTime(DataType type) {
    return List.of(DataTypes.DateType, DataTypes.TimestampType, DataTypes.TimestampNTZType)
        .contains(type);
  }

  public static Optional<StructField> field(StructType schema, String name) {
    return Arrays.stream(schema.fields()).filter(f -> f.name().equalsIgnoreCase(name)).findFirst();
  }

  public static StructType without(StructType schema, Predicate<String> isLeftOut) {
    return new StructType(
        Stream.of(schema.fields())
            .filter(f -> !isLeftOut.test(f.name()))
            .toArray(StructField[]::new));
  }

  public static boolean refusesGivenValues(StructField field) {
    return ColumnWithDefaultExprUtils.isIdentityColumn(field)
        && !IdentityColumn.allowExplicitInsert(field);
  }

  /** The names of the stored and the pseudo columns. */
  public static boolean isReserved(String name) {
    return PseudoColumns.isPseudo(name)
        || name.equalsIgnoreCase(TimePartitioning.DATE_COLUMN)
        || name.equalsIgnoreCase(TimePartitioning.HOUR_COLUMN);
  }

  public static LayoutException reservedName(String table, String column) {
    return LayoutException.of(
        "%s cannot have a column named %s: time partitioning uses that name. Rename the column.",
        table, column);
  }

  private static StructField timeField(String table, TimePartitioning time, StructType columns) {
    String refusal = "Cannot partition %s by %s: ".formatted(table, time.sql());
    StructField field =
        field(columns, time.column().orElseThrow())
            .orElseThrow(() -> new LayoutException(refusal + "it has no such top-level column."));
    if (!isTime(field.dataType())) {
      throw new LayoutException(
          refusal
              + "the column is %s, not DATE, TIMESTAMP or TIMESTAMP_NTZ."
                  .formatted(field.dataType().sql()));
    }
    if (time.unit() == PartitionUnit.HOURS && field.dataType().equals(DataTypes.DateType)) {
      throw new LayoutException(refusal + "a DATE has no hours. Use days instead.");
    }
    return field;
  }
}
