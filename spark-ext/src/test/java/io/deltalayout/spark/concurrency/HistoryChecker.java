package io.deltalayout.spark.concurrency;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.hadoop.ParquetReader;
import org.apache.parquet.hadoop.example.GroupReadSupport;
import org.apache.spark.sql.delta.actions.Action;
import org.apache.spark.sql.delta.actions.AddFile;
import org.apache.spark.sql.delta.actions.CommitInfo;
import org.apache.spark.sql.delta.actions.FileAction;
import org.apache.spark.sql.delta.actions.RemoveFile;
import org.apache.spark.sql.delta.deletionvectors.RoaringBitmapArray;
import org.apache.spark.sql.delta.deletionvectors.StoredBitmap$;
import org.apache.spark.sql.delta.storage.dv.HadoopFileSystemDVStore;

/**
 * Follows the log, and holds each version to the model. It reads the files without Spark, so that
 * it keeps ahead of VACUUM and shares no reader with the code under test.
 */
final class HistoryChecker {
  private final long seed;
  private final Path table;
  private final Configuration hadoop = new Configuration();
  private final Model model = new Model();
  private final Map<String, List<Map.Entry<Model.Key, Long>>> liveFiles = new HashMap<>();
  private final Set<Integer> committed = new HashSet<>();
  private final Map<String, Integer> commitsByOperation = new TreeMap<>();
  private long nextVersion = 1;

  HistoryChecker(long seed, Path table) {
    this.seed = seed;
    this.table = table;
  }

  Model model() {
    return model;
  }

  /** The numbers of the operations that have a commit. */
  Set<Integer> committed() {
    return committed;
  }

  Map<String, Integer> commitsByOperation() {
    return commitsByOperation;
  }

  void catchUp() throws IOException {
    for (; Files.exists(commitFile()); nextVersion++) {
      List<Action> actions =
          Files.readAllLines(commitFile()).stream().map(Action::fromJson).toList();
      CommitInfo commit = (CommitInfo) actions.get(0);
      advanceModel(commit);
      advanceTable(actions);
      List<Map.Entry<Model.Key, Long>> rows =
          liveFiles.values().stream().flatMap(List::stream).toList();
      if (rows.size() != model.rows().size() || !Set.copyOf(rows).equals(model.rows().entrySet())) {
        assertThat(rows)
            .as("version %s: %s", nextVersion, commit.json())
            .containsExactlyInAnyOrderElementsOf(model.rows().entrySet());
      }
    }
  }

  private Path commitFile() {
    return table.resolve(String.format(Locale.ROOT, "_delta_log/%020d.json", nextVersion));
  }

  /** Automatic maintenance carries the number of the write before it. */
  private void advanceModel(CommitInfo commit) {
    commitsByOperation.merge(commit.operation(), 1, Integer::sum);
    Operation operation = Operation.draw(seed, Integer.parseInt(commit.userMetadata().get()));
    boolean isFirst = committed.add(operation.number());
    if (commit.operation().matches("OPTIMIZE|VACUUM.*")) {
      return;
    }
    if (isFirst && operation.kind() != Operation.Kind.EXPIRE) {
      model.apply(operation, nextVersion);
    } else {
      assertThat(commit.operation()).as("a second commit of %s", operation).isEqualTo("DELETE");
      model.expire(((Number) commit.readVersion().get()).longValue());
    }
  }

  private void advanceTable(List<Action> actions) throws IOException {
    for (Action action : actions) {
      if (action instanceof RemoveFile file) {
        assertThat(liveFiles.remove(id(file)))
            .as("version %s removes %s", nextVersion, file)
            .isNotNull();
      }
    }
    for (Action action : actions) {
      if (action instanceof AddFile file) {
        liveFiles.put(id(file), read(file));
      }
    }
  }

  private static String id(FileAction file) {
    return file.path() + (file.deletionVector() == null ? "" : file.deletionVector().uniqueId());
  }

  private List<Map.Entry<Model.Key, Long>> read(AddFile file) throws IOException {
    var root = new org.apache.hadoop.fs.Path(table.toUri());
    RoaringBitmapArray deleted =
        file.deletionVector() == null
            ? new RoaringBitmapArray()
            : StoredBitmap$.MODULE$
                .create(file.deletionVector(), root)
                .load(new HadoopFileSystemDVStore(hadoop));
    LocalDate day = LocalDate.parse(file.partitionValues().apply("layout_date"));
    List<Map.Entry<Model.Key, Long>> rows = new ArrayList<>();
    var path = new org.apache.hadoop.fs.Path(root, file.toPath());
    try (ParquetReader<Group> reader =
        ParquetReader.builder(new GroupReadSupport(), path).withConf(hadoop).build()) {
      long index = 0;
      for (Group row = reader.read(); row != null; row = reader.read()) {
        if (!deleted.contains(index++)) {
          rows.add(Map.entry(new Model.Key(day, row.getLong("id", 0)), row.getLong("v", 0)));
        }
      }
    }
    return rows;
  }
}
