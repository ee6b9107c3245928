package io.deltalayout.spark.ops.copy;

import io.deltalayout.spark.delta.Scala;
import io.deltalayout.spark.ops.copy.CopyPlan.PlannedFile;
import io.deltalayout.storage.FileTransfer;
import io.deltalayout.table.DataFile;
import io.deltalayout.table.StatsReader;
import java.io.Serializable;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.catalog.ExternalCatalogUtils;
import org.apache.spark.sql.delta.DeltaConfigs;
import org.apache.spark.sql.delta.NoMapping$;
import org.apache.spark.sql.delta.actions.AddFile;
import org.apache.spark.sql.delta.actions.Metadata;

/** Puts files into the target's folder unchanged, under new names. */
final class FileMover {
  private static final String LINK_SETTING = "spark.deltalayout.copy.link.enabled";

  private final CopyJob job;
  private final boolean mayLink;

  FileMover(CopyJob job) {
    this.job = job;
    this.mayLink = Boolean.parseBoolean(job.spark().conf().get(LINK_SETTING, "true"));
  }

  /** A file in the target's folder that no commit names yet. */
  record Moved(AddFile action, FileTransfer.Method method) {}

  private record Order(URI source, String folder) implements Serializable {}

  private record Receipt(String name, FileTransfer.Method method) implements Serializable {}

  /** Judged by one file: they share a table's folder, unless it is a shallow clone. */
  FileTransfer.Method expectedMethod(PlannedFile file) {
    return Scala.unchecked(
        () ->
            new FileTransfer(job.hadoopConf(), mayLink)
                .expectedMethod(
                    new Path(job.locationOf(file.source())), job.txn().deltaLog().dataPath()));
  }

  /**
   * @param tags of each file's action
   */
  List<Moved> move(List<PlannedFile> files, Function<PlannedFile, Map<String, String>> tags) {
    if (files.isEmpty()) {
      return List.of();
    }
    Function<PlannedFile, String> folderOf = folders();
    List<Order> orders =
        files.stream().map(f -> new Order(job.locationOf(f.source()), folderOf.apply(f))).toList();
    long bytes =
        job.readingSource(() -> expectedMethod(files.get(0))) == FileTransfer.Method.LINK
            ? 0
            : files.stream().mapToLong(file -> file.source().file().bytes()).sum();
    PerFile.Call<Order, Receipt> transfer =
        transferInto(job.txn().deltaLog().dataPath().toUri(), mayLink);
    List<Receipt> receipts = job.readingSource(() -> PerFile.map(job, orders, bytes, transfer));
    long now = System.currentTimeMillis();
    List<Moved> moved = new ArrayList<>();
    for (int i = 0; i < files.size(); i++) {
      PlannedFile file = files.get(i);
      DataFile source = file.source().file();
      AddFile action =
          NewFile.action(
              new Path(receipts.get(i).name()).toUri().toString(),
              file.partitionValues(),
              source.bytes(),
              now,
              StatsReader.rows(source).isPresent()
                  ? source.statsJson().orElseThrow()
                  : "{\"numRecords\":" + file.rows() + "}",
              tags.apply(file));
      moved.add(new Moved(action, receipts.get(i).method()));
    }
    return moved;
  }

  private static PerFile.Call<Order, Receipt> transferInto(URI table, boolean mayLink) {
    return (order, hadoop) -> {
      // Named in the attempt, so that a retried or speculative task never writes to a used name.
      String name = order.folder() + "part-00000-" + UUID.randomUUID() + ".c000.parquet";
      Path target = new Path(new Path(table), name);
      return new Receipt(
          name, new FileTransfer(hadoop, mayLink).copy(new Path(order.source()), target));
    };
  }

  /** Where Delta's own writer would put a file: empty, or ending in a slash. */
  private Function<PlannedFile, String> folders() {
    Metadata table = job.targetMetadata();
    if (table.columnMappingMode() != NoMapping$.MODULE$
        || (Boolean) DeltaConfigs.RANDOMIZE_FILE_PREFIXES().fromMetaData(table)) {
      int length = (Integer) DeltaConfigs.RANDOM_PREFIX_LENGTH().fromMetaData(table);
      return file -> org.apache.spark.sql.delta.util.Utils.getRandomPrefix(length) + "/";
    }
    return file ->
        file.partitionValues().entrySet().stream()
            .map(e -> ExternalCatalogUtils.getPartitionPathString(e.getKey(), e.getValue()) + "/")
            .collect(Collectors.joining());
  }
}
