package io.deltalayout.spark.internal.copy;

import io.deltalayout.copy.CopyOptions.OnSchemaChange;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.copy.SchemaDifference.Field;
import io.deltalayout.spark.internal.delta.Snapshots;
import io.deltalayout.spark.internal.delta.StoredColumns;
import io.deltalayout.table.LayoutProperty;
import io.deltalayout.table.SqlText;
import io.deltalayout.table.TableState;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.delta.NoMapping$;
import org.apache.spark.sql.delta.actions.Metadata;
import org.apache.spark.sql.delta.commands.cdc.CDCReader;
import org.apache.spark.sql.delta.constraints.Constraints;
import org.apache.spark.sql.delta.skipping.clustering.ClusteringColumnInfo;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Applies {@code onSchemaChange}: refuses the copy, or changes the schema in its transaction. */
final class SchemaChange {
  private final CopyJob job;
  private final StructType source;

  SchemaChange(CopyJob job) {
    this.job = job;
    this.source = sourceSchema(job);
  }

  /** Stored time columns are not the user's, so they never count as a difference. */
  private static StructType sourceSchema(CopyJob job) {
    List<String> stored =
        job.sourceInfo().partitioning().time().stream()
            .flatMap(time -> time.storedColumns().stream())
            .toList();
    List<StructField> fields = new ArrayList<>(List.of(job.source().schema().fields()));
    fields.removeIf(field -> stored.contains(field.name()));
    job.targetInfo().partitioning().time().stream()
        .flatMap(time -> time.storedColumns().stream())
        .filter(name -> fields.stream().noneMatch(field -> field.name().equalsIgnoreCase(name)))
        .toList()
        .forEach(name -> fields.add(job.targetMetadata().schema().apply(name)));
    return DataTypes.createStructType(fields);
  }

  void apply(OnSchemaChange policy) {
    Metadata target = job.targetMetadata();
    SchemaDifference difference = SchemaDifference.between(source, target.schema());
    List<Field> differing =
        Stream.of(difference.extra(), difference.missing(), difference.retyped())
            .flatMap(List::stream)
            .toList();
    refuseIfAny(
        policy == OnSchemaChange.FAIL ? differing : List.of(),
        "columns %s differ and onSchemaChange is fail. Alter the target, or choose another value.");
    refuseIfAny(
        policy == OnSchemaChange.ENFORCE ? difference.extra() : List.of(),
        "the target lacks columns %s. Set onSchemaChange to append_new_columns or ignore.");
    refuseIfAny(
        Arrays.stream(target.schema().fields())
            .filter(
                f ->
                    Fields.refusesGivenValues(f)
                        && StoredColumns.field(source, f.name()).isPresent())
            .map(StructField::name)
            .toList(),
        "the target always generates identity columns %s. Use an INSERT that leaves them out.");
    boolean drops = policy == OnSchemaChange.SYNC_ALL_COLUMNS;
    if (drops) {
      refuseUnlessDroppable(difference.missing());
    } else {
      refuseIfAny(
          difference.missing().stream().filter(field -> needsValue(field.definition())).toList(),
          "the source lacks columns %s, which are NOT NULL. Add them to the source.");
    }
    if (drops || policy == OnSchemaChange.APPEND_NEW_COLUMNS) {
      StructType merged = SchemaDifference.merged(source, target.schema(), drops);
      if (!merged.equals(target.schema())) {
        job.txn()
            .updateMetadata(
                Snapshots.with(target, merged, Scala.javaMap(target.configuration())), false);
      }
    }
  }

  private static boolean needsValue(StructField field) {
    return !field.nullable()
        && !Fields.isComputed(field)
        && field.getCurrentDefaultValue().isEmpty();
  }

  private void refuseUnlessDroppable(List<Field> dropped) {
    Metadata target = job.targetMetadata();
    if (target.columnMappingMode() == NoMapping$.MODULE$) {
      refuseIfAny(
          dropped,
          "dropping columns %s needs column mapping. Set delta.columnMapping.mode to name on the"
              + " target, or set onSchemaChange to append_new_columns.");
    }
    if (CDCReader.isCDCEnabledOnTable(target, job.spark())) {
      refuseIfAny(
          dropped,
          "a table with a change feed cannot drop columns %s in a commit that changes rows. Drop"
              + " them first with ALTER TABLE.");
    }
    refuseIfAny(
        dropped.stream().filter(this::isDependedOn).toList(),
        "a constraint or the clustering of the target depends on columns %s, which the source"
            + " lacks. Change that first, or set onSchemaChange to append_new_columns.");
  }

  private boolean isDependedOn(Field field) {
    TableState table = job.targetInfo();
    List<List<String>> clusteredBy =
        new ArrayList<>(table.get(LayoutProperty.ZORDER_BY).orElse(List.of()));
    table.get(LayoutProperty.TIME_COLUMN).ifPresent(clusteredBy::add);
    if (table.hasLiquidClustering()) {
      Scala.list(ClusteringColumnInfo.extractLogicalNames(job.txn().snapshot()))
          .forEach(name -> clusteredBy.addAll(SqlText.columnPaths(name)));
    }
    String prefix = field + ".";
    return clusteredBy.stream()
            .map(path -> String.join(".", path) + ".")
            .anyMatch(path -> path.regionMatches(true, 0, prefix, 0, prefix.length()))
        || Constraints.findDependentConstraints(
                job.spark(), Scala.seq(field.path()), job.targetMetadata())
            .nonEmpty();
  }

  private void refuseIfAny(List<?> columns, String message) {
    if (!columns.isEmpty()) {
      throw job.refusal(message.replace("%s", columns.toString()));
    }
  }
}
