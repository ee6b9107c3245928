package io.deltalayout.spark;

import io.deltalayout.LayoutException;
import io.deltalayout.cluster.Effort;
import io.deltalayout.cluster.RewritePlan;
import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.spark.internal.delta.TableRef;
import io.deltalayout.spark.internal.optimize.Optimize;
import io.deltalayout.spark.internal.optimize.OptimizeRequest;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.SparkSession;

/** {@code OPTIMIZE} from Java. */
public final class OptimizeBuilder {
  private final SparkSession spark;
  private final List<String> table;
  private OptimizeRequest request = OptimizeRequest.DEFAULT;

  OptimizeBuilder(SparkSession spark, List<String> nameParts) {
    this.spark = spark;
    this.table = List.copyOf(nameParts);
  }

  /** A condition on partition columns or the time column. Every call narrows the run further. */
  public OptimizeBuilder where(String condition) {
    request = request.withWhere(Plans.parseExpression(spark, condition));
    return this;
  }

  /** Columns as SQL names them. Without this call, {@code layout.zorderBy} applies. */
  public OptimizeBuilder zorderBy(String... columns) {
    request =
        request.withZOrderBy(
            Arrays.stream(columns).map(name -> Plans.nameParts(spark, name)).toList());
    return this;
  }

  /** Rewrites everything, not only what is new or disturbed. */
  public OptimizeBuilder full() {
    request = request.withEffort(Effort.FULL);
    return this;
  }

  /** The most bytes to rewrite. The next run goes on with what is left. */
  public OptimizeBuilder budget(long bytes) {
    if (bytes < 0) {
      throw LayoutException.of(
          "Cannot optimize %s: a budget of %s bytes is negative.", String.join(".", table), bytes);
    }
    request = request.withBudget(bytes);
    return this;
  }

  /** What {@link #execute} would rewrite. Changes nothing. */
  public RewritePlan dryRun() {
    return prepare().requireOurs().plan();
  }

  public OptimizeResult execute() {
    return OptimizeResult.of(prepare().run());
  }

  private Optimize prepare() {
    // Delta looks for its settings in the thread's active session.
    SparkSession.setActiveSession(spark);
    return Optimize.prepare(TableRef.named(spark, table), request);
  }
}
