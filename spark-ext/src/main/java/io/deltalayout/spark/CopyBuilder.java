package io.deltalayout.spark;

import io.deltalayout.copy.CopyOptions;
import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.copy.PartitionCopy;
import io.deltalayout.spark.internal.delta.TableRef;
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
  private final List<String> source;
  private final List<String> target;
  private OptionalLong sourceVersion = OptionalLong.empty();
  private Optional<Expression> where = Optional.empty();
  private CopyOptions options = CopyOptions.DEFAULTS;

  /** The source is a name as SQL spells it, decorated or not. */
  CopyBuilder(SparkSession spark, List<String> target, String source) {
    this.spark = spark;
    this.source = Plans.nameParts(spark, source);
    this.target = target;
  }

  /** Reads this version of the source, which may then be the target itself. */
  public CopyBuilder versionAsOf(long version) {
    sourceVersion = OptionalLong.of(version);
    return this;
  }

  /** Selects partitions by a SQL condition on partition columns. Conditions add up. */
  public CopyBuilder where(String condition) {
    return where(Plans.parseExpression(spark, condition));
  }

  public CopyBuilder where(Column condition) {
    return where(Plans.expression(condition));
  }

  private CopyBuilder where(Expression condition) {
    where = Optional.of(where.<Expression>map(old -> new And(old, condition)).orElse(condition));
    return this;
  }

  public CopyBuilder mode(CopyOptions.Mode mode) {
    options = options.withMode(mode);
    return this;
  }

  /** Also empties the selected partitions of the target that the source lacks. */
  public CopyBuilder deleteMissing() {
    options = options.withDeleteMissing(true);
    return this;
  }

  public CopyBuilder onSchemaChange(CopyOptions.OnSchemaChange policy) {
    options = options.withOnSchemaChange(policy);
    return this;
  }

  public CopyResult execute() {
    return spark.withActive(Scala.thunk(() -> resolve().run()));
  }

  /** What {@link #execute} would do. It changes nothing. */
  public CopyResult dryRun() {
    return spark.withActive(Scala.thunk(() -> resolve().dryRun()));
  }

  private PartitionCopy resolve() {
    TableRef from = TableRef.named(spark, source);
    return new PartitionCopy(from, sourceVersion, TableRef.named(spark, target), where, options);
  }
}
