package io.deltalayout.advisor.whatif;

import io.deltalayout.advisor.survey.ColumnSpread;
import io.deltalayout.advisor.survey.Span;
import io.deltalayout.advisor.survey.Survey;
import io.deltalayout.table.PartitionKey;
import io.deltalayout.table.TableColumn;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Works out each column's spread once, and only if it is asked for. */
public final class Spreads {
  /** Columns whose files' middles correlate this well rise and fall together. */
  private static final double IN_STEP = 0.95;

  private final Survey survey;
  private final Map<TableColumn, ColumnSpread> spreads = new HashMap<>();
  private final Map<TableColumn, Double> partitionWidths = new HashMap<>();
  private final Map<List<TableColumn>, Boolean> inStep = new HashMap<>();

  public Spreads(Survey survey) {
    this.survey = survey;
  }

  public ColumnSpread of(TableColumn column) {
    return spreads.computeIfAbsent(column, unused -> ColumnSpread.of(survey, column));
  }

  /** The share of the table that lies within one present partition's range of the column. */
  double partitionWidth(TableColumn column) {
    return partitionWidths.computeIfAbsent(column, this::measurePartitionWidth);
  }

  private double measurePartitionWidth(TableColumn column) {
    ColumnSpread spread = of(column);
    Map<PartitionKey, Span> ranges = new HashMap<>();
    for (int i = 0; i < survey.sample().size(); i++) {
      ranges.merge(partition(i), spread.spanOf(i).orElse(Span.ALL), Span::union);
    }
    return spread.meanByBytes(i -> spread.shareIn(ranges.getOrDefault(partition(i), Span.ALL)));
  }

  private PartitionKey partition(int sampledFile) {
    return survey.sample().get(sampledFile).file().partition();
  }

  /** Whether ordering the rows by {@code leader} orders them by {@code column} too. */
  boolean follows(TableColumn column, ColumnSpread leader) {
    return column.equals(leader.column())
        || inStep.computeIfAbsent(
            List.of(column, leader.column()),
            unused ->
                of(column).meanFileWidth() <= 0.5 && correlation(of(column), leader) >= IN_STEP);
  }

  /** Of ranks, so that an id which grows ever faster still counts. */
  private double correlation(ColumnSpread one, ColumnSpread other) {
    double[] x = centredRanks(one);
    double[] y = centredRanks(other);
    return Math.abs(dot(x, y)) / Math.sqrt(dot(x, x) * dot(y, y));
  }

  private double[] centredRanks(ColumnSpread spread) {
    double[] ranks =
        IntStream.range(0, survey.sample().size())
            .mapToDouble(i -> spread.spanOf(i).filter(Span::isFinite).map(spread::rank).orElse(0.5))
            .toArray();
    double mean = Arrays.stream(ranks).average().orElse(0);
    return Arrays.stream(ranks).map(rank -> rank - mean).toArray();
  }

  private static double dot(double[] x, double[] y) {
    return IntStream.range(0, x.length).mapToDouble(i -> x[i] * y[i]).sum();
  }
}
