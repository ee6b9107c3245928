package io.deltalayout.spark.internal.dml;

import io.deltalayout.spark.internal.catalyst.Exprs;
import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.spark.internal.catalyst.Rdds;
import io.deltalayout.spark.internal.catalyst.Scala;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.PartitionPruningRDD;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.MonotonicallyIncreasingID;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.FullOuter$;
import org.apache.spark.sql.catalyst.plans.Inner$;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.LeftOuter$;
import org.apache.spark.sql.catalyst.plans.LeftSemi$;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.JoinHint;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.execution.LogicalRDD;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.functions;
import scala.Function1;

/**
 * MERGE's outer join of source and target, done without moving the target. Only the columns of the
 * ON condition are joined; the source rows that matched then travel to their files.
 */
final class MergeJoin {
  private static final String POSITION = "_layout_position_";
  private static final double SMALL_SOURCE_SHARE = 0.1;

  private final SparkSession spark;
  private final Join join;
  private final TouchedFiles files;
  private final List<Attribute> columns = new ArrayList<>();
  private final NamedExpression position = Exprs.alias(new MonotonicallyIncreasingID(), POSITION);

  /** The rows of a MERGE, before its clauses. */
  record Joined(LogicalPlan targetRows, Optional<LogicalPlan> unmatchedSourceRows) {}

  private MergeJoin(SparkSession spark, Join join, TouchedFiles files) {
    this.spark = spark;
    this.join = join;
    this.files = files;
    columns.add(position.toAttribute().withNullability(true));
    columns.addAll(Scala.list(join.output()));
  }

  /** Of the source's columns, those that no clause has {@code used} come out as NULL. */
  static Joined run(SparkSession spark, Join join, Set<ExprId> used, TouchedFiles files) {
    MergeJoin merge = new MergeJoin(spark, join, files);
    RDD<InternalRow> sourceByFile = merge.gather(merge.matches(used));
    return new Joined(merge.targetRows(sourceByFile), merge.unmatchedSourceRows(sourceByFile));
  }

  /** Task {@code i} yields file {@code i} with the source rows that match it. */
  private LogicalPlan targetRows(RDD<InternalRow> sourceByFile) {
    int width = 1 + join.left().output().size();
    JavaRDD<InternalRow> rows =
        Rdds.java(FileByFile.of(Rdds.of(spark, join.right()), files))
            .zipPartitions(
                tasks(sourceByFile, 0, files.count()),
                (file, matches) -> new JoinedFile(file, matches, width));
    return Rdds.plan(spark, columns, rows.rdd());
  }

  /** The source rows that match nothing, if the join keeps them. */
  private Optional<LogicalPlan> unmatchedSourceRows(RDD<InternalRow> sourceByFile) {
    if (!keepsUnmatchedSource()) {
      return Optional.empty();
    }
    InternalRow noTarget = new GenericInternalRow(join.right().output().size());
    JavaRDD<InternalRow> rows =
        tasks(sourceByFile, files.count(), Integer.MAX_VALUE)
            .map(source -> new JoinedRow(source, noTarget));
    return Optional.of(Rdds.plan(spark, columns, rows.rdd()));
  }

  private boolean keepsUnmatchedSource() {
    return join.joinType() == FullOuter$.MODULE$;
  }

  /** The source's rows, each after the position of a target row that it matches, or NULL. */
  private LogicalPlan matches(Set<ExprId> used) {
    LogicalPlan keys = targetKeys();
    LogicalPlan matches =
        keepsUnmatchedSource()
            ? on(join.left(), narrowed(keys), LeftOuter$.MODULE$)
            : on(join.left(), keys, Inner$.MODULE$);
    List<NamedExpression> kept = new ArrayList<>(List.of(columns.get(0)));
    for (Attribute column : Plans.output(join.left())) {
      kept.add(
          used.contains(column.exprId())
              ? column
              : Exprs.alias(new Literal(null, column.dataType()), column.name()));
    }
    return new Project(Scala.seq(kept), matches);
  }

  /**
   * Spark cannot broadcast the kept side of an outer join. A semi-join can, and spares a small
   * source the shuffle of every key, at the price of reading that source once more.
   */
  private LogicalPlan narrowed(LogicalPlan keys) {
    LogicalPlan source = DmlPlan.uncounted(join.left());
    boolean pays =
        files.bytes() > spark.sessionState().conf().autoBroadcastJoinThreshold()
            && bytesToRead(source) < files.bytes() * SMALL_SOURCE_SHARE;
    return pays ? on(keys, source, LeftSemi$.MODULE$) : keys;
  }

  /** Rows that Delta has materialized count for nothing. */
  private double bytesToRead(LogicalPlan source) {
    return Scala.stream(
            Plans.dataFrame(spark, source).queryExecution().optimizedPlan().collectLeaves())
        .filter(leaf -> !(leaf instanceof LogicalRDD))
        .mapToDouble(leaf -> leaf.stats().sizeInBytes().doubleValue())
        .sum();
  }

  private LogicalPlan targetKeys() {
    List<NamedExpression> keys = new ArrayList<>(List.of(position));
    Plans.output(join.right()).stream().filter(join.references()::contains).forEach(keys::add);
    QueryExecution scan =
        Plans.dataFrame(spark, new Project(Scala.seq(keys), join.right())).queryExecution();
    // With no size: Spark would guess it from compressed bytes, and broadcast millions of keys.
    return Rdds.plan(
        spark,
        Scala.list(scan.analyzed().output()),
        files.inFewerTasks(FileByFile.of(scan.toRdd(), files)));
  }

  private LogicalPlan on(LogicalPlan left, LogicalPlan right, JoinType type) {
    return new Join(left, right, type, join.condition(), JoinHint.NONE());
  }

  /** One task for each file, and after them some for the rows that match nothing. */
  private RDD<InternalRow> gather(LogicalPlan matches) {
    int spare = keepsUnmatchedSource() ? spark.sparkContext().defaultParallelism() : 0;
    int tasks = files.count() + spare;
    Column position = functions.col(POSITION);
    Column spareTask = functions.spark_partition_id().mod(Math.max(spare, 1)).plus(files.count());
    Column task = functions.coalesce(RowPositions.fileOf(position), spareTask);
    RDD<InternalRow> rows =
        RowPositions.gather(Plans.dataFrame(spark, matches), tasks, task, position)
            .queryExecution()
            .toRdd();
    if (rows.getNumPartitions() == tasks) {
      return rows;
    }
    // Spark drops a shuffle that it finds to have no rows.
    if (!rows.isEmpty()) {
      throw new IllegalStateException("Spark did not keep one task for each file.");
    }
    return spark.sparkContext().parallelize(Scala.emptySeq(), tasks, Rdds.ROWS);
  }

  private static JavaRDD<InternalRow> tasks(RDD<InternalRow> sourceByFile, int from, int until) {
    return Rdds.java(
        PartitionPruningRDD.create(
            sourceByFile,
            (Function1<Object, Object> & Serializable)
                task -> (Integer) task >= from && (Integer) task < until));
  }
}
