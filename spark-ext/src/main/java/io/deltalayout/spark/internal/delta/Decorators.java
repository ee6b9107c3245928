package io.deltalayout.spark.internal.delta;

import io.deltalayout.LayoutException;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.table.PartitionUnit;
import io.deltalayout.table.TimePartition;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.catalog.DeltaTableV2;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import scala.Option;

/** Resolves names and paths like {@code events$20240301}. Try the name as it stands first. */
public final class Decorators {
  /** The option of a read or write that names one partition, as a decorator does. */
  public static final String OPTION = "partition";

  private static final Pattern ID = Pattern.compile("(?i)\\$?(\\d{4}(\\d\\d){0,3}|__NULL__)");

  private Decorators() {}

  /** Stock Delta ignores the option, so another value on a table of its own is not meant for us. */
  public static boolean isInOptions(Map<String, String> options) {
    String value = new CaseInsensitiveStringMap(options).get(OPTION);
    return value != null && isId(value);
  }

  public static boolean isId(String option) {
    return ID.matcher(option.strip()).matches();
  }

  /** The partition that the option's value names, which may start with {@code $}. */
  public static LayoutTable ofOption(LayoutTable table, String value) {

    LayoutTable partition = decorate(table, value.strip().replaceFirst("^\\$", ""));
    if (table.decorator().isPresent() && !table.decorator().equals(partition.decorator())) {
      throw new LayoutException(
          "The name of %s has the decorator $%s and the option partition is %s. Give one of the two."
              .formatted(table.name(), table.decorator().get().id(), value));
    }
    return partition;
  }

  /** The partition that the option names, or else the table as it was named. */
  public static LayoutTable withOption(LayoutTable table, Map<String, String> options) {
    String value = new CaseInsensitiveStringMap(options).get(OPTION);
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
    boolean mayBeDecorated =
        atPath.path().getName().contains("$") && atPath.catalogTable().isEmpty();
    Optional<LayoutTable> found =
        mayBeDecorated
            ? find(atPath.spark(), atPath.path(), Scala.javaMap(atPath.options()))
            : Optional.empty();
    return found.filter(table -> table.decorator().isPresent()).orElse(LayoutTable.of(atPath));
  }

  /**
   * The table or partition that a write to this path goes to; empty if it would create a table. A
   * read of a path inside a table looks for that table's root, and a write does not.
   */
  public static Optional<LayoutTable> find(
      SparkSession spark, Path path, Map<String, String> options) {
    return rootedAt(spark, path, options)
        .or(
            () ->
                ofName(
                    path.getName(),
                    base ->
                        rootedAt(
                                spark,
                                new Path(path.getParent(), new Path(null, null, base)),
                                options)
                            .filter(
                                table -> table.info().partitioning().decoratorUnit().isPresent())
                            .map(DeltaTableV2.class::cast)));
  }

  /** A table in the catalog, which alone may know its latest commits. */
  public static LayoutTable of(SparkSession spark, CatalogTable entry) {
    return LayoutTable.of(
        DeltaShim.table(
            spark, new Path(entry.location()), Option.apply(entry), Scala.map(Map.of())));
  }

  private static Optional<LayoutTable> rootedAt(
      SparkSession spark, Path path, Map<String, String> options) {
    DeltaLog log = DeltaLog.forTable(spark, path, Scala.map(options));
    boolean exists =
        log.tableExists() || log.update(false, Option.empty(), Option.empty()).version() >= 0;
    return exists
        ? Optional.of(LayoutTable.of(at(spark, path, Scala.map(options))))
        : Optional.empty();
  }

  public static LayoutTable ofPath(SparkSession spark, String path, Map<String, String> options) {
    return ofPath(at(spark, new Path(path), Scala.map(options)));
  }

  private static DeltaTableV2 at(
      SparkSession spark, Path path, scala.collection.immutable.Map<String, String> options) {
    return DeltaShim.table(spark, path, Option.empty(), options);
  }

  /** Refuses an id that is not one of the table's partitions in form. */
  public static LayoutTable decorate(DeltaTableV2 table, String id) {
    LayoutTable whole = LayoutTable.of(table);
    PartitionUnit unit =
        whole
            .info()
            .partitioning()
            .decoratorUnit()
            .orElseThrow(
                () ->
                    new LayoutException(
                        "%s has no partition $%s: decorators need time partitioning, or a single DATE partition column."
                            .formatted(table.name(), id)));
    TimePartition partition =
        TimePartition.parse(id, unit)
            .orElseThrow(
                () ->
                    new LayoutException(
                        "%s has no partition $%s: it is partitioned by %s, so a decorator is a real time as $%s, or $__NULL__."
                            .formatted(table.name(), id, unit.transform(), unit.decoratorForm())));
    return whole.decorated(partition);
  }

  public static LayoutException wholeTableOnly(LayoutTable table, String what) {
    return new LayoutException(
        "%s acts on the whole of %s, not on its partition $%s. Name the table without the decorator, or use DELETE, INSERT OVERWRITE or COPY PARTITIONS on the partition."
            .formatted(what, table.name(), table.decorator().orElseThrow().id()));
  }
}
