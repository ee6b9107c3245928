package io.deltalayout.spark.internal.write;

import io.deltalayout.LayoutException;
import io.deltalayout.parquet.WrittenFile;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.LayoutTransaction;
import io.deltalayout.storage.FileTransfer;
import io.deltalayout.storage.WriteMethod;
import io.deltalayout.table.DataFile;
import java.io.Serializable;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.delta.DeltaLog;
import org.apache.spark.util.SerializableConfiguration;
import org.jspecify.annotations.Nullable;

/**
 * Puts files into a table's folder unchanged, under new names.
 *
 * @param source the table that the files belong to now
 */
public record FileMover(SparkSession spark, DeltaLog source, LayoutTransaction txn) {
  private static final String LINK_SETTING = "spark.deltalayout.copy.link.enabled";

  /**
   * A file to move, and what the log is to say of it afterwards.
   *
   * @param partitionValues as the log spells them
   */
  public record Order(
      DataFile file,
      List<@Nullable String> partitionValues,
      @Nullable String stats,
      Map<String, String> tags)
      implements Serializable {}

  public WriteMethod expectedMethod(DataFile file) {
    return expectedMethod(file, source.newDeltaHadoopConf(), txn.deltaLog().newDeltaHadoopConf());
  }

  private WriteMethod expectedMethod(DataFile file, Configuration from, Configuration to) {
    boolean mayLink = Boolean.parseBoolean(spark.conf().get(LINK_SETTING, "true"));
    FileTransfer transfer = new FileTransfer(from, to, mayLink);
    return Scala.unchecked(() -> transfer.expectedMethod(locate(file), txn.deltaLog().dataPath()));
  }

  private Path locate(DataFile file) {
    return DataFile.locate(source.dataPath(), file.path());
  }

  /** Returns the new files in the order of the old. */
  public List<WrittenFile> move(List<Order> orders) {
    if (orders.isEmpty()) {
      return List.of();
    }
    Configuration to = txn.deltaLog().newDeltaHadoopConf();
    boolean hasOwnCredentials = !source.options().equals(txn.deltaLog().options());
    Configuration from = hasOwnCredentials ? source.newDeltaHadoopConf() : to;
    Stream.of(orders.get(0), orders.get(orders.size() - 1))
        .distinct()
        .forEach(order -> refuseKeysKeptApart(locate(order.file), from));
    // One file stands for all: they share a table's folder, unless it is a shallow clone.
    boolean links = expectedMethod(orders.get(0).file, from, to) == WriteMethod.LINK;
    SerializableConfiguration ofSource =
        hasOwnCredentials ? new SerializableConfiguration(from) : null;
    DataFolders folders = DataFolders.of(txn);
    URI root = source.dataPath().toUri();
    ExecutorJob.OfItem<Order, WrittenFile> transfer =
        (order, hadoop) -> {
          String name = folders.newFile(order.partitionValues, "");
          long bytes = order.file.bytes();
          WriteMethod method =
              new FileTransfer(ofSource == null ? hadoop : ofSource.value(), hadoop, links)
                  .copy(
                      DataFile.locate(new Path(root), order.file.path()),
                      bytes,
                      DataFile.locate(new Path(folders.root()), name));
          return new WrittenFile(
              name,
              order.partitionValues,
              bytes,
              System.currentTimeMillis(),
              order.stats,
              order.tags,
              method);
        };
    long bytesToRead = links ? 0 : orders.stream().mapToLong(order -> order.file.bytes()).sum();
    List<WrittenFile> written = ExecutorJob.calls(spark, to, orders, bytesToRead, transfer);
    written.forEach(file -> txn.route().took(file.method()));
    return written;
  }

  /** A session with no encryption can neither rewrite such a file nor tell it by its log. */
  private void refuseKeysKeptApart(Path file, Configuration hadoop) {
    String name = "_KEY_MATERIAL_FOR_" + file.getName() + ".json";
    Path keys = new Path(file.getParent(), new Path(null, null, name));
    if (Scala.unchecked(() -> keys.getFileSystem(hadoop).exists(keys))) {
      throw LayoutException.of(
          "Cannot move the files of %s: they are encrypted, with their keys in other files. Set up parquet.crypto.factory.class as for reading them.",
          source.dataPath());
    }
  }
}
