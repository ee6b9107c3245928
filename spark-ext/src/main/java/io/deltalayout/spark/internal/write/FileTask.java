package io.deltalayout.spark.internal.write;

import io.deltalayout.cluster.CurveSpec;
import io.deltalayout.parquet.FileRecipe;
import io.deltalayout.parquet.ParquetFiles;
import io.deltalayout.parquet.Reorderer;
import io.deltalayout.parquet.Stitcher;
import io.deltalayout.parquet.Workspace;
import io.deltalayout.parquet.WrittenFile;
import io.deltalayout.spark.internal.delta.LiveFile;
import io.deltalayout.spark.internal.optimize.Rewrite;
import io.deltalayout.table.DataFile;
import io.deltalayout.table.TableColumn;
import io.deltalayout.table.TableState;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.delta.actions.AddFile;
import org.apache.spark.sql.delta.actions.DeletionVectorDescriptor;

/**
 * Rewrites one group on an executor, at the level of Parquet's row groups or columns.
 *
 * @param root the table's folder
 * @param vectors by the path of each file that has one
 */
public record FileTask(
    String root,
    List<DataFile> files,
    Map<String, DeletionVectorDescriptor> vectors,
    CurveSpec curve)
    implements Serializable {
  static FileTask of(TableState table, List<LiveFile> files, CurveSpec curve) {
    Map<String, DeletionVectorDescriptor> vectors =
        files.stream()
            .map(LiveFile::action)
            .filter(file -> file.deletionVector() != null)
            .collect(Collectors.toMap(AddFile::path, AddFile::deletionVector));
    return new FileTask(
        table.location(), files.stream().map(LiveFile::file).toList(), vectors, curve);
  }

  /** With method {@code REWRITTEN}, nothing was done and the group is left to Delta's writer. */
  public record Result(Rewrite.Method method, List<DataFolder.Output> outputs)
      implements Serializable {
    static final Result DECLINED = new Result(Rewrite.Method.REWRITTEN, List.of());
  }

  /** Declines files that lack any of the {@code required} columns. */
  Result run(FileRecipe format, List<TableColumn> required, Configuration hadoop, long memoryBytes)
      throws IOException {
    return new TaskWorkspace(folder(), vectors, hadoop, format.codec(), memoryBytes)
        .run(workspace -> rewrite(format, required, workspace));
  }

  private Result rewrite(FileRecipe format, List<TableColumn> required, Workspace workspace)
      throws IOException {
    Optional<ParquetFiles> opened =
        ParquetFiles.open(new Path(root), files, format.schema(), workspace);
    if (opened.isEmpty() || !required.stream().allMatch(opened.get()::holds)) {
      return Result.DECLINED;
    }
    ParquetFiles parquet = opened.get();
    Optional<WrittenFile> stitched =
        curve.keys().isEmpty() ? Stitcher.stitch(parquet, format, workspace) : Optional.empty();
    if (stitched.isPresent()) {
      return result(Rewrite.Method.STITCHED, List.of(stitched.get()));
    }
    CurveSpec fitted = curve.withRowGroupsOfAtLeast(parquet.rowsThatRepayDictionaries());
    return new Reorderer(parquet, format, fitted.shape(parquet.liveRows()), workspace)
        .reorder(fitted.keys(), fitted)
        .map(written -> result(Rewrite.Method.REORDERED, written))
        .orElse(Result.DECLINED);
  }

  private Result result(Rewrite.Method method, List<WrittenFile> written) {
    return new Result(method, written.stream().map(folder()::output).toList());
  }

  private DataFolder folder() {
    return DataFolder.beside(root, files.get(0).path());
  }
}
