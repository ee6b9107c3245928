package io.deltalayout.spark.internal.repartition;

import io.deltalayout.LayoutException;
import io.deltalayout.spark.internal.delta.Snapshots;
import io.deltalayout.spark.internal.delta.StoredColumns;
import io.deltalayout.table.ColumnKind;
import io.deltalayout.table.LayoutProperty;
import io.deltalayout.table.TableState;
import io.deltalayout.table.TimePartitioning;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.delta.actions.Metadata;
import org.apache.spark.sql.delta.sources.DeltaSourceUtils;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Builds the schema, partition columns and properties that a request asks for. */
record NewMetadata(TableState table, Metadata old, RepartitionRequest request) {
  private static final List<String> STORED =
      List.of(TimePartitioning.DATE_COLUMN, TimePartitioning.HOUR_COLUMN);

  Metadata build() {
    StructType schema = ownColumns();
    List<String> ordinary = partitionColumns(schema);
    Map<String, String> properties = Snapshots.properties(old);
    properties.keySet().removeIf(LayoutProperty.PARTITIONING.key()::equalsIgnoreCase);
    List<String> partitionColumns = new ArrayList<>();
    if (request.time().isPresent()) {
      TimePartitioning time = spelledAsInSchema(request.time().get(), schema);
      for (StructField field : StoredColumns.fields(table.name(), time, schema)) {
        schema = schema.add(withItsPhysicalName(field));
      }
      partitionColumns.addAll(time.storedColumns());
      properties.putAll(StoredColumns.properties(time));
    }
    partitionColumns.addAll(ordinary);
    if (partitionColumns.size() == schema.size()) {
      throw refusal("that would leave no column in its data files. Partition by fewer.");
    }
    return Snapshots.with(old, schema, partitionColumns, properties);
  }

  /** Whether a table that once left ingestion time takes its stored columns back. */
  boolean readopts() {
    return table.partitioning().time().isEmpty()
        && request.from().filter(TimePartitioning.DATE_COLUMN::equalsIgnoreCase).isPresent();
  }

  /**
   * Stored columns go where they follow from another column, or are about to be made anew. Those of
   * ingestion time otherwise stay, and as no one stamps them any more, they allow NULL.
   */
  private StructType ownColumns() {
    Optional<TimePartitioning> time = table.partitioning().time();
    List<String> stored =
        time.map(TimePartitioning::storedColumns).orElse(readopts() ? STORED : List.of());
    List<StructField> own = new ArrayList<>();
    for (StructField field : old.schema().fields()) {
      if (!stored.contains(field.name())) {
        own.add(field);
      } else if (table.partitioning().isByIngestion() && request.time().isEmpty()) {
        own.add(new StructField(field.name(), field.dataType(), true, field.metadata()));
      }
    }
    return DataTypes.createStructType(own);
  }

  private List<String> partitionColumns(StructType schema) {
    List<String> names = new ArrayList<>();
    for (String name : request.columns()) {
      StructField field =
          StoredColumns.field(schema, name)
              .orElseThrow(() -> refusal("it has no top-level column %s.".formatted(name)));
      ColumnKind type =
          table.schema().find(name).map(column -> column.type()).orElse(ColumnKind.OTHER);
      boolean alreadyIs = old.partitionColumns().contains(field.name());
      if (type == ColumnKind.OTHER || (type == ColumnKind.BINARY && !alreadyIs)) {
        throw refusal(
            "%s is %s, which a partition value cannot hold."
                .formatted(name, field.dataType().sql()));
      } else if (names.contains(field.name())) {
        throw refusal("%s is named twice.".formatted(name));
      }
      names.add(field.name());
    }
    return names;
  }

  private static TimePartitioning spelledAsInSchema(TimePartitioning time, StructType schema) {
    return new TimePartitioning(
        time.unit(),
        time.column()
            .map(name -> StoredColumns.field(schema, name).map(StructField::name).orElse(name)));
  }

  /** With a new one, Delta would see a dropped column, which it refuses beside a change feed. */
  private StructField withItsPhysicalName(StructField field) {
    MetadataBuilder metadata = new MetadataBuilder();
    StoredColumns.field(old.schema(), field.name())
        .ifPresent(was -> metadata.withMetadata(was.metadata()));
    metadata
        .remove(DeltaSourceUtils.GENERATION_EXPRESSION_METADATA_KEY())
        .withMetadata(field.metadata());
    return new StructField(field.name(), field.dataType(), field.nullable(), metadata.build());
  }

  private LayoutException refusal(String causeAndWayOut) {
    return ChangePartitioning.refusal(table, causeAndWayOut);
  }
}
