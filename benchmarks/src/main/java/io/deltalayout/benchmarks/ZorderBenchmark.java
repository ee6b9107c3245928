package io.deltalayout.benchmarks;

import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/**
 * A first Z-order of the reference workload, the bytes that queries then read, and another run
 * after one more day. {@code -Dpeers=delta,liquid,tuned,iceberg} chooses the peers, and {@code
 * -Dchart=FILE} draws the result.
 */
public final class ZorderBenchmark {
  private static final String COLUMNS = "ts, user_id, campaign_id";
  private static final long TARGET = Events.REFERENCE.targetFileBytes();
  private static final String USER = "user_id = 1234567";
  private static final List<Map.Entry<String, String>> FILTERS =
      List.of(
          Map.entry("a day", CompactionBenchmark.ONE_DAY),
          Map.entry("a user", USER),
          Map.entry("a campaign", "campaign_id = 1500"),
          Map.entry("a day and a user", CompactionBenchmark.ONE_DAY + " AND " + USER));

  private record Figures(double first, List<Contender.Reading> readings, double nextDay) {
    double mean(ToDoubleFunction<Contender.Reading> figure) {
      return Math.exp(readings.stream().mapToDouble(figure).map(Math::log).average().orElseThrow());
    }
  }

  private ZorderBenchmark() {}

  public static void main(String[] args) throws IOException {
    try (Bench bench = Bench.open()) {
      Path table = Events.REFERENCE.table(bench);
      Path warmUp = CompactionBenchmark.twoDays(bench);
      DeltaContender.ours(bench, warmUp, TARGET).zorderBy(COLUMNS).optimize();
      DeltaContender.stock("Delta", bench, warmUp, TARGET).zorderBy(COLUMNS).optimize();

      Contender ours = DeltaContender.ours(bench, table, TARGET).zorderBy(COLUMNS);
      Figures oursFigures = measure(ours);
      Map<String, Figures> all = new LinkedHashMap<>(Map.of("Delta Layout", oursFigures));
      for (String key : System.getProperty("peers", "delta,liquid,tuned,iceberg").split(",", -1)) {
        Contender peer = peer(key, bench, table);
        Figures figures = measure(peer);
        report(peer.name(), figures, oursFigures);
        ours.requireSameRowsAs(peer);
        all.put(peer.name(), figures);
      }
      new BarChart<>(all)
          .panel("First run, seconds", Figures::first)
          .panel("After one more day, seconds", Figures::nextDay)
          .panel("MB that a query reads", figures -> figures.mean(Contender.Reading::megabytes))
          .save();
    }
  }

  private static Contender peer(String key, Bench bench, Path table) {
    return switch (key) {
      case "delta" -> DeltaContender.stock("Delta Z-order", bench, table, TARGET).zorderBy(COLUMNS);
      case "liquid" -> DeltaContender.stock("liquid", bench, table, TARGET).clusterBy(COLUMNS);
      case "tuned" ->
          DeltaContender.stock("tuned liquid", bench, table, TARGET)
              .clusterBy(COLUMNS)
              .with("spark.databricks.io.skipping.mdc.sortWithinFiles", true)
              .with(
                  "spark.databricks.delta.optimize.clustering.mergeStrategy.minCubeSize.threshold",
                  4 * TARGET);
      case "iceberg" ->
          new IcebergContender(
              bench, spark -> Events.REFERENCE.days(spark, 0, Events.DAYS), COLUMNS, TARGET);
      default ->
          throw new IllegalArgumentException(
              "The peers are delta, liquid, tuned and iceberg, not " + key);
    };
  }

  private static Figures measure(Contender contender) {
    double first = contender.time();
    List<Contender.Reading> readings =
        FILTERS.stream().map(filter -> contender.read(filter.getValue())).toList();
    contender.append(spark -> Events.REFERENCE.days(spark, Events.DAYS, 1));
    return new Figures(first, readings, contender.time());
  }

  private static void report(String peer, Figures theirs, Figures ours) {
    Timing.heading("Z-order by " + COLUMNS + ", beside " + peer);
    Timing.report("First run", peer, theirs.first, ours.first, "s");
    Timing.report("After one more day", peer, theirs.nextDay, ours.nextDay, "s");
    compare("Query", peer, theirs, ours, Contender.Reading::seconds, "s");
    if (!Double.isNaN(theirs.mean(Contender.Reading::megabytes))) {
      compare("Read", peer, theirs, ours, Contender.Reading::megabytes, "MB");
    }
  }

  private static void compare(
      String what,
      String peer,
      Figures theirs,
      Figures ours,
      ToDoubleFunction<Contender.Reading> figure,
      String unit) {
    for (int i = 0; i < FILTERS.size(); i++) {
      Timing.report(
          what + " for " + FILTERS.get(i).getKey(),
          peer,
          figure.applyAsDouble(theirs.readings.get(i)),
          figure.applyAsDouble(ours.readings.get(i)),
          unit);
    }
    Timing.report(what + ", geometric mean", peer, theirs.mean(figure), ours.mean(figure), unit);
  }
}
