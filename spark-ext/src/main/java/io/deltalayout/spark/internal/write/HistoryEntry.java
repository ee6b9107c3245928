package io.deltalayout.spark.internal.write;

import io.deltalayout.spark.internal.catalyst.Scala;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.spark.sql.delta.DeltaOperations;
import org.apache.spark.sql.execution.metric.SQLMetric;
import scala.Option;

/** An operation of ours as DESCRIBE HISTORY shows it. A subclass fills in the two maps. */
public abstract class HistoryEntry extends DeltaOperations.Operation {
  protected final Map<String, Object> parameters = new LinkedHashMap<>();
  protected final Map<String, String> metrics = new HashMap<>();

  protected HistoryEntry(String name) {
    super(name);
  }

  @Override
  public final scala.collection.immutable.Map<String, Object> parameters() {
    return Scala.map(parameters);
  }

  @Override
  public final scala.collection.immutable.Map<String, String> transformMetrics(
      scala.collection.immutable.Map<String, SQLMetric> unused) {
    return Scala.map(metrics);
  }

  @Override
  public final Option<Object> isInPlaceFileMetadataUpdate() {
    return Option.apply(false);
  }

  @SuppressWarnings("MissingOverride") // Delta 3.3 does not ask.
  public abstract boolean canChangePartitionColumns();
}
