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
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.sources.DeltaSQLConf;
import org.apache.spark.sql.execution.datasources.parquet.ParquetOptions;
import org.apache.spark.sql.internal.SQLConf;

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

  /** Parquet settings that only its own writer honours. */
  private static final String WRITER_SETTINGS =
      "^parquet\\.(crypto\\.factory|encryption|bloom\\.filter\\.(enabled|expected))";

  private final SparkSession spark;
  private final Snapshot snapshot;
  private final TableInfo table;
  private final Configuration hadoop;

  public WriteRules(SparkSession spark, Snapshot snapshot, TableInfo table) {
    this.spark = spark;
    this.snapshot = snapshot;
    this.table = table;
    this.hadoop = snapshot.deltaLog().newDeltaHadoopConf();
    table.properties().forEach(hadoop::set);
  }

  public Configuration hadoop() {
    return hadoop;
  }

  /**
   * Whether files of ours will do.
   *
   * @param handledFeatures those that the caller sees to
   */
  public boolean allowOurEncoder(Set<String> handledFeatures) {
    SQLConf settings = spark.sessionState().conf();
    String timestampType = SQLConf.PARQUET_OUTPUT_TIMESTAMP_TYPE().key();
    return table.features().stream()
            .allMatch(
                feature -> HARMLESS_FEATURES.contains(feature) || handledFeatures.contains(feature))
        && hadoop.getValByRegex(WRITER_SETTINGS).isEmpty()
        && (!settings.contains(timestampType)
            || settings.getConfString(timestampType).equalsIgnoreCase("TIMESTAMP_MICROS"))
        && Stream.of(SQLConf.PARQUET_REBASE_MODE_IN_READ(), SQLConf.PARQUET_REBASE_MODE_IN_WRITE())
            .noneMatch(mode -> settings.getConfString(mode.key()).equalsIgnoreCase("LEGACY"));
  }

  public TableFormat format() {
    boolean collects =
        Boolean.parseBoolean(spark.conf().get(DeltaSQLConf.DELTA_COLLECT_STATS().key()));
    StatsFormat stats =
        new StatsFormat(
            collects ? columnsWithStats(snapshot, table) : List.of(),
            Math.max(0, DeltaShim.statsPrefixLength(spark, snapshot)),
            table.features().contains("deletionVectors"));
    String codec =
        new ParquetOptions(Scala.map(Map.<String, String>of()), spark.sessionState().conf())
            .compressionCodecClassName();
    return new TableFormat(table.schema(), stats, codec);
  }

  public static List<Column> columnsWithStats(Snapshot snapshot, TableInfo table) {
    Set<List<String>> paths =
        Schema.parse(snapshot.statCollectionLogicalSchema().json(), false).columns().stream()
            .map(Column::path)
            .collect(Collectors.toSet());
    return table.dataColumns().stream().filter(column -> paths.contains(column.path())).toList();
  }
}
