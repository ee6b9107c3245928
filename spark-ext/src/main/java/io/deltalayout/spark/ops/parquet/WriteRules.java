package io.deltalayout.spark.ops.parquet;

import io.deltalayout.parquet.StatsFormat;
import io.deltalayout.parquet.TableFormat;
import io.deltalayout.spark.delta.Scala;
import io.deltalayout.spark.shim.DeltaShim;
import io.deltalayout.table.Column;
import io.deltalayout.table.Schema;
import io.deltalayout.table.TableInfo;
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
  private final TableInfo table;
  private final FileSettings settings;

  public WriteRules(SparkSession spark, Snapshot snapshot, TableInfo table) {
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

  public static boolean hasOnlyHarmlessFeatures(TableInfo table, Set<String> handledFeatures) {
    return table.features().stream()
        .allMatch(
            feature -> HARMLESS_FEATURES.contains(feature) || handledFeatures.contains(feature));
  }

  /** The columns that read as some value, and not as NULL, from a file that lacks them. */
  public List<Column> columnsFilledByReaders() {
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

  public TableFormat format() {
    boolean collects =
        Boolean.parseBoolean(spark.conf().get(DeltaSQLConf.DELTA_COLLECT_STATS().key()));
    StatsFormat stats =
        new StatsFormat(
            collects ? columnsWithStats(snapshot, table) : List.of(),
            Math.max(0, DeltaShim.statsPrefixLength(spark, snapshot)),
            table.features().contains("deletionVectors"));
    return new TableFormat(table.schema(), stats, codec(spark));
  }

  public static List<Column> columnsWithStats(Snapshot snapshot, TableInfo table) {
    Set<List<String>> paths =
        Schema.parse(snapshot.statCollectionLogicalSchema().json(), false).columns().stream()
            .map(Column::path)
            .collect(Collectors.toSet());
    return table.dataColumns().stream().filter(column -> paths.contains(column.path())).toList();
  }
}
