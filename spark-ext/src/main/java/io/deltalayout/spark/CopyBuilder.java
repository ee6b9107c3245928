package io.deltalayout.spark;

import io.deltalayout.copy.CopyOptions;
import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.copy.CopyStatement;
import io.deltalayout.spark.ops.copy.CopyResult;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Expression;

/** Copies partitions into a table in one commit, as {@code COPY PARTITIONS} does. */
public final class CopyBuilder {
  private final SparkSession spark;
  private CopyStatement copy;

  /**
   * @param source a name as SQL spells it, decorated or not
   */
  CopyBuilder(SparkSession spark, List<String> target, String source) {
    this.spark = spark;
    this.copy =
        new CopyStatement(
            Plans.nameParts(spark, source),
            OptionalLong.empty(),
            target,
            Optional.empty(),
            CopyOptions.DEFAULTS);
  }

  /** Reads this version of the source, which may then be the target itself. */
  public CopyBuilder versionAsOf(long version) {
    return with(OptionalLong.of(version), copy.where(), copy.options());
  }

  /** Selects partitions by a SQL condition on partition columns. Conditions add up. */
  public CopyBuilder where(String condition) {
    return where(Plans.parseExpression(spark, condition));
  }

  public CopyBuilder where(Column condition) {
    return where(Plans.expression(condition));
  }

  private CopyBuilder where(Expression condition) {
    Expression all = copy.where().<Expression>map(old -> new And(old, condition)).orElse(condition);
    return with(copy.sourceVersion(), Optional.of(all), copy.options());
  }

  public CopyBuilder mode(CopyOptions.Mode mode) {
    return with(copy.sourceVersion(), copy.where(), copy.options().withMode(mode));
  }

  /** Also empties the selected partitions of the target that the source lacks. */
  public CopyBuilder deleteMissing() {
    return with(copy.sourceVersion(), copy.where(), copy.options().withDeleteMissing(true));
  }

  public CopyBuilder onSchemaChange(CopyOptions.OnSchemaChange policy) {
    return with(copy.sourceVersion(), copy.where(), copy.options().withOnSchemaChange(policy));
  }

  public CopyResult execute() {
    return spark.withActive(Scala.thunk(() -> copy.resolve(spark).run()));
  }

  /** What {@link #execute} would do. It changes nothing. */
  public CopyResult dryRun() {
    return spark.withActive(Scala.thunk(() -> copy.resolve(spark).dryRun()));
  }

  private CopyBuilder with(OptionalLong version, Optional<Expression> where, CopyOptions options) {
    copy = new CopyStatement(copy.source(), version, copy.target(), where, options);
    return this;
  }
}
