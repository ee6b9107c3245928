package io.deltalayout.spark.internal.inspect;

import io.deltalayout.spark.internal.delta.TableRef;
import io.deltalayout.spark.internal.sql.TableFunction;
import io.deltalayout.storagesets.StorageSet;
import java.sql.Timestamp;
import java.util.List;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.StructType;

/** {@code layout_storage_sets('t')}. */
public final class StorageSetsFunction implements TableFunction {
  @Override
  public String name() {
    return "layout_storage_sets";
  }

  @Override
  public StructType schema() {
    return StructType.fromDDL(
        "version BIGINT, committed_at TIMESTAMP, operation STRING, partition_id STRING,"
            + " state STRING, total_files BIGINT, total_bytes BIGINT, garbage_since TIMESTAMP");
  }

  @Override
  public List<Row> rows(TableRef table, List<String> arguments) {
    return StorageSets.of(table).stream().map(StorageSetsFunction::row).toList();
  }

  private static Row row(StorageSet set) {
    return RowFactory.create(
        set.commit().map(StorageSet.Commit::version).orElse(null),
        set.commit().map(commit -> Timestamp.from(commit.committedAt())).orElse(null),
        set.commit().flatMap(StorageSet.Commit::operation).orElse(null),
        set.partitionId().orElse(null),
        set.state().name(),
        set.files(),
        set.bytes(),
        set.garbageSince().map(Timestamp::from).orElse(null));
  }
}
