package io.deltalayout.spark.internal.repartition;

import io.deltalayout.LayoutException;
import io.deltalayout.spark.internal.delta.TableRef;
import io.deltalayout.spark.internal.sql.StatementPlan;
import io.deltalayout.spark.internal.sql.TableFunction;
import io.deltalayout.spark.internal.sql.Tokens;
import io.deltalayout.spark.ops.repartition.RepartitionResult;
import io.deltalayout.table.PartitionUnit;
import io.deltalayout.table.TimePartitioning;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.StructType;

/**
 * {@code [DRY RUN] ALTER TABLE t {PARTITIONED BY (...) [FROM column] | NOT PARTITIONED} [FORCE]}.
 */
public final class RepartitionSql {
  private static final StructType SCHEMA =
      StructType.fromDDL(
          "step STRING, removed_files BIGINT, removed_bytes BIGINT, rewritten_bytes BIGINT, version BIGINT, note STRING");

  private RepartitionSql() {}

  public static Optional<LogicalPlan> parse(Tokens tokens) {
    boolean planOnly = tokens.accept("DRY", "RUN");
    Optional<List<String>> table =
        tokens.accept("ALTER", "TABLE") ? tokens.acceptName() : Optional.empty();
    RepartitionRequest request = RepartitionRequest.NOT_PARTITIONED;
    if (table.isPresent() && tokens.accept("PARTITIONED", "BY")) {
      request = items(tokens);
      request = tokens.accept("FROM") ? request.withFrom(column(tokens)) : request;
    } else if (table.isEmpty() || !tokens.accept("NOT", "PARTITIONED")) {
      return Optional.empty();
    }
    RepartitionRequest asked = tokens.accept("FORCE") ? request.forced() : request;
    Function<SparkSession, List<Row>> run =
        spark -> {
          var change = ChangePartitioning.prepare(TableRef.named(spark, table.get()), asked);
          RepartitionResult result = planOnly ? change.dryRun() : change.run();
          return result.steps().stream().map(step -> row(step, result.version())).toList();
        };
    return Optional.of(new StatementPlan("ChangePartitioning", SCHEMA, run));
  }

  private static Row row(RepartitionResult.Step step, OptionalLong version) {
    long rewritten = step.treatment() == RepartitionResult.Treatment.REWRITE ? step.bytes() : 0;
    return TableFunction.row(
        step.treatment(), step.files(), step.bytes(), rewritten, version, step.note());
  }

  /** Reads what stands between the parentheses of {@code PARTITIONED BY}. */
  public static RepartitionRequest items(SparkSession spark, String sql) {
    Tokens tokens = new Tokens("(" + sql + ")", spark.sessionState().sqlParser());
    RepartitionRequest request = items(tokens);
    tokens.expectEnd();
    return request;
  }

  private static RepartitionRequest items(Tokens tokens) {
    List<TimePartitioning> time = new ArrayList<>();
    List<String> columns = new ArrayList<>();
    tokens.expect("(");
    do {
      Optional<PartitionUnit> unit = tokens.acceptTransform();
      String name = column(tokens);
      if (unit.isPresent()) {
        tokens.expect(")");
        time.add(TimePartitioning.of(unit.get(), name));
      } else if (tokens.at("(")) {
        throw tokens.expected("a column, or hours, days, months or years of one,");
      } else {
        columns.add(name);
      }
      if (unit.isPresent() && time.size() + columns.size() > 1) {
        throw LayoutException.of(
            "Cannot partition by %s there: a table takes one time transform, before any other partition column.",
            time.get(time.size() - 1).sql());
      }
    } while (tokens.accept(","));
    tokens.expect(")");
    return new RepartitionRequest(time.stream().findAny(), columns, Optional.empty(), false);
  }

  private static String column(Tokens tokens) {
    List<String> parts = tokens.name();
    if (parts.size() > 1) {
      throw LayoutException.of(
          "Cannot partition by %s: only a top-level column will do.", String.join(".", parts));
    }
    return parts.get(0);
  }
}
