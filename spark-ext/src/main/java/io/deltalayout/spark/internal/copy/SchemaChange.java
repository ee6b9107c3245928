package io.deltalayout.spark.internal.copy;

import io.deltalayout.copy.CopyOptions.OnSchemaChange;
import io.deltalayout.plan.copy.SchemaDifference;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.Snapshots;
import io.deltalayout.spark.internal.delta.StoredColumns;
import io.deltalayout.table.Field;
import io.deltalayout.table.LayoutProperty;
import io.deltalayout.table.SqlText;
import io.deltalayout.table.TableState;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.delta.NoMapping$;
import org.apache.spark.sql.delta.actions.Metadata;
import org.apache.spark.sql.delta.commands.cdc.CDCReader;
import org.apache.spark.sql.delta.constraints.Constraints;
import org.apache.spark.sql.delta.skipping.clustering.ClusteringColumnInfo;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Applies {@code onSchemaChange}: refuses the copy, or changes the schema in its transaction. */
record SchemaChange(CopyJob job) {

  void apply(OnSchemaChange policy) {
    StructType source = job.source.schema();
    Metadata target = job.txn.metadata();
    SchemaDifference difference = SchemaDifference.between(job.sourceState, job.txn.table());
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
        job.txn.table().schema().fields().stream()
            .filter(field -> StoredColumns.refusesGivenValues(target.schema().apply(field.name())))
            .filter(field -> StoredColumns.field(source, field.name()).isPresent())
            .toList(),
        "the target always generates identity columns %s. Use an INSERT that leaves them out.");
    boolean drops = policy == OnSchemaChange.SYNC_ALL_COLUMNS;
    if (drops) {
      refuseUnlessDroppable(difference.missing());
    } else {
      refuseIfAny(
          difference.missing().stream()
              .filter(field -> !field.isNullable() && !field.traits().isFilledOnWrite())
              .toList(),
          "the source lacks columns %s, which are NOT NULL. Add them to the source.");
    }
    if (drops || policy == OnSchemaChange.APPEND_NEW_COLUMNS) {
      List<Field> dropped = drops ? difference.missing() : List.of();
      var merged =
          (StructType) changed(source, target.schema(), List.of(), difference.extra(), dropped);
      if (!merged.equals(target.schema())) {
        job.txn.updateMetadata(Snapshots.with(target, merged, Snapshots.properties(target)), false);
      }
    }
  }

  /**
   * The target's type with the dropped fields gone, and the extra ones at the end as plain nullable
   * columns.
   *
   * @param at the path of both types, in lower case
   */
  private static DataType changed(
      DataType source, DataType target, List<String> at, List<Field> extra, List<Field> dropped) {
    Function<String, List<String>> into =
        step -> Stream.concat(at.stream(), Stream.of(step.toLowerCase(Locale.ROOT))).toList();
    if (source instanceof ArrayType had && target instanceof ArrayType kept) {
      return new ArrayType(
          changed(had.elementType(), kept.elementType(), into.apply("element"), extra, dropped),
          kept.containsNull());
    } else if (source instanceof MapType had && target instanceof MapType kept) {
      return new MapType(
          changed(had.keyType(), kept.keyType(), into.apply("key"), extra, dropped),
          changed(had.valueType(), kept.valueType(), into.apply("value"), extra, dropped),
          kept.valueContainsNull());
    }
    if (!(source instanceof StructType had && target instanceof StructType kept)) {
      return target;
    }
    List<StructField> fields = new ArrayList<>();
    for (StructField field : kept.fields()) {
      List<String> path = into.apply(field.name());
      if (dropped.stream().map(Field::foldedPath).noneMatch(path::equals)) {
        DataType type =
            StoredColumns.field(had, field.name())
                .map(twin -> changed(twin.dataType(), field.dataType(), path, extra, dropped))
                .orElse(field.dataType());
        fields.add(new StructField(field.name(), type, field.nullable(), field.metadata()));
      }
    }
    for (StructField field : had.fields()) {
      if (extra.stream().map(Field::foldedPath).anyMatch(into.apply(field.name())::equals)) {
        // SQL's spelling of a type leaves out the source's physical names and ids.
        DataType type = DataType.fromDDL(field.dataType().asNullable().sql());
        fields.add(DataTypes.createStructField(field.name(), type, true));
      }
    }
    return DataTypes.createStructType(fields);
  }

  private void refuseUnlessDroppable(List<Field> dropped) {
    Metadata target = job.txn.metadata();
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
    TableState table = job.txn.table();
    List<List<String>> clusteredBy =
        new ArrayList<>(table.get(LayoutProperty.ZORDER_BY).orElse(List.of()));
    table.get(LayoutProperty.TIME_COLUMN).ifPresent(clusteredBy::add);
    if (table.hasLiquidClustering()) {
      Scala.list(ClusteringColumnInfo.extractLogicalNames(job.txn.snapshot()))
          .forEach(name -> clusteredBy.addAll(SqlText.columnPaths(name)));
    }
    String prefix = field.name() + ".";
    return clusteredBy.stream()
            .map(path -> String.join(".", path) + ".")
            .anyMatch(path -> path.regionMatches(true, 0, prefix, 0, prefix.length()))
        || Constraints.findDependentConstraints(
                job.spark(), Scala.seq(field.path()), job.txn.metadata())
            .nonEmpty();
  }

  private void refuseIfAny(List<Field> columns, String message) {
    if (!columns.isEmpty()) {
      throw job.refusal(
          message.replace("%s", columns.stream().map(Field::name).toList().toString()));
    }
  }
}
