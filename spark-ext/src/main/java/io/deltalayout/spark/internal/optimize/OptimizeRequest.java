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
 * @param targetBytes in place of the table's target file size
 * @param smallFilesOnly merges small files and purges deleted rows, but reclusters no full file
 * @param auto what the table's history says of the run
 */
public record OptimizeRequest(
    Optional<Expression> where,
    List<List<String>> zorderBy,
    Effort effort,
    long budgetBytes,
    Optional<Long> targetBytes,
    boolean smallFilesOnly,
    boolean auto) {

  /** {@code OPTIMIZE t}. */
  public static final OptimizeRequest DEFAULT =
      new OptimizeRequest(
          Optional.empty(),
          List.of(),
          Effort.NORMAL,
          Long.MAX_VALUE,
          Optional.empty(),
          false,
          false);

  public OptimizeRequest {
    zorderBy = List.copyOf(zorderBy);
  }

  /** Narrows the run further. */
  public OptimizeRequest withWhere(Expression condition) {
    Expression all =
        where.<Expression>map(earlier -> new And(earlier, condition)).orElse(condition);
    return new OptimizeRequest(
        Optional.of(all), zorderBy, effort, budgetBytes, targetBytes, smallFilesOnly, auto);
  }

  public OptimizeRequest withZOrderBy(List<List<String>> columns) {
    return new OptimizeRequest(
        where, columns, effort, budgetBytes, targetBytes, smallFilesOnly, auto);
  }

  public OptimizeRequest withEffort(Effort level) {
    return new OptimizeRequest(
        where, zorderBy, level, budgetBytes, targetBytes, smallFilesOnly, auto);
  }

  public OptimizeRequest withBudget(long bytes) {
    return new OptimizeRequest(where, zorderBy, effort, bytes, targetBytes, smallFilesOnly, auto);
  }

  public OptimizeRequest withTargetBytes(long bytes) {
    return new OptimizeRequest(
        where, zorderBy, effort, budgetBytes, Optional.of(bytes), smallFilesOnly, auto);
  }

  public OptimizeRequest mergesOnly() {
    return new OptimizeRequest(where, zorderBy, effort, budgetBytes, targetBytes, true, auto);
  }

  public OptimizeRequest automatic() {
    return new OptimizeRequest(
        where, zorderBy, effort, budgetBytes, targetBytes, smallFilesOnly, true);
  }
}
