package io.deltalayout.spark.internal.delta;

import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.table.PartitionUnit;
import io.deltalayout.table.TimePartitioning;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.connector.expressions.Expressions;
import org.apache.spark.sql.connector.expressions.FieldReference;
import org.apache.spark.sql.connector.expressions.IdentityTransform;
import org.apache.spark.sql.connector.expressions.Literal;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.Transform;

/** Time partitioning among Spark's {@code PARTITIONED BY} transforms. */
public final class TimeTransforms {
  private static final String CARRIER = "layout_time";
  private static final String STAMPED = "layout_time_stamped";

  private TimeTransforms() {}

  /** Reads {@code days(ts)} and the like, and what {@link #carrier} made of them. */
  public static Optional<TimePartitioning> fromSpark(Transform transform) {
    if (transform.name().startsWith(CARRIER)
        && transform.arguments()[0] instanceof Literal<?> sql) {
      return TimePartitioning.parse(sql.value().toString());
    }
    return PartitionUnit.ofTransform(transform.name())
        .flatMap(unit -> column(transform).map(name -> TimePartitioning.of(unit, name)));
  }

  public static Optional<TimePartitioning> among(List<Transform> items) {
    return items.stream().flatMap(item -> fromSpark(item).stream()).findFirst();
  }

  /** Empty for any transform but a top-level column as it is. */
  public static Optional<String> plainColumn(Transform item) {
    return column(item).filter(name -> item.name().equals("identity"));
  }

  private static Optional<String> column(Transform transform) {
    NamedReference[] columns = transform.references();
    return columns.length == 1 && columns[0].fieldNames().length == 1
        ? Optional.of(columns[0].fieldNames()[0])
        : Optional.empty();
  }

  /** A form that names no column, so that it passes analysis on its way to the catalog. */
  public static Transform carrier(TimePartitioning time) {
    return Expressions.apply(CARRIER, Expressions.literal(time.sql()));
  }

  /** The carrier of an AS SELECT whose query has been given the stored columns. */
  public static Transform stampedCarrier(TimePartitioning time) {
    return Expressions.apply(STAMPED, Expressions.literal(time.sql()));
  }

  public static boolean isStamped(Transform transform) {
    return transform.name().equals(STAMPED);
  }

  public static boolean isCarrier(Transform transform) {
    return transform.name().startsWith(CARRIER);
  }

  static Transform toSpark(TimePartitioning time) {
    return Expressions.apply(
        time.unit().transform(), reference(time.column().orElse(TimePartitioning.PARTITION_TIME)));
  }

  public static Transform identity(String column) {
    return new IdentityTransform(reference(column));
  }

  private static NamedReference reference(String column) {
    return new FieldReference(Scala.seqOf(column));
  }
}
