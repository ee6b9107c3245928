package io.deltalayout.spark.internal.dml;

import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.write.DataFolders;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.spark.internal.io.FileCommitProtocol;
import org.apache.spark.sql.delta.actions.FileAction;
import org.apache.spark.sql.delta.files.DelayedCommitProtocol;
import scala.Option;
import scala.collection.immutable.Seq;

/** Delta's way of naming and collecting new files, which also notes the task that wrote each. */
final class TaskNumbers extends DelayedCommitProtocol {
  private static final long serialVersionUID = 1L;

  private final transient Map<String, Integer> taskByPath;

  TaskNumbers(DataFolders folders, Option<String> subfolder, Map<String, Integer> taskByPath) {
    super(
        "delta",
        new Path(folders.root()).toString(),
        folders.randomPrefix() > 0 ? Option.apply(folders.randomPrefix()) : Option.empty(),
        subfolder);
    this.taskByPath = taskByPath;
  }

  /** Spark hands over the tasks' results in the order of their partitions. */
  @Override
  public void commitJob(JobContext job, Seq<FileCommitProtocol.TaskCommitMessage> tasks) {
    List<FileCommitProtocol.TaskCommitMessage> results = Scala.list(tasks);
    for (int task = 0; task < results.size(); task++) {
      for (Object action : Scala.list((Seq<?>) results.get(task).obj())) {
        taskByPath.put(((FileAction) action).path(), task);
      }
    }
    super.commitJob(job, tasks);
  }
}
