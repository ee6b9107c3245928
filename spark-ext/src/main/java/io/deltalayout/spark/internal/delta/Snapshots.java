package io.deltalayout.spark.internal.delta;

import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.table.DataFile;
import io.deltalayout.table.LayoutProperty;
import io.deltalayout.table.PartitionKey;
import io.deltalayout.table.PartitionScheme;
import io.deltalayout.table.TableState;
import java.time.ZoneId;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.SnapshotDescriptor;
import org.apache.spark.sql.delta.actions.AddFile;
import org.apache.spark.sql.delta.actions.Metadata;
import org.apache.spark.sql.delta.actions.Protocol;
import org.apache.spark.sql.types.StructType;

/** Turns Delta's snapshots and file actions into the table model. */
public final class Snapshots {
  private Snapshots() {}

  public static TableState describe(String name, SnapshotDescriptor snapshot) {
    return describe(
        name, snapshot.deltaLog(), snapshot.version(), snapshot.metadata(), snapshot.protocol());
  }

  public static TableState describe(
      String name, DeltaLog log, long version, Metadata metadata, Protocol protocol) {
    Set<String> features = new HashSet<>();
    protocol.implicitlyAndExplicitlySupportedFeatures().foreach(each -> features.add(each.name()));
    String schema = Objects.requireNonNullElse(metadata.schemaString(), "{}");
    List<String> columns = Scala.list(metadata.partitionColumns());
    return TableState.of(
        name, log.dataPath().toString(), version, schema, columns, properties(metadata), features);
  }

  /** Reads one property without the cost of describing the table. */
  public static <T> Optional<T> property(SnapshotDescriptor snapshot, LayoutProperty<T> property) {
    return property.in(properties(snapshot.metadata()));
  }

  /** A copy, which the caller may change. */
  public static Map<String, String> properties(Metadata table) {
    return Scala.javaMap(table.configuration());
  }

  public static Metadata with(Metadata old, StructType schema, Map<String, String> properties) {
    return with(old, schema, Scala.list(old.partitionColumns()), properties);
  }

  public static Metadata with(
      Metadata old,
      StructType schema,
      List<String> partitionColumns,
      Map<String, String> properties) {
    return old.copy(
        old.id(),
        old.name(),
        old.description(),
        old.format(),
        schema.json(),
        Scala.seq(partitionColumns),
        Scala.map(properties),
        old.createdTime());
  }

  public static DataFile dataFile(AddFile file, PartitionScheme partitioning, ZoneId sessionZone) {
    Map<String, String> tags = Scala.javaMap(file.tagsOrEmpty());
    tags.values().removeIf(Objects::isNull);
    PartitionKey key = partitioning.partitionOf(Scala.javaMap(file.partitionValues()), sessionZone);
    long deleted = file.numDeletedRecords();
    return new DataFile(
        file.path(), file.size(), file.modificationTime(), key, file.stats(), deleted, tags);
  }

  public static ZoneId sessionZone(SparkSession spark) {
    return DateTimeUtils.getZoneId(spark.sessionState().conf().sessionLocalTimeZone());
  }
}
