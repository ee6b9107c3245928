package io.deltalayout.spark.internal.write;

import io.deltalayout.parquet.FileRecipe;
import io.deltalayout.parquet.OldFile;
import io.deltalayout.parquet.ParquetFiles;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.DeltaShim;
import io.deltalayout.spark.internal.delta.LayoutTransaction;
import io.deltalayout.spark.internal.delta.StoredColumns;
import io.deltalayout.stats.StatsFormat;
import io.deltalayout.table.ColumnKind;
import io.deltalayout.table.Field;
import io.deltalayout.table.Schema;
import io.deltalayout.table.TableColumn;
import io.deltalayout.table.TableState;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.delta.ColumnWithDefaultExprUtils;
import org.apache.spark.sql.delta.DeltaColumnMapping;
import org.apache.spark.sql.delta.MaterializedRowCommitVersion;
import org.apache.spark.sql.delta.MaterializedRowId;
import org.apache.spark.sql.delta.NoMapping$;
import org.apache.spark.sql.delta.actions.AddFile;
import org.apache.spark.sql.delta.actions.Metadata;
import org.apache.spark.sql.delta.schema.SchemaMergingUtils;
import org.apache.spark.sql.delta.sources.DeltaSQLConf;
import org.apache.spark.sql.delta.stats.DeltaStatsColumnSpec;
import org.apache.spark.sql.delta.stats.StatisticsCollection;
import org.apache.spark.sql.delta.stats.StatisticsCollection$;
import org.apache.spark.sql.execution.datasources.parquet.ParquetOptions;
import org.apache.spark.sql.execution.datasources.parquet.ParquetReadSupport;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/** What a table and a session ask of a new data file, and whether our own encoder can give it. */
public final class WriteRules {
  /** The features that ask nothing of a rewritten file. Any other leaves it to Delta's writer. */
  private static final Pattern HARMLESS_FEATURES =
      Pattern.compile(
          "allowColumnDefaults|appendOnly|catalogManaged|changeDataFeed|checkConstraints"
              + "|checkpointProtection|columnMapping|deletionVectors|domainMetadata|generatedColumns"
              + "|identityColumns|inCommitTimestamp|invariants|rowTracking|timestampNtz|v2Checkpoint"
              + "|vacuumProtocolCheck|(typeWidening|variantShredding|variantType)(-preview)?");

  private static final String ANNOTATES_VARIANTS =
      "spark.sql.parquet.variant.annotateLogicalType.enabled";

  private final SparkSession spark;
  private final Metadata metadata;
  private final TableState table;
  private final FileSettings settings;
  private final Optional<String> rowIdColumn;
  private final Optional<String> rowVersionColumn;

  WriteRules(SparkSession spark, LayoutTransaction txn) {
    this.spark = spark;
    this.metadata = txn.metadata();
    this.table = txn.table();
    this.settings = new FileSettings(txn.deltaLog(), metadata);
    this.rowIdColumn =
        Scala.optional(MaterializedRowId.getMaterializedColumnName(txn.protocol(), metadata));
    this.rowVersionColumn =
        Scala.optional(
            MaterializedRowCommitVersion.getMaterializedColumnName(txn.protocol(), metadata));
  }

  Configuration hadoop() {
    return settings.hadoop();
  }

  /** Why no file of ours will do. */
  Optional<String> obstacle() {
    if (spark.sparkContext().conf().getBoolean("spark.io.encryption.enabled", false)) {
      return Optional.of(
          "spark.io.encryption.enabled is on, and our encoder keeps pages on a local disk");
    }
    return unknownFeature(table, Set.of())
        .or(settings::obstacleForOurEncoder)
        .or(() -> FileRecipe.obstacle(storedFields()));
  }

  /** Why only Delta's writer can take rows that a statement has computed. */
  Optional<String> obstacleFor(StructType rows) {
    if (ColumnWithDefaultExprUtils.hasIdentityColumn(metadata.schema())) {
      return Optional.of("the table has an identity column");
    }
    // To SQL, 0.0 and -0.0 would be one partition.
    return table.partitioning().columns().stream()
        .filter(column -> column.type() == ColumnKind.FLOAT || column.type() == ColumnKind.DOUBLE)
        .findFirst()
        .map(column -> "partition column %s is a floating-point number".formatted(column.name()))
        .or(() -> Shredder.obstacle(rows, metadata.schema()));
  }

  /**
   * Names a feature of the table that could ask something of a file.
   *
   * @param handled those that the caller sees to
   */
  public static Optional<String> unknownFeature(TableState table, Set<String> handled) {
    return table.features().stream()
        .filter(name -> !HARMLESS_FEATURES.matcher(name).matches() && !handled.contains(name))
        .sorted()
        .findFirst()
        .map(feature -> "%s has the feature %s".formatted(table.name(), feature));
  }

  /** A rewritten row keeps its id and commit version only if its file holds them. */
  OldFile withRowIds(OldFile file, AddFile action) {
    OldFile numbered = filled(file, rowIdColumn, action.baseRowId(), OldFile.Rule.NUMBERING);
    return filled(
        numbered, rowVersionColumn, action.defaultRowCommitVersion(), OldFile.Rule.WHERE_NULL);
  }

  private static OldFile filled(
      OldFile file, Optional<String> column, Option<Object> number, OldFile.Rule rule) {
    String text = Scala.optional(number).map(Object::toString).orElse(null);
    return column.map(name -> file.with(name, new OldFile.Fill(text, rule))).orElse(file);
  }

  /** In the order of Delta's writer, which leaves out columns of type VOID. */
  private List<Field> storedFields() {
    List<String> partitionColumns = table.partitioning().physicalNames();
    List<Field> fields = new ArrayList<>(table.schema().fields());
    fields.removeIf(
        field -> field.type().equals("void") || partitionColumns.contains(field.physicalName()));
    Stream.concat(rowIdColumn.stream(), rowVersionColumn.stream())
        .forEach(name -> fields.add(Field.of(name, "long")));
    if (DeltaShim.writesPartitionColumns(metadata)) {
      table.partitioning().columns().forEach(column -> fields.add(table.schema().fieldOf(column)));
    }
    return fields;
  }

  public static String codec(SparkSession spark) {
    return new ParquetOptions(Scala.<String, String>emptyMap(), spark.sessionState().conf())
        .compressionCodecClassName();
  }

  FileRecipe recipe(Predicate<Field> isWritten) {
    boolean collects =
        Boolean.parseBoolean(spark.conf().get(DeltaSQLConf.DELTA_COLLECT_STATS().key()));
    List<Field> fields = storedFields().stream().filter(isWritten).toList();
    Set<String> names = fields.stream().map(Field::physicalName).collect(Collectors.toSet());
    StructType stored = DeltaColumnMapping.renameColumns(metadata.schema()).asNullable();
    Map<String, String> footer = new HashMap<>();
    footer.put(ParquetFiles.SPARK_VERSION, org.apache.spark.package$.MODULE$.SPARK_VERSION_SHORT());
    // By this Spark knows a variant or a user's type when it reads the file as plain Parquet.
    footer.put(
        ParquetReadSupport.SPARK_METADATA_KEY(),
        StoredColumns.without(stored, name -> !names.contains(name)).json());
    StatsFormat stats =
        new StatsFormat(
            collects ? columnsWithStats(metadata, table) : List.of(),
            Math.max(0, DeltaShim.statsPrefixLength(spark, metadata)),
            table.supports("deletionVectors"));
    boolean annotates = spark.conf().getOption(ANNOTATES_VARIANTS).contains("true");
    return new FileRecipe(fields, table.mapsColumnsById(), annotates, stats, codec(spark), footer);
  }

  public static List<TableColumn> columnsWithStats(Metadata metadata, TableState table) {
    DeltaStatsColumnSpec spec = StatisticsCollection.configuredDeltaStatsColumnSpec(metadata);
    StructType indexed =
        StatisticsCollection$.MODULE$.getIndexedColumns(
            SchemaMergingUtils.explodeNestedFieldNames(metadata.dataSchema()),
            spec,
            metadata.dataSchema(),
            NoMapping$.MODULE$);
    Set<List<String>> paths =
        Schema.parse(indexed.json(), false).columns().stream()
            .map(TableColumn::path)
            .collect(Collectors.toSet());
    return table.dataColumns().stream().filter(column -> paths.contains(column.path())).toList();
  }
}
