package io.deltalayout.spark.internal.delta;

import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.table.DataFile;
import io.deltalayout.table.LayoutProperty;
import io.deltalayout.table.PartitionScheme;
import io.deltalayout.table.TableState;
import java.time.ZoneId;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.SnapshotDescriptor;
import org.apache.spark.sql.delta.TableFeature;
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

  static TableState describe(
      String name, DeltaLog log, long version, Metadata metadata, Protocol protocol) {
    Set<String> features =
        Scala.<TableFeature>list(protocol.implicitlyAndExplicitlySupportedFeatures()).stream()
            .map(TableFeature::name)
            .collect(Collectors.toSet());
    return TableState.of(
        name,
        log.dataPath().toString(),
        version,
        Objects.requireNonNullElse(metadata.schemaString(), "{}"),
        Scala.list(metadata.partitionColumns()),
        Scala.javaMap(metadata.configuration()),
        features);
  }

  /** Reads one property without the cost of describing the table. */
  public static <T> Optional<T> property(SnapshotDescriptor snapshot, LayoutProperty<T> property) {
    return property.in(Scala.javaMap(snapshot.metadata().configuration()));
  }

  public static Metadata with(
      Metadata metadata, StructType schema, Map<String, String> properties) {
    return metadata.copy(
        metadata.id(),
        metadata.name(),
        metadata.description(),
        metadata.format(),
        schema.json(),
        metadata.partitionColumns(),
        Scala.map(properties),
        metadata.createdTime());
  }

  public static DataFile dataFile(AddFile file, PartitionScheme partitioning, ZoneId sessionZone) {
    Map<String, String> tags = Scala.javaMap(file.tagsOrEmpty());
    tags.values().removeIf(Objects::isNull);
    return new DataFile(
        file.path(),
        file.size(),
        file.modificationTime(),
        partitioning.partitionOf(Scala.javaMap(file.partitionValues()), sessionZone),
        file.stats(),
        file.numDeletedRecords(),
        tags);
  }

  public static ZoneId sessionZone(SparkSession spark) {
    return DateTimeUtils.getZoneId(spark.sessionState().conf().sessionLocalTimeZone());
  }
}
