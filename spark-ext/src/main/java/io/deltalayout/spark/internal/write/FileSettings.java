package io.deltalayout.spark.internal.write;

import io.deltalayout.spark.internal.delta.Snapshots;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.actions.Metadata;

/**
 * The settings that Delta's writer would see for a table, as far as they could shape a data file.
 * Files are made without that writer only if each such setting is one that we know.
 */
public record FileSettings(Configuration hadoop) {
  public static final String CODEC = "spark.sql.parquet.compression.codec";

  private static final String MAY_SHAPE_FILES =
      "(?i)^(parquet|delta\\.parquet|spark\\.sql\\.(parquet|legacy\\.parquet|files|variant)"
          + "|spark\\.databricks\\.(delta\\.(stats|write)|io\\.skipping))\\.|^delta\\.enableVariantShredding$";

  /** Each is matched against the start of {@code key=value}. */
  private static final Pattern HARMLESS =
      anyOf(
          // These steer only reading, planning or committing.
          "parquet\\.(filter|read|split|avro|memory|metadata|hadoop\\.vectored|strict|task|summary)",
          "parquet\\.(enable\\.summary|page\\.verify|compression=)",
          "spark\\.sql\\.parquet\\.(filterPushdown|pushdown|aggregatePushdown|recordLevelFilter)",
          "spark\\.sql\\.parquet\\.(enable\\w*VectorizedReader|columnarReader|mergeSchema|respectSummary)",
          "spark\\.sql\\.parquet\\.(binaryAsString|int96AsTimestamp|inferTimestampNTZ|.*committer)",
          "spark\\.sql\\.files\\.(m..Partition|openCost|ignoreInvalid)",
          "spark\\.sql\\.variant\\.(allow|push)",
          "spark\\.databricks\\.delta\\.(stats\\.(skipping|limitPushdown)|write\\.txn)",
          "spark\\.databricks\\.io\\.skipping\\.mdc",
          // These ask for what every file is anyway.
          "spark\\.sql\\.(legacy\\.)?parquet\\.\\w+RebaseModeIn\\w+=CORRECTED",
          "spark\\.sql\\.parquet\\.(writeLegacyFormat|int96TimestampConversion)=false",
          "spark\\.sql\\.parquet\\.fieldId\\.(read\\.|write\\.enabled=true)",
          "spark\\.sql\\.files\\.(maxRecordsPerFile=0$|ignore\\w+=false)",
          "spark\\.databricks\\.delta\\.stats\\.collect=true",
          "parquet\\.writer\\.version=(v1|PARQUET_1_0)",
          "delta\\.(parquet\\.format\\.version=1\\.|enableVariantShredding=false)");

  private static final Pattern HONOURED_BY_OUR_ENCODER =
      anyOf(
          Pattern.quote(CODEC),
          "parquet\\.compression\\.codec\\.",
          "spark\\.sql\\.parquet\\.outputTimestampType=TIMESTAMP_MICROS",
          "spark\\.sql\\.files\\.ignore",
          "spark\\.databricks\\.(delta\\.stats\\.collect=|io\\.skipping\\.stringPrefixLength)");

  public FileSettings(DeltaLog table, Metadata metadata) {
    this(table.newDeltaHadoopConf());
    Snapshots.properties(metadata).forEach(hadoop::set);
  }

  private static Pattern anyOf(String... starts) {
    return Pattern.compile(String.join("|", starts), Pattern.CASE_INSENSITIVE);
  }

  /** The keys that a file written earlier may not obey. */
  public Set<String> unmetByOldFiles() {
    return keysBesides(List.of(HARMLESS));
  }

  Optional<String> obstacleForOurEncoder() {
    return obstacle(keysBesides(List.of(HARMLESS, HONOURED_BY_OUR_ENCODER)));
  }

  /** Names the keys alone, since a value may be a secret. */
  public static Optional<String> obstacle(Set<String> keys) {
    return keys.isEmpty()
        ? Optional.empty()
        : Optional.of("only Delta's writer obeys " + String.join(", ", new TreeSet<>(keys)));
  }

  /** An encrypted file's keys may lie in a second file, which is found by the first one's name. */
  public boolean mayEncrypt() {
    return !hadoop.getValByRegex("^parquet\\.(crypto|encryption)\\.").isEmpty();
  }

  private Set<String> keysBesides(List<Pattern> known) {
    Map<String, String> settings = hadoop.getValByRegex(MAY_SHAPE_FILES);
    for (Pattern start : known) {
      settings.keySet().removeIf(key -> start.matcher(key + "=" + settings.get(key)).lookingAt());
    }
    return settings.keySet();
  }
}
