package io.deltalayout.spark.internal.partitioning;

import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.LayoutTable;
import io.deltalayout.table.SqlText;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTableType;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.delta.ColumnWithDefaultExprUtils;
import org.apache.spark.sql.delta.GeneratedColumn;
import org.apache.spark.sql.delta.sources.DeltaSourceUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;

/** The text of SHOW CREATE TABLE, which stock Delta refuses, for a time-partitioned table. */
final class CreateStatement {
  /** Delta keeps these up itself, or sets them through other statements. */
  private static final Pattern DERIVED =
      Pattern.compile(
          "layout\\.partitioning|delta\\.(constraints\\..*|columnMapping\\.maxColumnId|rowTracking\\.materialized.*|inCommitTimestampEnablement.*)");

  private CreateStatement() {}

  static String of(LayoutTable table) {
    Optional<CatalogTable> entry = Scala.optional(table.catalogTable());
    String location = table.info().location();
    List<String> lines = new ArrayList<>();
    lines.add(
        Arrays.stream(table.initialSnapshot().schema().fields())
            .filter(field -> !table.storedColumns().contains(field.name()))
            .map(CreateStatement::column)
            .collect(
                Collectors.joining(
                    ",\n  ",
                    "CREATE TABLE "
                        + entry
                            .map(named -> named.identifier().quotedString())
                            .orElse("delta." + SqlText.identifier(location))
                        + " (\n  ",
                    ")")));
    lines.add("USING delta");
    lines.add("PARTITIONED BY (" + String.join(", ", table.info().partitioning().sqlItems()) + ")");
    Optional.ofNullable(table.initialSnapshot().metadata().description())
        .ifPresent(comment -> lines.add("COMMENT " + SqlText.string(comment)));
    if (entry.filter(named -> named.tableType().equals(CatalogTableType.EXTERNAL())).isPresent()) {
      lines.add("LOCATION " + SqlText.string(location));
    }
    List<String> properties =
        new TreeMap<>(table.info().properties())
            .entrySet().stream()
                .filter(property -> !DERIVED.matcher(property.getKey()).matches())
                .map(
                    property ->
                        SqlText.string(property.getKey())
                            + " = "
                            + SqlText.string(property.getValue()))
                .toList();
    if (!properties.isEmpty()) {
      lines.add("TBLPROPERTIES (\n  " + String.join(",\n  ", properties) + ")");
    }
    return String.join("\n", lines);
  }

  private static String column(StructField field) {
    DataType type =
        Scala.optional(CharVarcharUtils.getRawType(field.metadata())).orElse(field.dataType());
    StringBuilder text =
        new StringBuilder(SqlText.identifier(field.name())).append(' ').append(type.sql());
    if (!field.nullable()) {
      text.append(" NOT NULL");
    }
    Scala.optional(GeneratedColumn.getGenerationExpressionStr(field.metadata()))
        .ifPresent(sql -> text.append(" GENERATED ALWAYS AS (").append(sql).append(')'));
    if (ColumnWithDefaultExprUtils.isIdentityColumn(field)) {
      text.append(
          " GENERATED %s AS IDENTITY (START WITH %s INCREMENT BY %s)"
              .formatted(
                  field
                          .metadata()
                          .getBoolean(DeltaSourceUtils.IDENTITY_INFO_ALLOW_EXPLICIT_INSERT())
                      ? "BY DEFAULT"
                      : "ALWAYS",
                  field.metadata().getLong(DeltaSourceUtils.IDENTITY_INFO_START()),
                  field.metadata().getLong(DeltaSourceUtils.IDENTITY_INFO_STEP())));
    }
    Scala.optional(field.getCurrentDefaultValue())
        .ifPresent(sql -> text.append(" DEFAULT ").append(sql));
    Scala.optional(field.getComment())
        .ifPresent(comment -> text.append(" COMMENT ").append(SqlText.string(comment)));
    return text.toString();
  }
}
