package io.deltalayout.spark;

import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.Decorators;
import io.deltalayout.spark.internal.delta.LayoutTable;
import io.deltalayout.spark.internal.partitioning.AlterChecks;
import io.deltalayout.spark.internal.partitioning.TableDefinition;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.StagedTable;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.delta.catalog.DeltaCatalog;
import org.apache.spark.sql.delta.catalog.DeltaTableV2;
import org.apache.spark.sql.delta.sources.DeltaSourceUtils;
import org.apache.spark.sql.types.StructType;
import scala.collection.immutable.Seq;

/**
 * The value of {@code spark.sql.catalog.spark_catalog}: Delta's catalog, knowing time transforms
 * and decorators.
 */
public class LayoutCatalog extends DeltaCatalog {
  @Override
  public Table loadTable(Identifier name) {
    return Scala.unchecked(() -> load(name));
  }

  private Table load(Identifier name) throws NoSuchTableException {
    Optional<Table> table = loadIfPresent(name);
    if (table.isPresent()) {
      return table.get() instanceof DeltaTableV2 delta ? Decorators.ofPath(delta) : table.get();
    }
    Function<String, Optional<DeltaTableV2>> sibling =
        base ->
            loadIfPresent(Identifier.of(name.namespace(), base))
                .map(found -> found instanceof DeltaTableV2 delta ? delta : null);
    Optional<LayoutTable> partition = Decorators.ofName(name.name(), sibling);
    return partition.isPresent() ? partition.get() : super.loadTable(name);
  }

  /** Empty only for a name that might be decorated. */
  private Optional<Table> loadIfPresent(Identifier name) {
    boolean absent = name.name().contains("$") && !isPathIdentifier(name) && !tableExists(name);
    return absent ? Optional.empty() : Optional.of(super.loadTable(name));
  }

  @Override
  public Table createTable(
      Identifier name,
      StructType schema,
      Transform[] partitioning,
      Map<String, String> properties) {
    TableDefinition table = forDelta(name, schema, partitioning, properties);
    return super.createTable(name, table.schema(), table.transforms(), table.properties());
  }

  @Override
  public StagedTable stageCreate(
      Identifier name,
      StructType schema,
      Transform[] partitioning,
      Map<String, String> properties) {
    TableDefinition table = forDelta(name, schema, partitioning, properties);
    return super.stageCreate(name, table.schema(), table.transforms(), table.properties());
  }

  @Override
  public StagedTable stageReplace(
      Identifier name,
      StructType schema,
      Transform[] partitioning,
      Map<String, String> properties) {
    TableDefinition table = forDelta(name, schema, partitioning, properties);
    return super.stageReplace(name, table.schema(), table.transforms(), table.properties());
  }

  @Override
  public StagedTable stageCreateOrReplace(
      Identifier name,
      StructType schema,
      Transform[] partitioning,
      Map<String, String> properties) {
    TableDefinition table = forDelta(name, schema, partitioning, properties);
    return super.stageCreateOrReplace(name, table.schema(), table.transforms(), table.properties());
  }

  private TableDefinition forDelta(
      Identifier name,
      StructType schema,
      Transform[] partitioning,
      Map<String, String> properties) {
    TableDefinition given = new TableDefinition(schema, List.of(partitioning), properties);
    String provider =
        properties.getOrDefault(
            PROP_PROVIDER, spark().sessionState().conf().defaultDataSourceName());
    return DeltaSourceUtils.isDeltaDataSourceName(provider) ? given.forDelta(name.name()) : given;
  }

  @Override
  public Table alterTable(Identifier name, Seq<TableChange> changes) {
    return loadTable(name) instanceof LayoutTable table
        ? super.alterTable(name, Scala.seq(AlterChecks.checked(table, Scala.list(changes))))
        : super.alterTable(name, changes);
  }
}
