package io.deltalayout.spark.internal.delta;

import io.deltalayout.LayoutException;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.catalyst.Settings;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.catalog.DeltaTableV2;
import scala.Option;

/** Resolves names and paths like {@code events$20240301}. Try the name as it stands first. */
public final class Decorators {
  /** The option of a read or write that names one partition, as a decorator does. */
  public static final String OPTION = "partition";

  private static final Pattern ID = Pattern.compile("(?i)\\$?(\\d{4}(\\d\\d){0,3}|__NULL__)");

  private Decorators() {}

  /** Stock Delta ignores the option, so another value on a table of its own is not meant for us. */
  public static boolean isInOptions(Map<String, String> options) {
    String value = Settings.option(options, OPTION);
    return value != null && isId(value);
  }

  public static boolean isId(String option) {
    return ID.matcher(option.strip()).matches();
  }

  /** The partition that the option's value names, which may start with {@code $}. */
  public static LayoutTable ofOption(LayoutTable table, String value) {

    LayoutTable partition = decorate(table, value.strip().replaceFirst("^\\$", ""));
    if (table.decorator().isPresent() && !table.decorator().equals(partition.decorator())) {
      throw LayoutException.of(
          "The name of %s has the decorator $%s and the option partition is %s. Give one of the two.",
          table.name(), table.decorator().get().id(), value);
    }
    return partition;
  }

  /** The partition that the option names, or else the table as it was named. */
  public static LayoutTable withOption(LayoutTable table, Map<String, String> options) {
    String value = Settings.option(options, OPTION);
    return value != null && (isId(value) || table.isTimedOrDecorated())
        ? ofOption(table, value)
        : table;
  }

  /** The partition that a catalog name selects, if what precedes its {@code $} is a Delta table. */
  public static Optional<LayoutTable> ofName(
      String name, Function<String, Optional<DeltaTableV2>> load) {
    int dollar = name.lastIndexOf('$');
    if (dollar <= 0) {
      return Optional.empty();
    }
    return load.apply(name.substring(0, dollar))
        .map(table -> decorate(table, name.substring(dollar + 1)));
  }

  /**
   * The table that a path means. Beside a table that has no decorators, a {@code $} is just part of
   * the path of a table yet to be created.
   */
  public static LayoutTable ofPath(DeltaTableV2 atPath) {
    if (!atPath.path().getName().contains("$") || atPath.catalogTable().isDefined()) {
      return LayoutTable.of(atPath);
    }
    return find(atPath.spark(), atPath.path(), Scala.javaMap(atPath.options()))
        .filter(table -> table.decorator().isPresent())
        .orElse(LayoutTable.of(atPath));
  }

  /**
   * The table or partition that a write to this path goes to; empty if it would create a table. A
   * read of a path inside a table looks for that table's root, and a write does not.
   */
  public static Optional<LayoutTable> find(
      SparkSession spark, Path path, Map<String, String> options) {
    Function<String, Optional<DeltaTableV2>> sibling =
        name ->
            rootedAt(spark, new Path(path.getParent(), new Path(null, null, name)), options)
                .filter(table -> table.info().partitioning().decoratorUnit().isPresent())
                .map(DeltaTableV2.class::cast);
    return rootedAt(spark, path, options).or(() -> ofName(path.getName(), sibling));
  }

  /** A table in the catalog, which alone may know its latest commits. */
  public static LayoutTable of(SparkSession spark, CatalogTable entry) {
    return LayoutTable.of(
        DeltaShim.table(spark, new Path(entry.location()), Option.apply(entry), Scala.emptyMap()));
  }

  private static Optional<LayoutTable> rootedAt(
      SparkSession spark, Path path, Map<String, String> options) {
    DeltaLog log = DeltaLog.forTable(spark, path, Scala.map(options));
    boolean exists =
        log.tableExists() || log.update(false, Option.empty(), Option.empty()).version() >= 0;
    return exists ? Optional.of(LayoutTable.of(at(spark, path, options))) : Optional.empty();
  }

  public static LayoutTable ofPath(SparkSession spark, String path, Map<String, String> options) {
    return ofPath(at(spark, new Path(path), options));
  }

  private static DeltaTableV2 at(SparkSession spark, Path path, Map<String, String> options) {
    return DeltaShim.table(spark, path, Option.empty(), Scala.map(options));
  }

  /** Refuses an id that is not one of the table's partitions in form. */
  public static LayoutTable decorate(DeltaTableV2 table, String id) {
    LayoutTable whole = LayoutTable.of(table);
    return whole.decorated(whole.info().decorator(id));
  }
}
