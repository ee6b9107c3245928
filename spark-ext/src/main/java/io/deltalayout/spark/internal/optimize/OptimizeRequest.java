package io.deltalayout.spark.internal.optimize;

import io.deltalayout.cluster.Effort;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Expression;

/**
 * What a run of OPTIMIZE is asked to do.
 *
 * @param where on partition columns or the time column
 * @param zorderBy column paths; with none, {@code layout.zorderBy} applies
 * @param budgetBytes the most that the run may read
 * @param mergeToBytes if given, the run only merges small files, up to this size, and purges
 *     deleted rows
 * @param auto what the table's history says of the run
 */
public record OptimizeRequest(
    Optional<Expression> where,
    List<List<String>> zorderBy,
    Effort effort,
    long budgetBytes,
    Optional<Long> mergeToBytes,
    boolean auto) {

  /** {@code OPTIMIZE t}. */
  public static final OptimizeRequest DEFAULT =
      new OptimizeRequest(
          Optional.empty(), List.of(), Effort.NORMAL, Long.MAX_VALUE, Optional.empty(), false);

  public OptimizeRequest {
    zorderBy = List.copyOf(zorderBy);
  }

  /** Narrows the run further. */
  public OptimizeRequest withWhere(Expression condition) {
    Expression all =
        where.<Expression>map(earlier -> new And(earlier, condition)).orElse(condition);
    return new OptimizeRequest(Optional.of(all), zorderBy, effort, budgetBytes, mergeToBytes, auto);
  }

  public OptimizeRequest withZOrderBy(List<List<String>> columns) {
    return new OptimizeRequest(where, columns, effort, budgetBytes, mergeToBytes, auto);
  }

  public OptimizeRequest withEffort(Effort level) {
    return new OptimizeRequest(where, zorderBy, level, budgetBytes, mergeToBytes, auto);
  }

  public OptimizeRequest withBudget(long bytes) {
    return new OptimizeRequest(where, zorderBy, effort, bytes, mergeToBytes, auto);
  }

  public OptimizeRequest onlyMergingTo(long bytes) {
    return new OptimizeRequest(where, zorderBy, effort, budgetBytes, Optional.of(bytes), auto);
  }

  public OptimizeRequest automatic() {
    return new OptimizeRequest(where, zorderBy, effort, budgetBytes, mergeToBytes, true);
  }
}
