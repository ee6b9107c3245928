package io.deltalayout.spark.internal.repartition;

import io.deltalayout.LayoutException;
import io.deltalayout.cluster.FileTags;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.DeltaShim;
import io.deltalayout.spark.internal.delta.LiveFile;
import io.deltalayout.table.DataFile;
import io.deltalayout.table.LayoutProperty;
import io.deltalayout.table.TableColumn;
import io.deltalayout.table.TableState;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.delta.OptimisticTransaction;
import org.apache.spark.sql.delta.actions.AddFile;
import org.apache.spark.sql.delta.util.DeltaFileOperations;
import org.jspecify.annotations.Nullable;

/**
 * A table before and after, in a transaction whose metadata is already the new one.
 *
 * @param timeSource the column whose time decides a row's new partition; empty if its ingestion
 *     time does, or no time at all
 * @param readopts whether that is an ordinary {@code layout_date}, with its hour if it has one
 */
record Change(
    SparkSession spark,
    OptimisticTransaction txn,
    TableState before,
    TableState after,
    Optional<TableColumn> timeSource,
    boolean readopts) {

  static LayoutException refusal(TableState table, String causeAndWayOut) {
    return new LayoutException(
        "Cannot change the partitioning of %s: %s".formatted(table.name(), causeAndWayOut));
  }

  /** The partition columns that become data columns, which the files must then hold. */
  List<TableColumn> demoted() {
    return before.partitioning().columns().stream().filter(after.dataColumns()::contains).toList();
  }

  URI locationOf(LiveFile file) {
    return DeltaFileOperations.absolutePath(
            txn.deltaLog().dataPath().toString(), file.action().path())
        .toUri();
  }

  /**
   * A file keeps its place in ingestion order, but is clustered with none of its new neighbours.
   */
  static Map<String, String> ingestionTags(List<DataFile> sources) {
    Map<String, String> tags = new HashMap<>(FileTags.inherited(sources));
    tags.keySet().removeIf(LayoutProperty::isLayoutKey);
    return tags;
  }

  /** The same bytes, deletion vector and row ids, in an action that changes no data. */
  static AddFile action(
      AddFile file,
      String path,
      Map<String, @Nullable String> partitionValues,
      long modifiedAtMillis,
      @Nullable String stats,
      Map<String, String> moreTags) {
    Map<String, String> tags = Scala.javaMap(file.tagsOrEmpty());
    tags.keySet().removeIf(LayoutProperty::isLayoutKey);
    tags.putAll(moreTags);
    return DeltaShim.listed(
        DeltaShim.addFile(
            path,
            Scala.map(partitionValues),
            file.size(),
            modifiedAtMillis,
            false,
            stats,
            Scala.map(tags)),
        path,
        file);
  }
}
