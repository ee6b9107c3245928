package io.deltalayout.spark.internal.repartition;

import io.deltalayout.LayoutException;
import io.deltalayout.spark.internal.delta.PseudoColumns;
import io.deltalayout.spark.internal.sql.StatementPlan;
import io.deltalayout.spark.internal.sql.Syntax;
import io.deltalayout.spark.internal.sql.Tokens;
import io.deltalayout.table.PartitionUnit;
import io.deltalayout.table.TimePartitioning;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** {@code ALTER TABLE t {PARTITIONED BY (...) [FROM column] | NOT PARTITIONED} [FORCE]}. */
public final class RepartitionSyntax implements Syntax {
  @Override
  public Optional<LogicalPlan> parse(Tokens tokens) {
    Optional<List<String>> table =
        tokens.accept("ALTER", "TABLE") ? tokens.acceptName() : Optional.empty();
    RepartitionRequest request = RepartitionRequest.NOT_PARTITIONED;
    if (table.isPresent() && tokens.accept("PARTITIONED", "BY")) {
      request = items(tokens);
      if (tokens.accept("FROM")) {
        request = request.withFrom(column(tokens));
      }
    } else if (table.isEmpty() || !tokens.accept("NOT", "PARTITIONED")) {
      return Optional.empty();
    }
    return Optional.of(
        new StatementPlan(
            new RepartitionStatement(
                table.get(), tokens.accept("FORCE") ? request.forced() : request, false)));
  }

  /** Reads what stands between the parentheses of {@code PARTITIONED BY}. */
  public static RepartitionRequest items(SparkSession spark, String sql) {
    Tokens tokens = new Tokens("(" + sql + ")", spark.sessionState().sqlParser());
    RepartitionRequest request = items(tokens);
    tokens.expectEnd();
    return request;
  }

  private static RepartitionRequest items(Tokens tokens) {
    RepartitionRequest request = RepartitionRequest.NOT_PARTITIONED;
    tokens.expect("(");
    do {
      Optional<PartitionUnit> unit =
          Arrays.stream(PartitionUnit.values())
              .filter(each -> tokens.accept(each.transform(), "("))
              .findFirst();
      String name = column(tokens);
      if (unit.isPresent()) {
        tokens.expect(")");
        request =
            request.then(
                PseudoColumns.isTime(name)
                    ? TimePartitioning.byIngestion(unit.get())
                    : TimePartitioning.byColumn(unit.get(), name));
      } else if (tokens.at("(")) {
        throw tokens.expected("a column, or hours, days, months or years of one,");
      } else {
        request = request.then(name);
      }
    } while (tokens.accept(","));
    tokens.expect(")");
    return request;
  }

  private static String column(Tokens tokens) {
    List<String> parts = tokens.name();
    if (parts.size() > 1) {
      throw new LayoutException(
          "Cannot partition by %s: only a top-level column will do."
              .formatted(String.join(".", parts)));
    }
    return parts.get(0);
  }
}
