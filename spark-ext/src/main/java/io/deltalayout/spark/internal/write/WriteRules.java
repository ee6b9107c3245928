package io.deltalayout.spark.internal.write;

import io.deltalayout.parquet.FileRecipe;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.DeltaShim;
import io.deltalayout.stats.StatsFormat;
import io.deltalayout.table.Schema;
import io.deltalayout.table.TableColumn;
import io.deltalayout.table.TableState;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.sources.DeltaSQLConf;
import org.apache.spark.sql.execution.datasources.parquet.ParquetOptions;

/** What a table and a session ask of a new data file, and whether our own encoder can give it. */
public final class WriteRules {
  /** The features that ask nothing of a rewritten file. Any other leaves it to Delta's writer. */
  private static final Set<String> HARMLESS_FEATURES =
      Set.of(
          "allowColumnDefaults",
          "appendOnly",
          "changeDataFeed",
          "checkConstraints",
          "checkpointProtection",
          "columnMapping",
          "deletionVectors",
          "domainMetadata",
          "generatedColumns",
          "identityColumns",
          "inCommitTimestamp",
          "invariants",
          "timestampNtz",
          "typeWidening",
          "typeWidening-preview",
          "v2Checkpoint",
          "vacuumProtocolCheck",
          "variantType",
          "variantType-preview");

  private final SparkSession spark;
  private final Snapshot snapshot;
  private final TableState table;
  private final FileSettings settings;

  public WriteRules(SparkSession spark, Snapshot snapshot, TableState table) {
    this.spark = spark;
    this.snapshot = snapshot;
    this.table = table;
    this.settings = new FileSettings(snapshot.deltaLog(), snapshot.metadata());
  }

  public Configuration hadoop() {
    return settings.hadoop();
  }

  /**
   * Whether files of ours will do.
   *
   * @param handledFeatures those that the caller sees to
   */
  public boolean allowOurEncoder(Set<String> handledFeatures) {
    return hasOnlyHarmlessFeatures(table, handledFeatures)
        && settings.areMetByOurEncoder()
        // The encoder keeps pages on a local disk, in the clear.
        && !spark.sparkContext().getConf().getBoolean("spark.io.encryption.enabled", false);
  }

  public static boolean hasOnlyHarmlessFeatures(TableState table, Set<String> handledFeatures) {
    return table.features().stream()
        .allMatch(
            feature -> HARMLESS_FEATURES.contains(feature) || handledFeatures.contains(feature));
  }

  /** The columns that read as some value, and not as NULL, from a file that lacks them. */
  public List<TableColumn> columnsFilledByReaders() {
    return table.dataColumns().stream()
        .filter(
            column ->
                snapshot
                    .schema()
                    .apply(column.path().get(0))
                    .getExistenceDefaultValue()
                    .isDefined())
        .toList();
  }

  public static String codec(SparkSession spark) {
    return new ParquetOptions(Scala.map(Map.<String, String>of()), spark.sessionState().conf())
        .compressionCodecClassName();
  }

  public FileRecipe format() {
    boolean collects =
        Boolean.parseBoolean(spark.conf().get(DeltaSQLConf.DELTA_COLLECT_STATS().key()));
    StatsFormat stats =
        new StatsFormat(
            collects ? columnsWithStats(snapshot, table) : List.of(),
            Math.max(0, DeltaShim.statsPrefixLength(spark, snapshot)),
            table.features().contains("deletionVectors"));
    return new FileRecipe(table.schema(), stats, codec(spark));
  }

  public static List<TableColumn> columnsWithStats(Snapshot snapshot, TableState table) {
    Set<List<String>> paths =
        Schema.parse(snapshot.statCollectionLogicalSchema().json(), false).columns().stream()
            .map(TableColumn::path)
            .collect(Collectors.toSet());
    return table.dataColumns().stream().filter(column -> paths.contains(column.path())).toList();
  }
}
