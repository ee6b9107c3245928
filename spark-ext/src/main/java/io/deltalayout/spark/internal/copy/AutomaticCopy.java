package io.deltalayout.spark.internal.copy;

import io.deltalayout.spark.internal.catalyst.Padding;
import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.copy.CopyPlan.PlannedFile;
import io.deltalayout.spark.internal.delta.ListingLimit;
import io.deltalayout.spark.internal.delta.LiveFile;
import io.deltalayout.spark.internal.delta.LiveFiles;
import io.deltalayout.spark.internal.delta.PartitionFilters;
import io.deltalayout.spark.internal.write.FileSettings;
import io.deltalayout.spark.internal.write.WriteRules;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogUtils;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.delta.DeltaOptions;
import org.apache.spark.sql.delta.OptimisticTransaction;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.actions.Metadata;
import org.apache.spark.sql.delta.files.TransactionalWrite$;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.TimestampType;
import scala.Option;

/**
 * An insert that runs as a file copy. There is one only if every file can move unchanged and the
 * insert would succeed: rewriting, and every error, are left to Delta.
 */
public final class AutomaticCopy {
  /** Table properties that ask for files other than those that the source's writer made. */
  private static final Pattern FILE_PROPERTY =
      Pattern.compile("(delta\\.dataSkipping|delta\\.parquet\\.|parquet\\.).*");

  /** Those that {@link FilePlanner} sees to, or that concern only the log. */
  private static final Set<String> HANDLED_FEATURES =
      Set.of(
          "catalogManaged",
          "clustering",
          "icebergCompatV1",
          "icebergCompatV2",
          "materializePartitionColumns",
          "rowTracking");

  private final Insert insert;
  private final CopyJob job;
  private final CopyPlan plan;

  private AutomaticCopy(Insert insert, CopyJob job, CopyPlan plan) {
    this.insert = insert;
    this.job = job;
    this.plan = plan;
  }

  /** Reads both logs, and changes nothing. */
  public static Optional<AutomaticCopy> of(Insert insert, PartitionQuery query) {
    try {
      return plan(insert, query);
    } catch (ListingLimit.Exceeded deltaHoldsLessOfEachFile) {
      return Optional.empty();
    }
  }

  private static Optional<AutomaticCopy> plan(Insert insert, PartitionQuery query) {
    SparkSession spark = insert.target().spark();
    OptimisticTransaction txn = insert.target().startTransaction();
    InsertedColumns columns = new InsertedColumns(spark, query, txn.metadata());
    if (!takesFiles(insert, txn, query.source()) || !columns.areUnchanged()) {
      return Optional.empty();
    }
    List<LiveFile> sourceFiles = LiveFiles.listToMove(spark, query.source(), query.filters());
    if (sourceFiles.isEmpty()
        || !sourceFiles.stream().allMatch(isAsAnInsertWrites(query.source()))) {
      return Optional.empty();
    }
    return columns
        .newPartitionValues(sourceFiles)
        .map(
            values -> new CopyJob(query.sourceName(), query.source(), insert.target(), txn, values))
        .filter(job -> isKnownGround(job, sourceFiles))
        .flatMap(job -> plan(insert, job, sourceFiles).map(p -> new AutomaticCopy(insert, job, p)));
  }

  public void run() {
    IdempotentWrite once = new IdempotentWrite(job, Option.apply(insert.options()));
    if (!once.isAlreadyCommitted()) {
      new CopyRunner(job, plan)
          .run(CopyOperation.Statement.like(insert.operation()), once.actions());
    }
  }

  private static boolean takesFiles(Insert insert, OptimisticTransaction txn, Snapshot source) {
    Metadata table = txn.metadata();
    DeltaOptions options = insert.options();
    txn.deltaLog().protocolWrite(txn.protocol());
    boolean asksForDynamic =
        options.partitionOverwriteModeInOptions() && options.isDynamicPartitionOverwriteMode();
    boolean refused =
        (insert.isOverwrite() && insert.target().describe(txn.snapshot()).isAppendOnly())
            || (options.replaceWhere().isDefined() && (!insert.isOverwrite() || asksForDynamic))
            || !(insert.partitionBy().isEmpty()
                || insert.partitionBy().equals(Scala.list(table.partitionColumns())));
    SQLConf conf = txn.spark().sessionState().conf();
    boolean shapesFiles =
        TransactionalWrite$.MODULE$.shouldOptimizeWrite(table, conf)
            || !fileProperties(table).equals(fileProperties(source.metadata()));
    // Delta pads such values in some comparisons and not in others.
    boolean hasPaddedPartitions =
        Stream.of(table, source.metadata())
            .anyMatch(each -> Padding.appliesTo(each.partitionSchema()));
    return !refused
        && !shapesFiles
        && !hasPaddedPartitions
        && !source.deltaLog().isSameLogAs(txn.deltaLog());
  }

  /** Whether we know every feature and setting in play to leave an insert's files as these are. */
  private static boolean isKnownGround(CopyJob job, List<LiveFile> files) {
    Set<String> unmet = new HashSet<>(job.sourceSettings().unmetByOldFiles());
    unmet.addAll(job.targetSettings().unmetByOldFiles());
    // The source has the same properties, so its files were written under them.
    unmet.removeAll(fileProperties(job.targetMetadata()).keySet());
    boolean asksForCodec = unmet.remove(FileSettings.CODEC);
    Set<String> codec = Set.of(WriteRules.codec(job.spark()));
    return unmet.isEmpty()
        && Stream.of(job.sourceInfo(), job.targetInfo())
            .allMatch(table -> WriteRules.hasOnlyHarmlessFeatures(table, HANDLED_FEATURES))
        && (!asksForCodec
            || Footer.read(job, files).values().stream()
                .allMatch(footer -> footer.codecs().equals(codec)));
  }

  private static Map<String, String> fileProperties(Metadata table) {
    Map<String, String> properties = Scala.javaMap(table.configuration());
    properties.keySet().removeIf(FILE_PROPERTY.asMatchPredicate().negate());
    return properties;
  }

  /** An insert drops deleted rows, collects statistics and puts partition timestamps in UTC. */
  private static Predicate<LiveFile> isAsAnInsertWrites(Snapshot source) {
    List<String> timestamps =
        Arrays.stream(source.metadata().physicalPartitionSchema().fields())
            .filter(column -> column.dataType() instanceof TimestampType)
            .map(StructField::name)
            .toList();
    return file ->
        file.file().deletedRows() == 0
            && file.file().statsJson().filter(stats -> stats.contains("\"nullCount\"")).isPresent()
            && timestamps.stream()
                .flatMap(name -> Scala.optional(file.action().partitionValues().get(name)).stream())
                .allMatch(value -> value.endsWith("Z"));
  }

  private static Optional<CopyPlan> plan(Insert insert, CopyJob job, List<LiveFile> sourceFiles) {
    List<PlannedFile> files = new FilePlanner(job).plan(sourceFiles, false);
    if (files.stream()
        .anyMatch(
            file ->
                file.obstacle().isPresent()
                    || file.rows() == 0
                    || file.partitionValues()
                        .containsValue(ExternalCatalogUtils.DEFAULT_PARTITION_NAME()))) {
      return Optional.empty();
    }
    Optional<List<LiveFile>> replaced =
        insert.isOverwrite()
            ? replacedPartitions(insert, job, files).map(where -> TargetPartitions.read(job, where))
            : Optional.of(List.of());
    return replaced
        .filter(unused -> new ConstraintCheck(job).violation(files).isEmpty())
        .map(removed -> new CopyPlan(files, removed, false));
  }

  /** Empty if {@code replaceWhere} cuts through partitions, or leaves out one that is written. */
  private static Optional<Expression> replacedPartitions(
      Insert insert, CopyJob job, List<PlannedFile> files) {
    if (insert.options().replaceWhere().isEmpty()) {
      return Optional.of(
          insert.options().isDynamicPartitionOverwriteMode()
              ? TargetPartitions.receiving(job, files)
              : Literal.TrueLiteral());
    }
    Snapshot target = job.txn().snapshot();
    Expression parsed = Plans.parseExpression(job.spark(), insert.options().replaceWhere().get());
    return Optional.of(PartitionFilters.resolve(job.target(), target, parsed))
        .filter(where -> PartitionQuery.isPerPartition(where, target))
        .filter(where -> TargetPartitions.outside(job, files, where).isEmpty());
  }
}
