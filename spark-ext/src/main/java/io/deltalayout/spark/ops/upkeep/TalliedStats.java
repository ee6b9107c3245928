package io.deltalayout.spark.ops.upkeep;

import io.deltalayout.spark.delta.Plans;
import io.deltalayout.spark.delta.Scala;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BindReferences;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.CaseWhen;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.RuntimeReplaceable;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.catalyst.expressions.package$;
import org.apache.spark.sql.delta.stats.DeltaJobStatisticsTracker;
import org.apache.spark.sql.execution.datasources.WriteTaskStats;
import org.apache.spark.sql.execution.datasources.WriteTaskStatsTracker;
import org.apache.spark.util.Utils;
import org.jspecify.annotations.Nullable;
import scala.collection.immutable.Seq;

/**
 * Gathers the aggregates of Delta's statistics expression in a plain loop, and lets that expression
 * make the JSON. Delta's tracker generates code in each task and copies each string bound at each
 * row, which costs more than a task for each file can afford.
 */
final class TalliedStats extends DeltaJobStatisticsTracker {
  private static final long serialVersionUID = 1L;

  private final List<Expression> columns = new ArrayList<>();
  private final Set<Integer> bounded = new HashSet<>();
  private final transient List<Function<FileTally, @Nullable Object>> aggregates =
      new ArrayList<>();
  private final transient Expression json;

  private record FileTally(String name, long rows, List<ColumnTally.Result> columns)
      implements Serializable {}

  /** Spark may send a task's result with Kryo, which cannot serialize a record. */
  private static final class TaskTally implements WriteTaskStats {
    private static final long serialVersionUID = 1L;

    private final byte[] packed;

    TaskTally(List<FileTally> files) {
      packed = Utils.serialize(files);
    }

    List<FileTally> files() {
      return Utils.deserialize(packed, TaskTally.class.getClassLoader());
    }
  }

  private TalliedStats(DeltaJobStatisticsTracker delta) {
    // The superclass sends these to every task, and only its own tracker would read them.
    super(new Configuration(false), new Path("file:/"), delta.dataCols(), Plans.literal(0));
    json =
        delta
            .statsColExpr()
            .transformDown(
                Scala.total(
                    node ->
                        node instanceof RuntimeReplaceable standIn ? standIn.replacement() : node))
            .transformDown(Scala.total(this::asInput));
  }

  /** Delta's own tracker if it has aggregates of other kinds, as it has for variants. */
  static DeltaJobStatisticsTracker inPlaceOf(DeltaJobStatisticsTracker delta) {
    TalliedStats ours = new TalliedStats(delta);
    return ours.json.exists(node -> node instanceof AggregateExpression) ? delta : ours;
  }

  /** Turns an aggregate that we can gather into a field of the row of results. */
  private Expression asInput(Expression node) {
    if (!(node instanceof AggregateExpression aggregate)) {
      return node;
    }
    Expression function = aggregate.aggregateFunction();
    if (function instanceof Count count && count.children().head() instanceof Literal) {
      aggregates.add(FileTally::rows);
    } else if (function instanceof Min min) {
      int column = indexOf(min.child());
      bounded.add(column);
      aggregates.add(file -> file.columns().get(column).min());
    } else if (function instanceof Max max) {
      int column = indexOf(max.child());
      bounded.add(column);
      aggregates.add(file -> file.columns().get(column).max());
    } else if (function instanceof Sum sum
        && sum.child() instanceof CaseWhen oneIfNull
        && oneIfNull.children().head() instanceof IsNull isNull) {
      int column = indexOf(isNull.child());
      aggregates.add(file -> file.columns().get(column).nulls());
    } else {
      return node;
    }
    return new BoundReference(aggregates.size() - 1, aggregate.dataType(), true);
  }

  private int indexOf(Expression column) {
    Expression bound =
        BindReferences.bindReference(column, package$.MODULE$.AttributeSeq(dataCols()), false);
    if (!columns.contains(bound)) {
      columns.add(bound);
    }
    return columns.indexOf(bound);
  }

  @Override
  public void processStats(Seq<WriteTaskStats> tasks, long commitTime) {
    Map<String, String> stats = new HashMap<>();
    for (WriteTaskStats task : Scala.<WriteTaskStats>list(tasks)) {
      for (FileTally file : ((TaskTally) task).files()) {
        Object[] results = aggregates.stream().map(result -> result.apply(file)).toArray();
        stats.put(file.name(), json.eval(new GenericInternalRow(results)).toString());
      }
    }
    recordedStats_$eq(Scala.map(stats));
  }

  @Override
  public WriteTaskStatsTracker newTaskInstance() {
    return new TaskTracker();
  }

  private final class OpenFile {
    final ColumnTally[] tallies =
        IntStream.range(0, columns.size())
            .mapToObj(i -> new ColumnTally(columns.get(i), bounded.contains(i)))
            .toArray(ColumnTally[]::new);
    long rows;
  }

  private final class TaskTracker implements WriteTaskStatsTracker {
    private final Map<String, OpenFile> files = new HashMap<>();

    @Override
    public void newPartition(InternalRow values) {}

    @Override
    public void newFile(String path) {
      files.putIfAbsent(path, new OpenFile());
    }

    @Override
    public void newRow(String path, InternalRow row) {
      OpenFile file = Objects.requireNonNull(files.get(path));
      file.rows++;
      for (ColumnTally tally : file.tallies) {
        tally.add(row);
      }
    }

    @Override
    public void closeFile(String path) {}

    @Override
    public WriteTaskStats getFinalStats(long commitTime) {
      List<FileTally> tallies = new ArrayList<>();
      files.forEach(
          (path, file) ->
              tallies.add(
                  new FileTally(
                      new Path(path).getName(),
                      file.rows,
                      Arrays.stream(file.tallies).map(ColumnTally::result).toList())));
      return new TaskTally(tallies);
    }
  }
}
