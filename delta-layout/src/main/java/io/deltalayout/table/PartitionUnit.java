package io.deltalayout.table;

import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** The length of a time partition, from the finest to the coarsest. Always counted in UTC. */
public enum PartitionUnit {
  HOURS("yyyyMMddHH", ChronoUnit.HOURS),
  DAYS("yyyyMMdd", ChronoUnit.DAYS),
  MONTHS("yyyyMM", ChronoUnit.MONTHS),
  YEARS("yyyy", ChronoUnit.YEARS);

  private final String decoratorForm;
  private final ChronoUnit length;

  PartitionUnit(String decoratorForm, ChronoUnit length) {
    this.decoratorForm = decoratorForm;
    this.length = length;
  }

  public static Optional<PartitionUnit> ofTransform(String name) {
    return Arrays.stream(values()).filter(unit -> unit.name().equalsIgnoreCase(name)).findFirst();
  }

  /** The function's name in {@code PARTITIONED BY}. */
  public String transform() {
    return name().toLowerCase(Locale.ROOT);
  }

  public String decoratorForm() {
    return decoratorForm;
  }

  public ChronoUnit length() {
    return length;
  }

  /** The start of the partition that holds {@code time}. */
  public LocalDateTime floor(LocalDateTime time) {
    return switch (this) {
      case HOURS, DAYS -> time.truncatedTo(length);
      case MONTHS -> time.toLocalDate().withDayOfMonth(1).atStartOfDay();
      case YEARS -> time.toLocalDate().withDayOfYear(1).atStartOfDay();
    };
  }
}
