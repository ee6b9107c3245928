package io.deltalayout.advisor.whatif;

import io.deltalayout.advisor.survey.Axis;
import io.deltalayout.advisor.survey.ColumnSpread;
import io.deltalayout.advisor.survey.SampledFile;
import io.deltalayout.advisor.survey.Span;
import io.deltalayout.advisor.survey.Survey;
import io.deltalayout.advisor.workload.Criterion;
import io.deltalayout.advisor.workload.QueryScan;
import io.deltalayout.table.TableColumn;
import io.deltalayout.table.TableState;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.function.Function;
import java.util.stream.Stream;

/** The ranges of each column that a query wants. A column that is absent may have any value. */
record Wanted(Map<TableColumn, List<Span>> ranges) {
  static final Wanted NONE = new Wanted(Map.of());

  static Wanted of(TableColumn column, Span span) {
    return new Wanted(Map.of(column, List.of(span)));
  }

  static Wanted of(QueryScan scan, TableState table, Spreads spreads) {
    Function<Criterion.Comparison, Optional<Wanted>> leaf =
        is -> scan.resolve(is.column(), table).map(column -> compare(spreads.of(column), is));
    return bind(scan.condition(), leaf.andThen(found -> found.orElse(NONE)));
  }

  private static Wanted bind(Criterion condition, Function<Criterion.Comparison, Wanted> leaf) {
    if (condition instanceof Criterion.All all) {
      return all.parts().stream().map(part -> bind(part, leaf)).reduce(NONE, Wanted::and);
    } else if (condition instanceof Criterion.Any any) {
      return anyOf(any.parts().stream().map(part -> bind(part, leaf)).toList());
    }
    return condition instanceof Criterion.Comparison comparison ? leaf.apply(comparison) : NONE;
  }

  private static Wanted compare(ColumnSpread spread, Criterion.Comparison comparison) {
    OptionalDouble position =
        comparison.constant().isPresent()
            ? spread.axis().position(comparison.constant().get())
            : OptionalDouble.of(spread.isKnown() ? spread.quantile(0.5) : 0);
    if (position.isEmpty()) {
      return NONE;
    }
    boolean isTime = spread.column().type().isTime();
    // A time that the query leaves open is taken to be one day, whichever way it is compared.
    boolean someDay = isTime && comparison.constant().isEmpty();
    Span value =
        isTime && (someDay || comparison.byDay())
            ? Axis.day(position.getAsDouble())
            : spread.axis().cell(position.getAsDouble());
    Span wanted =
        switch (someDay ? Criterion.Operator.EQUAL : comparison.operator()) {
          case LESS -> new Span(Span.ALL.low(), Math.nextDown(value.low()));
          case AT_MOST -> new Span(Span.ALL.low(), value.high());
          case EQUAL -> value;
          case AT_LEAST -> new Span(value.low(), Span.ALL.high());
          case GREATER -> new Span(Math.nextUp(value.high()), Span.ALL.high());
        };
    return of(spread.column(), wanted);
  }

  private Wanted and(Wanted other) {
    Map<TableColumn, List<Span>> both = new HashMap<>(ranges);
    other.ranges.forEach((column, spans) -> both.merge(column, spans, Wanted::intersect));
    return new Wanted(both);
  }

  private static List<Span> intersect(List<Span> left, List<Span> right) {
    return left.stream()
        .flatMap(span -> right.stream().map(span::intersect))
        .filter(span -> !span.isEmpty())
        .toList();
  }

  /** Keeps the columns that every alternative limits. */
  private static Wanted anyOf(List<Wanted> alternatives) {
    Map<TableColumn, List<Span>> either = new HashMap<>();
    for (TableColumn column : alternatives.get(0).ranges.keySet()) {
      if (alternatives.stream().allMatch(filter -> filter.ranges.containsKey(column))) {
        either.put(
            column,
            merged(alternatives.stream().flatMap(filter -> filter.spansOf(column).stream())));
      }
    }
    return new Wanted(either);
  }

  private static List<Span> merged(Stream<Span> spans) {
    List<Span> merged = new ArrayList<>();
    for (Span span : spans.sorted(Comparator.comparingDouble(Span::low)).toList()) {
      int last = merged.size() - 1;
      if (last >= 0 && span.low() <= Math.nextUp(merged.get(last).high())) {
        merged.set(last, merged.get(last).union(span));
      } else {
        merged.add(span);
      }
    }
    return merged;
  }

  List<Span> spansOf(TableColumn column) {
    return ranges.getOrDefault(column, List.of(Span.ALL));
  }

  /** The share of the sampled files' bytes that this filter cannot skip. */
  double shareReadNow(Survey survey, Spreads spreads) {
    boolean[] skipped = new boolean[survey.sample().size()];
    ranges.forEach(
        (column, wanted) -> {
          ColumnSpread spread = spreads.of(column);
          for (int i = 0; i < skipped.length; i++) {
            skipped[i] = skipped[i] || !meetsAny(spread.spanOf(i).orElse(Span.ALL), wanted);
          }
        });
    return SampledFile.meanByBytes(survey.sample(), i -> skipped[i] ? 0 : 1);
  }

  private static boolean meetsAny(Span file, List<Span> wanted) {
    for (Span span : wanted) {
      if (span.meets(file)) {
        return true;
      }
    }
    return false;
  }
}
