package io.deltalayout.spark.internal.write;

import io.deltalayout.LayoutException;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.storage.FileTransfer;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogUtils;
import org.apache.spark.sql.delta.DeltaConfigs;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.sql.delta.NoMapping$;
import org.apache.spark.sql.delta.actions.Metadata;
import org.apache.spark.util.SerializableConfiguration;
import org.jspecify.annotations.Nullable;

/**
 * Puts files into a table's folder unchanged, under new names, where Delta's writer would.
 *
 * @param source the table that the files belong to now
 * @param metadata the table's, as the commit will leave it
 */
public record FileMover(SparkSession spark, DeltaLog source, DeltaLog table, Metadata metadata) {
  private static final String LINK_SETTING = "spark.deltalayout.copy.link.enabled";

  /**
   * A file to move.
   *
   * @param partitionValues in the table, as its log will have them, in the order of its columns
   */
  public record Order(URI source, long bytes, Map<String, @Nullable String> partitionValues) {}

  /**
   * A file in the table's folder that no commit names yet.
   *
   * @param path as the log will have it
   */
  public record Moved(String path, FileTransfer.Method method) implements Serializable {}

  private record Task(URI source, long bytes, String folder) implements Serializable {}

  public FileTransfer.Method expectedMethod(URI file) {
    FileTransfer transfer =
        new FileTransfer(source.newDeltaHadoopConf(), table.newDeltaHadoopConf(), mayLink());
    return Scala.unchecked(() -> transfer.expectedMethod(new Path(file), table.dataPath()));
  }

  /** Returns the new files in the order of the old. */
  public List<Moved> move(List<Order> orders) {
    if (orders.isEmpty()) {
      return List.of();
    }
    Stream.of(orders.get(0), orders.get(orders.size() - 1))
        .distinct()
        .forEach(this::refuseKeysKeptApart);
    List<Task> tasks =
        orders.stream()
            .map(order -> new Task(order.source(), order.bytes(), folder(order)))
            .toList();
    // One file stands for all: they share a table's folder, unless it is a shallow clone.
    boolean links = expectedMethod(orders.get(0).source()) == FileTransfer.Method.LINK;
    long bytes = links ? 0 : orders.stream().mapToLong(Order::bytes).sum();
    SerializableConfiguration ofSource =
        source.options().equals(table.options())
            ? null
            : new SerializableConfiguration(source.newDeltaHadoopConf());
    return PerFile.map(
        spark,
        table.newDeltaHadoopConf(),
        tasks,
        bytes,
        transferInto(table.dataPath().toUri(), links, ofSource));
  }

  /**
   * A session with no encryption set up can neither rewrite such a file nor tell it from its log.
   */
  private void refuseKeysKeptApart(Order order) {
    Path file = new Path(order.source());
    Path keys =
        new Path(
            file.getParent(),
            new Path(null, null, "_KEY_MATERIAL_FOR_" + file.getName() + ".json"));
    try {
      keys.getFileSystem(source.newDeltaHadoopConf()).getFileStatus(keys);
    } catch (FileNotFoundException usual) {
      return;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    throw new LayoutException(
        "Cannot move the files of %s: they are encrypted, with their keys in other files. Set up parquet.crypto.factory.class as for reading them."
            .formatted(source.dataPath()));
  }

  private boolean mayLink() {
    return Boolean.parseBoolean(spark.conf().get(LINK_SETTING, "true"));
  }

  /**
   * Makes the call that moves one file.
   *
   * @param ofSource where the source has credentials of its own
   */
  private static StorageJob.Call<Task, Moved> transferInto(
      URI table, boolean mayLink, @Nullable SerializableConfiguration ofSource) {
    return (task, hadoop) -> {
      // Named in the attempt, so that a retried or speculative task never writes to a used name.
      Path name = new Path(task.folder() + "part-00000-" + UUID.randomUUID() + ".c000.parquet");
      Path target = new Path(new Path(table), name);
      return new Moved(
          name.toUri().toString(),
          new FileTransfer(ofSource == null ? hadoop : ofSource.value(), hadoop, mayLink)
              .copy(new Path(task.source()), task.bytes(), target));
    };
  }

  /** Empty, or ending in a slash. */
  private String folder(Order order) {
    if (metadata.columnMappingMode() != NoMapping$.MODULE$
        || (Boolean) DeltaConfigs.RANDOMIZE_FILE_PREFIXES().fromMetaData(metadata)) {
      int length = (Integer) DeltaConfigs.RANDOM_PREFIX_LENGTH().fromMetaData(metadata);
      return org.apache.spark.sql.delta.util.Utils.getRandomPrefix(length) + "/";
    }
    return order.partitionValues().entrySet().stream()
        .map(
            value ->
                ExternalCatalogUtils.getPartitionPathString(value.getKey(), value.getValue()) + "/")
        .collect(Collectors.joining());
  }
}
