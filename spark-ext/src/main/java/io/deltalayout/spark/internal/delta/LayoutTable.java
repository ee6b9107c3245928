package io.deltalayout.spark.internal.delta;

import io.deltalayout.LayoutException;
import io.deltalayout.table.LayoutProperty;
import io.deltalayout.table.PartitionUnit;
import io.deltalayout.table.TableState;
import io.deltalayout.table.TimePartition;
import io.deltalayout.table.TimePartitioning;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.connector.catalog.SupportsMetadataColumns;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.DeltaTimeTravelSpec;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.catalog.DeltaTableV2;
import org.apache.spark.sql.sources.BaseRelation;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * A Delta table as users see it: without the stored columns, with the pseudo columns, and perhaps
 * decorated. It is a subclass because Delta recognizes its tables by their class.
 */
public final class LayoutTable extends DeltaTableV2 implements SupportsMetadataColumns {
  private final DeltaTableV2 plain;
  private final Optional<TimePartition> decorator;
  private final boolean described;
  private @Nullable TableState info;

  private LayoutTable(DeltaTableV2 plain, Optional<TimePartition> decorator, boolean described) {
    super(
        plain.spark(),
        plain.path(),
        plain.catalogTable(),
        plain.tableIdentifier(),
        plain.timeTravelOpt(),
        plain.options());
    this.plain = plain;
    this.decorator = decorator;
    this.described = described;
  }

  /** Reads nothing yet, so that a table with a damaged log can still be dropped. */
  public static LayoutTable of(DeltaTableV2 table) {
    return table instanceof LayoutTable ours
        ? ours
        : new LayoutTable(table, Optional.empty(), false);
  }

  LayoutTable decorated(TimePartition partition) {
    return new LayoutTable(plain, Optional.of(partition), false);
  }

  /** With the time transform among {@link #partitioning}, which only DESCRIBE can cope with. */
  public LayoutTable described() {
    return new LayoutTable(plain, decorator, true);
  }

  public boolean isDescribed() {
    return described;
  }

  /** The table as stock Delta sees it. */
  public DeltaTableV2 plain() {
    return plain;
  }

  public Optional<TimePartition> decorator() {
    return decorator;
  }

  public TableState info() {
    if (info == null) {
      info = Snapshots.describe(name(), initialSnapshot());
    }
    return info;
  }

  public Optional<TimePartitioning> time() {
    return Snapshots.property(initialSnapshot(), LayoutProperty.PARTITIONING)
        .flatMap(recorded -> info().partitioning().time());
  }

  public boolean requiresFilter() {
    return Snapshots.property(initialSnapshot(), LayoutProperty.REQUIRE_PARTITION_FILTER)
            .orElse(false)
        && info().partitioning().isPartitioned();
  }

  /** Whether writes need more than stock Delta does. */
  public boolean isTimedOrDecorated() {
    return decorator.isPresent() || time().isPresent();
  }

  public List<String> storedColumns() {
    return time().map(TimePartitioning::storedColumns).orElse(List.of());
  }

  public List<StructField> pseudoColumns() {
    return time().map(time -> PseudoColumns.fields(time, plain.schema())).orElse(List.of());
  }

  @Override
  public StructType schema() {
    return StoredColumns.without(plain.schema(), storedColumns()::contains);
  }

  /** Offered at once, or a subquery would take the outer table's pseudo column as its own. */
  @Override
  public MetadataColumn[] metadataColumns() {
    return pseudoColumns().stream()
        .map(field -> new PseudoColumn(field.name(), field.dataType()))
        .toArray(MetadataColumn[]::new);
  }

  private record PseudoColumn(String name, DataType dataType) implements MetadataColumn {}

  @Override
  public Transform[] partitioning() {
    Optional<TimePartitioning> time = time();
    List<Transform> transforms = new ArrayList<>(List.of(plain.partitioning()));
    transforms.subList(0, storedColumns().size()).clear();
    if (described) {
      time.ifPresent(by -> transforms.add(0, TimeTransforms.toSpark(by)));
    } else if (isByIngestionDay()) {
      // What partitionBy("_PARTITIONDATE") is compared with, in an append to an existing table.
      transforms.add(0, TimeTransforms.identity(TimePartitioning.PARTITION_DATE));
    }
    return transforms.toArray(Transform[]::new);
  }

  @Override
  public DeltaTableV2 copy(
      SparkSession spark,
      Path path,
      Option<CatalogTable> catalogTable,
      Option<String> tableIdentifier,
      Option<DeltaTimeTravelSpec> timeTravel,
      scala.collection.immutable.Map<String, String> options) {
    DeltaTableV2 copy = plain.copy(spark, path, catalogTable, tableIdentifier, timeTravel, options);
    return new LayoutTable(copy, decorator, described);
  }

  /**
   * Spark refuses a stream's {@code partitionBy("_PARTITIONDATE")} before any rule runs, unless the
   * table takes streams itself. A rule then puts Delta's sink in its place.
   */
  @Override
  public Set<TableCapability> capabilities() {
    Set<TableCapability> capabilities = new HashSet<>(plain.capabilities());
    if (decorator.isEmpty() && isByIngestionDay()) {
      capabilities.add(TableCapability.STREAMING_WRITE);
    }
    return capabilities;
  }

  private boolean isByIngestionDay() {
    return time().equals(Optional.of(TimePartitioning.byIngestion(PartitionUnit.DAYS)));
  }

  /** Streams reach a table through this, and would see all of it. */
  @Override
  public CatalogTable v1Table() {
    requireUndecorated("A stream by name");
    return plain.v1Table();
  }

  @Override
  public DeltaLog deltaLog() {
    return plain.deltaLog();
  }

  @Override
  public Snapshot initialSnapshot() {
    return plain.initialSnapshot();
  }

  /** A read or write that our rules missed must fail, not reach past the decorator. */
  public void requireUndecorated(String what) {
    if (decorator.isPresent()) {
      throw LayoutException.of(
          "%s acts on the whole of %s, not on its partition $%s. Name the table without the decorator, or use DELETE, INSERT OVERWRITE or COPY PARTITIONS on the partition.",
          what, name(), decorator.get().id());
    }
  }

  @Override
  public WriteBuilder newWriteBuilder(LogicalWriteInfo write) {
    requireUndecorated("This statement");
    return plain.newWriteBuilder(write);
  }

  @Override
  public BaseRelation toBaseRelation() {
    requireUndecorated("This statement");
    return plain.toBaseRelation();
  }

  @Override
  public boolean hasPartitionFilters() {
    return plain.hasPartitionFilters();
  }

  @Override
  public Map<String, String> properties() {
    return plain.properties();
  }
}
