package io.deltalayout.spark.internal.copy;

import io.deltalayout.parquet.Declined;
import io.deltalayout.plan.copy.CopyPlan;
import io.deltalayout.plan.copy.CopyPlan.PlannedFile;
import io.deltalayout.spark.internal.catalyst.Padding;
import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.DeltaShim;
import io.deltalayout.spark.internal.delta.LayoutTransaction;
import io.deltalayout.spark.internal.delta.LiveFile;
import io.deltalayout.spark.internal.delta.LiveFiles;
import io.deltalayout.spark.internal.delta.PartitionFilters;
import io.deltalayout.spark.internal.delta.Snapshots;
import io.deltalayout.spark.internal.delta.TableRef;
import io.deltalayout.spark.internal.sql.StatementPlan;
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
record AutomaticCopy(SparkSession spark, InsertCommand insert, DeltaOptions options) {
  /** Table properties that ask for files other than those that the source's writer made. */
  private static final Pattern FILE_PROPERTY =
      Pattern.compile("(delta\\.dataSkipping|delta\\.parquet\\.|parquet\\.).*");

  /** Those that {@link FileCompatibility} sees to, or that concern only the log. */
  private static final Set<String> HANDLED_FEATURES =
      Set.of("clustering", "icebergCompatV1", "icebergCompatV2", "materializePartitionColumns");

  AutomaticCopy(SparkSession spark, InsertCommand insert) {
    this(spark, insert, new DeltaOptions(Scala.map(insert.options()), spark.sessionState().conf()));
  }

  /**
   * Reads both logs, and changes nothing.
   *
   * @throws Declined with the reason, if there is to be no copy
   */
  StatementPlan plan() {
    insert.requireKnownOptions();
    PartitionQuery query = PartitionQuery.of(spark, insert.query());
    TableRef target = insert.target().get();

    LayoutTransaction txn = target.startTransaction();
    InsertedColumns columns = new InsertedColumns(spark, query, txn.metadata());
    require(columns.areUnchanged(), "the insert changes columns");
    requireThatItTakesFiles(txn, query.source());
    List<LiveFile> files = LiveFiles.listToMove(spark, query.source(), query.filters());
    require(!files.isEmpty(), "the insert selects no file");
    require(
        files.stream().allMatch(isAsAnInsertWrites(query.source())),
        "a file holds deleted rows, lacks statistics, or spells its partition in local time");
    CopyJob job =
        new CopyJob(
            query.sourceName(), query.source(), target, txn, columns.newPartitionValues(files));
    requireKnownGround(job, files);
    CopyRunner runner = plan(job, files);
    return StatementPlan.doing("CopyFiles", unused -> run(runner));
  }

  private void run(CopyRunner runner) {
    if (!runner.job().isAlreadyCommitted(Option.apply(options))) {
      runner.run(
          DeltaShim.write(insert.mode(), insert.partitionBy(), options), Option.apply(options));
    }
  }

  private static void require(boolean holds, String otherwise) {
    refuse(Optional.of(otherwise).filter(unused -> !holds));
  }

  private static void refuse(Optional<String> obstacle) {
    if (obstacle.isPresent()) {
      throw new Declined(obstacle.get());
    }
  }

  private void requireThatItTakesFiles(LayoutTransaction txn, Snapshot source) {
    Metadata table = txn.metadata();

    txn.deltaLog().protocolWrite(txn.protocol());
    boolean asksForDynamic =
        options.partitionOverwriteModeInOptions() && options.isDynamicPartitionOverwriteMode();
    boolean refused =
        (insert.isOverwrite() && txn.table().isAppendOnly())
            || (options.replaceWhere().isDefined() && (!insert.isOverwrite() || asksForDynamic))
            || !(insert.partitionBy().isEmpty()
                || insert.partitionBy().equals(table.partitionColumns()));
    SQLConf conf = txn.spark().sessionState().conf();
    boolean shapesFiles =
        TransactionalWrite$.MODULE$.shouldOptimizeWrite(table, conf)
            || !fileProperties(table).equals(fileProperties(source.metadata()));
    // Delta pads such values in some comparisons and not in others.
    boolean hasPaddedPartitions =
        Stream.of(table, source.metadata())
            .anyMatch(each -> Padding.appliesTo(each.partitionSchema()));
    require(!refused, "Delta may refuse the insert");
    require(!shapesFiles, "optimized writes, or the target's properties, ask for other files");
    require(!hasPaddedPartitions, "a partition column is a CHAR");
    require(!source.deltaLog().isSameLogAs(txn.deltaLog()), "the source is the target");
  }

  /** We must know every feature and setting in play to leave an insert's files as these are. */
  private static void requireKnownGround(CopyJob job, List<LiveFile> files) {
    Set<String> unmet = new HashSet<>(job.sourceSettings.unmetByOldFiles());
    unmet.addAll(job.targetSettings.unmetByOldFiles());
    // The source has the same properties, so its files were written under them.
    unmet.removeAll(fileProperties(job.txn.metadata()).keySet());
    boolean asksForCodec = unmet.remove(FileSettings.CODEC);
    Set<String> codec = Set.of(WriteRules.codec(job.spark()));
    refuse(FileSettings.obstacle(unmet));
    refuse(WriteRules.unknownFeature(job.sourceState, HANDLED_FEATURES));
    refuse(WriteRules.unknownFeature(job.txn.table(), HANDLED_FEATURES));
    require(
        !asksForCodec
            || job.footers(LiveFile.files(files)).values().stream()
                .allMatch(footer -> footer.codecs().equals(codec)),
        "a file has another codec than the session asks for");
  }

  private static Map<String, String> fileProperties(Metadata table) {
    Map<String, String> properties = Snapshots.properties(table);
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

  private CopyRunner plan(CopyJob job, List<LiveFile> sourceFiles) {
    CopyPlan plan = job.plan(sourceFiles, false);
    for (PlannedFile file : plan.files()) {
      refuse(file.obstacle());
      require(
          file.rows() > 0
              && !file.partitionValues().contains(ExternalCatalogUtils.DEFAULT_PARTITION_NAME()),
          "Delta would drop a file, or change its partition");
    }
    List<LiveFile> replaced =
        insert.isOverwrite()
            ? TargetPartitions.read(job, replacedPartitions(job, plan.files()))
            : List.of();
    refuse(new ConstraintCheck(job).violation(plan.files()));
    return new CopyRunner(job, plan, replaced, false);
  }

  /** The partitions that an overwrite empties. */
  private Expression replacedPartitions(CopyJob job, List<PlannedFile> files) {
    if (options.replaceWhere().isEmpty()) {
      return options.isDynamicPartitionOverwriteMode()
          ? TargetPartitions.receiving(job, files)
          : Literal.TrueLiteral();
    }
    Snapshot target = job.txn.snapshot();
    Expression parsed = Plans.parseExpression(job.spark(), options.replaceWhere().get());
    Expression where = PartitionFilters.resolve(job.target, target, parsed);
    require(
        PartitionQuery.isPerPartition(where, target)
            && TargetPartitions.outside(job, files, where).isEmpty(),
        "replaceWhere does not select just whole partitions that cover the rows");
    return where;
  }
}
