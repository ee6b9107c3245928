package io.deltalayout.spark.internal.partitioning;

import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.spark.internal.catalyst.SparkShim;
import io.deltalayout.spark.internal.delta.Decorators;
import io.deltalayout.spark.internal.delta.TableRef;
import io.deltalayout.spark.internal.sql.StatementPlan;
import io.deltalayout.spark.internal.sql.TableFunction;
import io.deltalayout.spark.internal.sql.Tokens;
import io.deltalayout.table.PartitionSummary;
import io.deltalayout.table.PartitionUnit;
import io.deltalayout.table.SqlText;
import io.deltalayout.table.TimePartitioning;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.sources.CreatableRelationProvider;
import org.apache.spark.sql.types.StructType;

/** What time partitioning adds to SQL: its rules, its statements and {@code layout_partitions}. */
public final class PartitioningSql {
  private static final String PARTITIONS =
      "partition_id STRING, total_rows BIGINT, total_bytes BIGINT, total_files BIGINT,"
          + " deleted_rows BIGINT, last_modified_time TIMESTAMP, expires_at TIMESTAMP";

  private PartitioningSql() {}

  public static void injectInto(SparkSessionExtensions extensions, CreatableRelationProvider ours) {
    new TableFunction("layout_partitions", PARTITIONS, 0, (table, none) -> rows(table.partitions()))
        .injectInto(extensions);
    SparkShim.injectDecoratedLoads(extensions, Decorators::isId);
    // Each of these makes plans that the later ones must see before Delta does.
    extensions.injectResolutionRule(CreateTimePartitioned::new);
    extensions.injectResolutionRule(TableStatements::new);
    extensions.injectResolutionRule(ResolveReads::new);
    extensions.injectResolutionRule(StampTableWrites::new);
    extensions.injectResolutionRule(spark -> new StampPathWrites(spark, ours));

    extensions.injectResolutionRule(spark -> new NameInMerge());
    extensions.injectPostHocResolutionRule(spark -> new DeferPadding());
    extensions.injectPostHocResolutionRule(CompleteUpdateAndDelete::new);
    extensions.injectPostHocResolutionRule(spark -> new NameInMergeConditions());
    extensions.injectPlanNormalizationRule(RevealColumns::new);
    extensions.injectPreCBORule(spark -> new RequiredFilter());
    extensions.injectPreCBORule(spark -> new PruneByTimeColumn());
  }

  private static Stream<Row> rows(List<PartitionSummary> partitions) {
    return partitions.stream().map(PartitioningSql::row);
  }

  private static Row row(PartitionSummary p) {
    return TableFunction.row(
        p.id(),
        p.totalRows(),
        p.totalBytes(),
        p.totalFiles(),
        p.deletedRows(),
        p.lastModified(),
        p.expiresAt());
  }

  public static Optional<LogicalPlan> parse(Tokens tokens) {
    if (tokens.accept("INSERT", "OVERWRITE") || tokens.accept("INSERT", "INTO")) {
      return insertWithTransform(tokens);
    } else if (tokens.accept("CREATE", "TABLE")
        || tokens.accept("CREATE", "OR", "REPLACE", "TABLE")
        || tokens.accept("REPLACE", "TABLE")) {
      refuseClusterBy(tokens);
      return Optional.empty();
    }
    boolean planOnly = tokens.accept("DRY", "RUN");
    return tokens.accept("ALTER", "TABLE")
        ? tokens.acceptName().flatMap(table -> alter(tokens, table, planOnly))
        : Optional.empty();
  }

  /** {@code EXPIRE PARTITIONS}, which lists what it removes, and {@code DROP LAYOUT}. */
  private static Optional<LogicalPlan> alter(Tokens tokens, List<String> table, boolean planOnly) {
    if (tokens.accept("EXPIRE")) {
      tokens.expect("PARTITIONS");
      Function<SparkSession, List<Row>> run =
          spark ->
              rows(ExpirePartitions.runOnRequest(TableRef.named(spark, table), planOnly)).toList();
      return Optional.of(
          new StatementPlan("ExpirePartitions", StructType.fromDDL(PARTITIONS), run));
    }
    return !planOnly && tokens.accept("DROP", "LAYOUT")
        ? Optional.of(
            StatementPlan.doing(
                "DropLayout", spark -> DropLayout.run(TableRef.named(spark, table))))
        : Optional.empty();
  }

  /**
   * {@code INSERT OVERWRITE t PARTITION (hours(ts), region)}, which dbt-spark writes and Spark
   * cannot parse. The transform is quoted to pass as a column's name, and checked once the table is
   * known.
   */
  private static Optional<LogicalPlan> insertWithTransform(Tokens tokens) {
    tokens.accept("TABLE");
    if (tokens.acceptName().isEmpty() || !tokens.accept("PARTITION", "(")) {
      return Optional.empty();
    }
    String before = tokens.textSoFar();
    Optional<PartitionUnit> unit = tokens.acceptTransform();
    if (unit.isEmpty()) {
      return Optional.empty();
    }
    String transform = TimePartitioning.of(unit.get(), String.join(".", tokens.name())).sql();
    tokens.expect(")");
    return Optional.of(tokens.statementAfter(before + SqlText.identifier(transform)));
  }

  /**
   * Refuses BigQuery's CLUSTER BY beside time partitioning with the way out, before Spark refuses
   * it without.
   */
  private static void refuseClusterBy(Tokens tokens) {
    tokens.accept("IF", "NOT", "EXISTS");
    String table = String.join(".", tokens.acceptName().orElse(List.of("The table")));
    boolean byTime = false;
    boolean clustered = false;
    // From SELECT on, CLUSTER BY belongs to the query.
    while (!tokens.atEnd() && !tokens.at("SELECT")) {
      if (tokens.accept("PARTITIONED", "BY", "(")) {
        byTime |=
            tokens.at(TimePartitioning.PARTITION_DATE) || tokens.acceptTransform().isPresent();
      } else {
        clustered |= tokens.at("CLUSTER", "BY");
        tokens.skip();
      }
    }
    if (byTime && clustered) {
      throw TableDefinition.clusterBy(table);
    }
  }

  /**
   * {@code SHOW PARTITIONS} for a table whose partition columns Delta's own would not find, or not
   * be allowed to scan.
   *
   * @param spec the values in the {@code PARTITION} clause
   */
  static LogicalPlan showPartitions(TableRef table, Map<String, String> spec) {
    List<Expression> equalities = new ArrayList<>();
    spec.forEach(
        (column, value) ->
            equalities.add(
                new EqualNullSafe(UnresolvedAttribute.quoted(column), Plans.literal(value))));
    return new StatementPlan(
        "ShowPartitions",
        table.partitionSchema(),
        spark -> table.partitionValues(equalities.stream().reduce(And::new)));
  }
}
