package io.deltalayout.log;

import io.delta.kernel.Table;
import io.delta.kernel.defaults.engine.DefaultEngine;
import io.delta.kernel.engine.Engine;
import io.delta.kernel.exceptions.TableNotFoundException;
import io.delta.kernel.internal.SnapshotImpl;
import io.delta.kernel.internal.checkpoints.Checkpointer;
import io.delta.kernel.internal.tablefeatures.TableFeature;
import io.deltalayout.LayoutException;
import io.deltalayout.table.DataFile;
import io.deltalayout.table.TableColumn;
import io.deltalayout.table.TableState;
import java.io.IOException;
import java.time.ZoneId;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.ChecksumException;
import org.apache.hadoop.fs.Path;

/** The latest snapshot of a table, read by Delta Kernel with no Spark. */
public final class TableLog {
  static final String FOLDER = "_delta_log";
  private static final int LONGEST_REASON = 200;

  final Engine engine;
  final SnapshotImpl snapshot;
  final Configuration hadoop;
  private final TableState info;

  private TableLog(String name, String location, Configuration hadoop) {
    this.hadoop = hadoop;
    engine = DefaultEngine.create(new LogFiles(hadoop));
    snapshot = (SnapshotImpl) Table.forPath(engine, location).getLatestSnapshot(engine);
    info =
        TableState.of(
            name,
            location,
            snapshot.getVersion(),
            snapshot.getMetadata().getSchemaString(),
            snapshot.getPartitionColumnNames(),
            snapshot.getTableProperties(),
            features(snapshot));
  }

  /**
   * Opens the latest snapshot.
   *
   * @param name what messages call the table
   * @throws LayoutException with a message of one line, if the log cannot be read
   */
  public static TableLog open(String name, Path location, Configuration hadoop) {
    try {
      return new TableLog(name, location.toString(), hadoop);
    } catch (TableNotFoundException e) {
      throw new LayoutException(
          "%s is not a Delta table: its %s folder holds no commit.".formatted(name, FOLDER), e);
    } catch (RuntimeException e) {
      throw unreadable(name, e);
    }
  }

  private static Set<String> features(SnapshotImpl snapshot) {
    Set<String> declared = new HashSet<>(snapshot.getProtocol().getWriterFeatures());
    snapshot.getProtocol().getImplicitlySupportedFeatures().stream()
        .map(TableFeature::featureName)
        .forEach(declared::add);
    return declared;
  }

  public TableState info() {
    return info;
  }

  /** The columns of liquid clustering, if the table has it. */
  public List<TableColumn> clusteringColumns() {
    if (!info.hasLiquidClustering()) {
      return List.of();
    }
    List<List<String>> physicalPaths =
        snapshot.getPhysicalClusteringColumns().orElse(List.of()).stream()
            .map(column -> List.of(column.getNames()))
            .toList();
    return info.dataColumns().stream()
        .filter(column -> physicalPaths.contains(column.physicalPath()))
        .toList();
  }

  /** A guess for progress bars: the number of actions in the last checkpoint. */
  public Optional<Long> expectedFiles() {
    return new Checkpointer(snapshot.getLogPath())
        .readLastCheckpointFile(engine)
        .map(checkpoint -> checkpoint.size);
  }

  /**
   * Streams the live files. Memory follows the commits since the last checkpoint, not the table.
   *
   * @param zone in which to read a partition's timestamp that was written with no offset
   */
  public void forEachFile(ZoneId zone, Consumer<DataFile> consumer) {
    try {
      new FileReplay(this, zone, consumer).run();
    } catch (IOException | RuntimeException e) {
      throw unreadable(info.name(), e);
    }
  }

  static LayoutException unreadable(String table, Exception failure) {
    Throwable root = failure;
    while (root.getCause() != null) {
      root = root.getCause();
    }
    String reason = Objects.requireNonNullElse(root.getMessage(), root.toString());
    String line = reason.lines().findFirst().orElse("");
    if (root instanceof com.fasterxml.jackson.core.JsonProcessingException
        || root instanceof ChecksumException) {
      line = "a commit is cut off or damaged, so restore it from a backup (" + line + ")";
    }
    String shown =
        line.length() > LONGEST_REASON ? line.substring(0, LONGEST_REASON) + "..." : line;
    return new LayoutException("Cannot read the log of %s: %s".formatted(table, shown), failure);
  }
}
