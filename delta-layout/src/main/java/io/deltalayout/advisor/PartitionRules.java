package io.deltalayout.advisor;

import io.deltalayout.advisor.AdviceRule.Problem;
import io.deltalayout.advisor.AdviceRule.Remedy;
import io.deltalayout.advisor.survey.PartitionSize;
import io.deltalayout.advisor.survey.Survey;
import io.deltalayout.advisor.whatif.Estimate;
import io.deltalayout.advisor.whatif.Layout;
import io.deltalayout.table.ByteSize;
import io.deltalayout.table.ColumnKind;
import io.deltalayout.table.PartitionScheme;
import io.deltalayout.table.TableColumn;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The rules that judge a table's partitioning. */
final class PartitionRules {
  static final String SMALL_TABLE = "small-table-partitioned";

  private static final Pattern ID_NAME =
      Pattern.compile("(?i:(.*[_ -])?(id|uuid|guid|key))|.*[a-z](Id|ID)");
  private static final Pattern DAY_OR_HOUR =
      Pattern.compile("(19|20)\\d\\d([-/]?\\d\\d){1,2}([-/T ]?\\d\\d)?");
  private static final Pattern WHOLE_HOUR = Pattern.compile(".*:(00|30|45):00Z?");

  /** How many times more values it takes to tell an id by its values alone. */
  private static final int UNNAMED = 10;

  private static final int FEWEST_PARTITIONS = 10;
  private static final double FEW = 0.05;

  private PartitionRules() {}

  /** Below 1 TB, file skipping does all that partitions would, without their small files. */
  static Optional<Problem> smallTablePartitioned(Assessment facts) {
    long bytes = facts.survey().bytes();
    long least = facts.limit(Threshold.MIN_TABLE_SIZE);
    if (facts.survey().partitionCount() == 0 || bytes >= least) {
      return Optional.empty();
    }
    long inAYear = facts.growth().map(growth -> growth.bytesInAYear(bytes)).orElse(bytes);
    String message =
        "The table holds %s in %s. Under %s, clustering skips as well as partitions do, with fewer and larger files."
            .formatted(
                ByteSize.format(bytes),
                Words.count(facts.survey().partitionCount(), "partition"),
                ByteSize.format(least));
    if (inAYear >= least) {
      message += " It grows to %s within a year, though.".formatted(ByteSize.format(inAYear));
    }
    return Optional.of(
        new Problem(
            inAYear >= least ? Severity.INFO : Severity.WARNING,
            message,
            Map.of("totalBytes", bytes, "minTableBytes", least, "bytesInAYear", inAYear),
            Remedy.REPARTITION));
  }

  /** Goes by the median, since one huge partition would hide small ones in a mean. */
  static Optional<Problem> smallPartitions(Assessment facts) {
    List<PartitionSize> settled = facts.survey().settledPartitions();
    long least = facts.limit(Threshold.MIN_PARTITION_SIZE);
    long median = Survey.median(settled.stream().mapToLong(PartitionSize::bytes));
    if (settled.isEmpty() || median >= least) {
      return Optional.empty();
    }
    long small = settled.stream().filter(partition -> partition.bytes() < least).count();
    return Problem.warning(
        "%s of %s are under %s, leaving aside what is still filling. The median is %s."
            .formatted(
                Words.number(small),
                Words.count(settled.size(), "partition"),
                ByteSize.format(least),
                ByteSize.format(median)),
        Map.of(
            "smallPartitions", small,
            "settledPartitions", settled.size(),
            "medianPartitionBytes", median,
            "minPartitionBytes", least),
        Remedy.REPARTITION);
  }

  /** Every partition costs each query some planning, and each write a file. */
  static Optional<Problem> tooManyPartitions(Assessment facts) {
    long count = facts.survey().partitionCount();
    long inAYear = facts.growth().map(growth -> growth.partitionsInAYear(count)).orElse(count);
    boolean critical = count > facts.limit(Threshold.MAX_PARTITIONS);
    long most = facts.limit(critical ? Threshold.MAX_PARTITIONS : Threshold.WARN_PARTITIONS);
    if (inAYear <= most) {
      return Optional.empty();
    }
    String growing = inAYear > count ? ", and %s in a year".formatted(Words.number(inAYear)) : "";
    return Optional.of(
        new Problem(
            critical ? Severity.CRITICAL : Severity.WARNING,
            "The table has %s%s. Over %s, planning and writes slow down."
                .formatted(Words.count(count, "partition"), growing, Words.number(most)),
            Map.of("partitions", count, "partitionsInAYear", inAYear, "limit", most),
            Remedy.REPARTITION));
  }

  /** A raw timestamp or an id makes a new partition for almost every write. */
  static Optional<Problem> highCardinalityPartitioning(Assessment facts) {
    return facts.partitioning().ordinaryColumns().stream()
        .flatMap(column -> highCardinality(facts, column).stream())
        .findFirst();
  }

  private static Optional<Problem> highCardinality(Assessment facts, TableColumn column) {
    int index = facts.partitioning().columns().indexOf(column);
    Set<String> values =
        facts.survey().partitions().stream()
            .map(size -> size.partition().values().get(index))
            .filter(Objects::nonNull)
            .collect(Collectors.toSet());
    boolean rawTime = isRawTimestamp(column, values);
    if (!rawTime && !isId(column, values, facts.limit(Threshold.ID_VALUES))) {
      return Optional.empty();
    }
    return Problem.warning(
        "Partition column %s is %s, with %s so far, and each new one makes a partition."
            .formatted(
                column.name(),
                rawTime ? "a raw timestamp" : "an id or as varied as one",
                Words.count(values.size(), "value")),
        Map.of("distinctValues", values.size()),
        Remedy.REPARTITION);
  }

  /** A timestamp that its writer cut to the hour, in any zone, is not raw. */
  private static boolean isRawTimestamp(TableColumn column, Set<String> values) {
    return column.type().isTime()
        && column.type() != ColumnKind.DATE
        && !values.stream().allMatch(WHOLE_HOUR.asMatchPredicate());
  }

  private static boolean isId(TableColumn column, Set<String> values, long least) {
    boolean named = ID_NAME.matcher(column.name()).matches();
    return values.size() >= (named ? least : least * UNNAMED)
        && !column.type().isTime()
        && !values.stream().allMatch(DAY_OR_HOUR.asMatchPredicate());
  }

  /** Where a few partitions hold most bytes, pruning saves little on the queries that cost most. */
  static Optional<Problem> skewedPartitions(Assessment facts) {
    Survey survey = facts.survey();
    if (survey.partitionCount() < FEWEST_PARTITIONS) {
      return Optional.empty();
    }
    List<PartitionSize> largest =
        survey.partitions().stream()
            .sorted(Comparator.comparingLong(PartitionSize::bytes).reversed())
            .limit((long) Math.ceil(survey.partitionCount() * FEW))
            .toList();
    double share = largest.stream().mapToDouble(PartitionSize::bytes).sum() / survey.bytes();
    if (!(share > facts.share(Threshold.SKEW_SHARE))) {
      return Optional.empty();
    }
    return Problem.warning(
        "%s of the bytes are in %s of %s. The largest, %s, holds %s."
            .formatted(
                Words.percent(share),
                Words.number(largest.size()),
                Words.count(survey.partitionCount(), "partition"),
                facts.partitioning().idOf(largest.get(0).partition()).orElseThrow(),
                ByteSize.format(largest.get(0).bytes())),
        Map.of(
            "largestPartitions", largest.size(),
            "shareOfBytes", share,
            "largestPartitionBytes", largest.get(0).bytes()),
        Remedy.REPARTITION);
  }

  /** An ingestion-time table whose unit is too fine for the rows that arrive. */
  static Optional<Problem> fewRowsPerPartition(Assessment facts) {
    if (!facts.partitioning().isByIngestion()) {
      return Optional.empty();
    }
    List<PartitionSize> counted =
        facts.survey().settledPartitions().stream().filter(PartitionSize::hasRows).toList();
    long median = Survey.median(counted.stream().mapToLong(PartitionSize::countedRows));
    long least = facts.limit(Threshold.MIN_PARTITION_ROWS);
    if (counted.isEmpty() || median >= least) {
      return Optional.empty();
    }
    return Problem.warning(
        "The median partition has %s. Under %s, a coarser unit or none serves better."
            .formatted(Words.count(median, "row"), Words.number(least)),
        Map.of("medianPartitionRows", median, "minPartitionRows", least),
        Remedy.REPARTITION);
  }

  /** A table that is large enough to partition, whether or not that would help its queries. */
  static Optional<Problem> couldPartition(Assessment facts) {
    long bytes = facts.survey().bytes();
    if (facts.partitioning().isPartitioned()
        || facts.table().hasLiquidClustering()
        || bytes <= facts.limit(Threshold.MIN_TABLE_SIZE)) {
      return Optional.empty();
    }
    String size = "The table holds %s. ".formatted(ByteSize.format(bytes));
    String none = size + "No time unit gives partitions that are large and few enough.";
    Problem otherwise = new Problem(Severity.INFO, none, Map.of("totalBytes", bytes), Remedy.NONE);
    return Optional.of(
        facts
            .bestUnit()
            .map(it -> compare(facts, it, size + unitText(facts, it)))
            .orElse(otherwise));
  }

  private static String unitText(Assessment facts, PartitionScheme best) {
    PartitionScheme finest = facts.unitsLargeEnough().findFirst().orElseThrow();
    String text =
        "The finest unit that keeps partitions over %s is %s"
            .formatted(
                ByteSize.format(facts.limit(Threshold.MIN_PARTITION_SIZE)),
                Layout.describe(finest));
    if (!finest.equals(best)) {
      text += ", but it makes too many; the next that does not is " + Layout.describe(best);
    }
    Estimate estimate = facts.clustered(best);
    return text
        + ": %s of about %s. "
            .formatted(
                Words.count(estimate.partitions(), "partition"),
                ByteSize.format(estimate.medianPartitionBytes()));
  }

  private static Problem compare(Assessment facts, PartitionScheme unit, String opening) {
    Estimate now = facts.whatIf().asItIs();
    Estimate then = facts.clustered(unit);
    boolean pays = !unit.isByIngestion() && facts.pays(now, then);
    String costs =
        "a query reads %s now and would read %s."
            .formatted(ByteSize.format(now.bytesPerQuery()), ByteSize.format(then.bytesPerQuery()));
    String verdict =
        unit.isByIngestion()
            ? "No top-level time column has statistics, so that would help only queries that name _PARTITIONTIME."
            : (pays ? "Clustering does not do as well: " : "Clustering already does as well: ")
                + costs;
    return new Problem(
        pays ? Severity.WARNING : Severity.INFO,
        opening + verdict,
        Map.of(
            "totalBytes", facts.survey().bytes(),
            "partitions", then.partitions(),
            "medianPartitionBytes", then.medianPartitionBytes(),
            "bytesPerQueryNow", now.bytesPerQuery(),
            "bytesPerQueryPartitioned", then.bytesPerQuery()),
        pays ? Remedy.REPARTITION : Remedy.NONE);
  }
}
