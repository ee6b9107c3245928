package io.deltalayout.plan.copy;

import io.deltalayout.table.DataFile;
import io.deltalayout.table.LoggedStats;
import io.deltalayout.table.StatsReader;
import io.deltalayout.table.TableColumn;
import io.deltalayout.table.Value;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * What a constraint asks of every row of one column, in a form that statistics can prove. NULL
 * passes none of them, as it passes no constraint in Delta.
 *
 * @param limit in the unit of {@link Value}
 */
public record Requirement(TableColumn column, Kind kind, BigDecimal limit) {
  /** Delta cuts a timestamp's maximum to milliseconds. */
  private static final BigDecimal CUT_MICROS = BigDecimal.valueOf(999);

  public enum Kind {
    NOT_NULL,
    ABOVE,
    AT_LEAST,
    BELOW,
    AT_MOST
  }

  public static Requirement notNull(TableColumn column) {
    return new Requirement(column, Kind.NOT_NULL, BigDecimal.ZERO);
  }

  /** Holds for the files whose statistics prove every one of the requirements. */
  public static Predicate<DataFile> proof(List<Requirement> requirements) {
    StatsReader reader = new StatsReader(requirements.stream().map(Requirement::column).toList());
    return file -> {
      List<LoggedStats> stats = reader.read(file).columns();
      return IntStream.range(0, stats.size())
          .allMatch(i -> requirements.get(i).isProvenBy(stats.get(i)));
    };
  }

  private boolean isProvenBy(LoggedStats stats) {
    Optional<Integer> least = stats.min().flatMap(Requirement::number).map(this::compareToLimit);
    Optional<Integer> most = greatest(stats).map(this::compareToLimit);
    return stats.nulls().equals(OptionalLong.of(0))
        && switch (kind) {
          case NOT_NULL -> true;
          case ABOVE -> least.filter(order -> order > 0).isPresent();
          case AT_LEAST -> least.filter(order -> order >= 0).isPresent();
          case BELOW -> most.filter(order -> order < 0).isPresent();
          case AT_MOST -> most.filter(order -> order <= 0).isPresent();
        };
  }

  private int compareToLimit(BigDecimal bound) {
    return bound.compareTo(limit);
  }

  private Optional<BigDecimal> greatest(LoggedStats stats) {
    Optional<BigDecimal> max = stats.max().flatMap(Requirement::number);
    return switch (column.type()) {
      // To Spark NaN is the greatest number, and some writers leave it out of the maximum.
      case FLOAT, DOUBLE -> Optional.empty();
      case TIMESTAMP, TIMESTAMP_NTZ -> max.map(CUT_MICROS::add);
      default -> max;
    };
  }

  private static Optional<BigDecimal> number(Value bound) {
    if (bound instanceof Value.Whole whole) {
      return Optional.of(BigDecimal.valueOf(whole.value()));
    }
    if (bound instanceof Value.Real real && Double.isFinite(real.value())) {
      return Optional.of(new BigDecimal(real.value()));
    }
    return bound instanceof Value.Decimal exact ? Optional.of(exact.value()) : Optional.empty();
  }
}
