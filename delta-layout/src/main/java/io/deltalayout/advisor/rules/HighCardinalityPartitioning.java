package io.deltalayout.advisor.rules;

import io.deltalayout.advisor.AdviceRule;
import io.deltalayout.advisor.Assessment;
import io.deltalayout.advisor.Severity;
import io.deltalayout.advisor.Threshold;
import io.deltalayout.advisor.Words;
import io.deltalayout.table.ColumnKind;
import io.deltalayout.table.TableColumn;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A raw timestamp or an id makes a new partition for almost every write. */
public final class HighCardinalityPartitioning implements AdviceRule {
  private static final Pattern ID_NAME =
      Pattern.compile("(?i:(.*[_ -])?(id|uuid|guid|key))|.*[a-z](Id|ID)");
  private static final Pattern DAY_OR_HOUR =
      Pattern.compile("(19|20)\\d\\d([-/]?\\d\\d){1,2}([-/T ]?\\d\\d)?");
  private static final Pattern WHOLE_HOUR = Pattern.compile(".*:(00|30|45):00Z?");

  /** How many times more values it takes to tell an id by its values alone. */
  private static final int UNNAMED = 10;

  @Override
  public String name() {
    return "high-cardinality-partitioning";
  }

  @Override
  public Optional<Problem> check(Assessment facts) {
    return facts.partitioning().ordinaryColumns().stream()
        .flatMap(column -> check(facts, column).stream())
        .findFirst();
  }

  private static Optional<Problem> check(Assessment facts, TableColumn column) {
    int index = facts.partitioning().columns().indexOf(column);
    Set<String> values =
        facts.survey().partitions().stream()
            .map(size -> size.partition().values().get(index))
            .filter(Objects::nonNull)
            .collect(Collectors.toSet());
    boolean rawTime = isRawTimestamp(column, values);
    if (!rawTime && !isId(column, values, facts.limit(Threshold.ID_VALUES))) {
      return Optional.empty();
    }
    return Optional.of(
        new Problem(
            Severity.WARNING,
            "Partition column %s is %s, with %s so far, and each new one makes a partition."
                .formatted(
                    column.name(),
                    rawTime ? "a raw timestamp" : "an id or as varied as one",
                    Words.count(values.size(), "value")),
            Map.of("distinctValues", values.size()),
            Remedy.REPARTITION));
  }

  /** A timestamp that its writer cut to the hour, in any zone, is not raw. */
  private static boolean isRawTimestamp(TableColumn column, Set<String> values) {
    return column.type().isTime()
        && column.type() != ColumnKind.DATE
        && !values.stream().allMatch(WHOLE_HOUR.asMatchPredicate());
  }

  private static boolean isId(TableColumn column, Set<String> values, long least) {
    boolean named = ID_NAME.matcher(column.name()).matches();
    return values.size() >= (named ? least : least * UNNAMED)
        && !column.type().isTime()
        && !values.stream().allMatch(DAY_OR_HOUR.asMatchPredicate());
  }
}
