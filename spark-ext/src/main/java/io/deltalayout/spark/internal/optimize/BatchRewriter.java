package io.deltalayout.spark.internal.optimize;

import io.deltalayout.cluster.Goal;
import io.deltalayout.cluster.RewriteGroup;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.LiveFile;
import io.deltalayout.spark.internal.delta.TableRef;
import io.deltalayout.spark.internal.write.DataFolder;
import io.deltalayout.spark.internal.write.FileRewriter;
import io.deltalayout.spark.internal.write.FileTask;
import io.deltalayout.spark.internal.write.RowRewriter;
import io.deltalayout.storage.Parallel;
import io.deltalayout.table.DataFile;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.spark.sql.delta.Snapshot;
import org.apache.spark.sql.delta.actions.AddFile;

/** Writes the new files for a batch of groups, each in the fastest way that is right for it. */
final class BatchRewriter {
  private final TableRef table;
  private final Snapshot snapshot;
  private final Goal goal;
  private final Map<String, LiveFile> byPath;
  private final FileRewriter fileRewriter;

  BatchRewriter(TableRef table, Snapshot snapshot, Goal goal, List<LiveFile> files) {
    this.table = table;
    this.snapshot = snapshot;
    this.goal = goal;
    this.byPath =
        files.stream().collect(Collectors.toMap(live -> live.file().path(), live -> live));
    this.fileRewriter = new FileRewriter(table.spark(), snapshot, table.describe(snapshot));
  }

  List<Rewrite> rewrite(List<RewriteGroup> groups) {
    List<FileTask.Result> results = fileRewriter.run(goal, groups, this::inputs);
    List<Rewrite> rewrites = new ArrayList<>();
    List<RewriteGroup> declined = new ArrayList<>();
    for (int i = 0; i < groups.size(); i++) {
      FileTask.Result result = results.get(i);
      if (result.method() == Rewrite.Method.REWRITTEN) {
        declined.add(groups.get(i));
      } else {
        rewrites.add(replace(groups.get(i), result.outputs(), result.method(), Map.of()));
      }
    }
    if (!declined.isEmpty()) {
      RowRewriter rows = new RowRewriter(table, snapshot, goal);
      rewrites.addAll(Parallel.map(declined, group -> rewriteRows(rows, group)));
    }
    return rewrites;
  }

  private Rewrite rewriteRows(RowRewriter rows, RewriteGroup group) {
    List<AddFile> written = rows.rewrite(group, inputs(group));
    return replace(
        group,
        written.stream()
            .map(f -> new DataFolder.Output(f.path(), f.size(), f.modificationTime(), f.stats()))
            .toList(),
        Rewrite.Method.REWRITTEN,
        written.isEmpty() ? Map.of() : Scala.javaMap(written.get(0).tagsOrEmpty()));
  }

  private List<LiveFile> inputs(RewriteGroup group) {
    return group.files().stream()
        .map(file -> Objects.requireNonNull(byPath.get(file.path())))
        .toList();
  }

  private Rewrite replace(
      RewriteGroup group,
      List<DataFolder.Output> outputs,
      Rewrite.Method method,
      Map<String, String> writerTags) {
    List<LiveFile> inputs = inputs(group);
    Map<String, String> tags = new HashMap<>(writerTags);
    tags.putAll(group.outputTags(goal));
    List<LiveFile> added = new ArrayList<>();
    for (DataFolder.Output file : outputs) {
      // The old partition values: Delta's writer reads a timestamp back from a folder's local time.
      AddFile action = file.added(inputs.get(0).action().partitionValues(), tags, false);
      added.add(
          new LiveFile(
              action,
              new DataFile(
                  file.path(),
                  file.bytes(),
                  file.modifiedAtMillis(),
                  group.partition(),
                  file.stats(),
                  0,
                  tags)));
    }
    return new Rewrite(inputs, added, method);
  }
}
