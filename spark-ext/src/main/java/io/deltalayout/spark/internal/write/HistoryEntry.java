package io.deltalayout.spark.internal.write;

import io.deltalayout.spark.internal.catalyst.Scala;
import java.util.Map;
import org.apache.spark.sql.delta.DeltaOperations;
import scala.Option;

/** An operation of ours, as DESCRIBE HISTORY shows it. */
public final class HistoryEntry extends DeltaOperations.Operation {
  private final Map<String, Object> parameters;
  private final Option<String> userMetadata;
  private final boolean changesRows;

  /** A change of partitioning changes no rows. */
  public HistoryEntry(
      String name,
      Map<String, Object> parameters,
      Option<String> userMetadata,
      boolean changesRows) {
    super(name);
    this.parameters = parameters;
    this.userMetadata = userMetadata;
    this.changesRows = changesRows;
  }

  @Override
  public scala.collection.immutable.Map<String, Object> parameters() {
    return Scala.map(parameters);
  }

  @Override
  public Option<String> userMetadata() {
    return userMetadata;
  }

  @Override
  public boolean changesData() {
    return changesRows;
  }

  /** A file that only changes its partition has statistics as tight as they were. */
  @Override
  public boolean checkAddFileWithDeletionVectorStatsAreNotTightBounds() {
    return changesRows;
  }

  @Override
  public Option<Object> isInPlaceFileMetadataUpdate() {
    return Option.apply(false);
  }

  @SuppressWarnings("MissingOverride") // Delta 3.3 does not ask.
  public boolean canChangePartitionColumns() {
    return !changesRows;
  }
}
