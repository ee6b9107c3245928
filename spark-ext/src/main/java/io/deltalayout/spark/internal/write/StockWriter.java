package io.deltalayout.spark.internal.write;

import static io.deltalayout.storage.WriteMethod.DELTA_WRITER;

import io.deltalayout.LayoutException;
import io.deltalayout.parquet.WrittenFile;
import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.DeltaShim;
import io.deltalayout.spark.internal.delta.LayoutTransaction;
import io.deltalayout.spark.internal.delta.Snapshots;
import io.deltalayout.table.ColumnKind;
import io.deltalayout.table.PartitionScheme;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.delta.DeltaOptions;
import org.apache.spark.sql.delta.actions.AddFile;
import org.apache.spark.sql.delta.actions.FileAction;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.collection.immutable.Seq;

/**
 * Has Delta's own writer make the files that {@link TableWriter} does not.
 *
 * <p>That writer reads TIMESTAMP partition values back from folder names in local time, which makes
 * one hour of the two that a clock repeats in autumn. So a new file gets the values of the files
 * that it came from wherever those are known, and otherwise such a value is refused.
 */
public final class StockWriter {
  private final SparkSession spark;
  private final LayoutTransaction txn;
  private final PartitionScheme partitioning;
  private final ZoneId zone;
  private final String refusal;

  /** {@code refusal} starts the message for rows that cannot be written right. */
  public StockWriter(SparkSession spark, LayoutTransaction txn, String refusal) {
    this.spark = spark;
    this.txn = txn;
    this.partitioning = txn.table().partitioning();
    this.zone = Snapshots.sessionZone(spark);
    this.refusal = refusal;
  }

  /**
   * Writes the rows of another table's files, as an insert would: with constraints enforced, and
   * generated and identity columns filled in.
   *
   * @param valuesOf gives a file's partition in this table, as the log is to spell it
   */
  public <F> List<WrittenFile> insert(
      List<F> files,
      Function<F, List<@Nullable String>> valuesOf,
      Function<List<F>, Dataset<Row>> rowsOf) {
    Function<F, List<Boolean>> isLaterHour =
        file -> times(valuesOf.apply(file)).map(StockWriter::isInLaterHour).toList();
    List<WrittenFile> written = new ArrayList<>();
    for (List<F> batch : files.stream().collect(Collectors.groupingBy(isLaterHour)).values()) {
      Map<List<@Nullable String>, List<@Nullable String>> byLocalTime = new HashMap<>();
      batch.stream().map(valuesOf).forEach(its -> byLocalTime.put(inLocalTime(its, zone), its));
      written.addAll(
          described(txn.writeFiles(rowsOf.apply(batch)), its -> known(its, byLocalTime)));
    }
    return written;
  }

  private static boolean isInLaterHour(ZonedDateTime time) {
    return !time.equals(time.withEarlierOffsetAtOverlap());
  }

  private <V> V known(List<@Nullable String> written, Map<List<@Nullable String>, V> byLocalTime) {
    V values = byLocalTime.get(inLocalTime(written, DeltaShim.zoneOfFolders(zone)));
    if (values == null) {
      throw LayoutException.of(
          "%sDelta wrote rows to partition %s, which is none of the source's. Use INSERT instead.",
          refusal, written);
    }
    return values;
  }

  /**
   * Writes rows that the table has, each task's as they come, and with timestamps as our own
   * encoder stores them.
   *
   * @param partition as the log spells it, if all the rows are of one
   * @param defaults Parquet settings that apply unless the user has set them
   */
  public List<WrittenFile> rearrange(
      Dataset<Row> rows,
      Optional<List<@Nullable String>> partition,
      Map<String, String> options,
      Map<String, String> defaults) {
    if (partition.isEmpty()) {
      refuseShiftedTimes();
    }
    SparkSession session = spark.newSession();
    SQLConf conf = session.sessionState().conf();
    BiConsumer<String, String> unlessSet =
        (key, value) ->
            conf.setConfString(key, spark.sparkContext().hadoopConfiguration().get(key, value));
    unlessSet.accept(SQLConf.PARQUET_OUTPUT_TIMESTAMP_TYPE().key(), "TIMESTAMP_MICROS");
    defaults.forEach(unlessSet);
    Scala.javaMap(spark.conf().getAll()).forEach(conf::setConfString);
    Option<DeltaOptions> given = Option.apply(new DeltaOptions(Scala.map(options), conf));
    Supplier<Seq<FileAction>> write =
        () ->
            txn.writeAsGiven(
                Plans.dataFrame(session, Plans.analyzed(rows)), given, true, Scala.emptySeq());
    Seq<FileAction> files = session.withActive(Scala.thunk(write));
    return described(files, values -> partition.orElseGet(() -> unlessRepeated(values)));
  }

  private List<WrittenFile> described(
      Seq<FileAction> files, UnaryOperator<List<@Nullable String>> rightValues) {
    List<WrittenFile> written = new ArrayList<>();
    for (AddFile file : Scala.stream(files).map(AddFile.class::cast).toList()) {
      var values = rightValues.apply(partitioning.inOrder(Scala.javaMap(file.partitionValues())));
      Map<String, String> tags = Scala.javaMap(file.tagsOrEmpty());
      long time = file.modificationTime();
      written.add(
          new WrittenFile(
              file.path(), values, file.size(), time, file.stats(), tags, DELTA_WRITER));
    }
    return written;
  }

  private void refuseShiftedTimes() {
    ZoneId folders = DeltaShim.zoneOfFolders(zone);
    if (!folders.getRules().equals(zone.getRules())
        && partitioning.columns().stream()
            .anyMatch(column -> column.type() == ColumnKind.TIMESTAMP)) {
      throw LayoutException.of(
          "%sthis Delta would shift TIMESTAMP partition values from the session's zone, %s, to the JVM's, %s. Make the two agree, on the executors too.",
          refusal, zone, folders);
    }
  }

  private List<@Nullable String> unlessRepeated(List<@Nullable String> values) {
    if (times(values).anyMatch(time -> isInLaterHour(time.withLaterOffsetAtOverlap()))) {
      throw LayoutException.of(
          "%sa partition has a time in the hour that %s repeats, which Delta would merge with the other. Set spark.sql.session.timeZone to UTC.",
          refusal, zone);
    }
    return values;
  }

  private List<@Nullable String> inLocalTime(List<@Nullable String> logValues, ZoneId local) {
    List<@Nullable String> values =
        new ArrayList<>(partitioning.partitionOf(logValues, zone).values());
    for (int i = 0; i < values.size(); i++) {
      Optional<LocalDateTime> time = time(values, i, local).map(ZonedDateTime::toLocalDateTime);
      values.set(i, time.map(Object::toString).orElse(values.get(i)));
    }
    return values;
  }

  /** One for each column, with the epoch for any value that is no TIMESTAMP. */
  private Stream<ZonedDateTime> times(List<@Nullable String> logValues) {
    List<@Nullable String> values = partitioning.partitionOf(logValues, zone).values();
    return IntStream.range(0, values.size())
        .mapToObj(i -> time(values, i, zone).orElse(Instant.EPOCH.atZone(zone)));
  }

  private Optional<ZonedDateTime> time(List<@Nullable String> values, int column, ZoneId local) {
    return Optional.ofNullable(values.get(column))
        .filter(value -> partitioning.columns().get(column).type() == ColumnKind.TIMESTAMP)
        .map(value -> Instant.parse(value).atZone(local));
  }
}
