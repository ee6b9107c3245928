package io.deltalayout.plan;

import io.deltalayout.cluster.CurveSpec;
import io.deltalayout.parquet.OldFile;
import io.deltalayout.parquet.ParquetFiles;
import io.deltalayout.parquet.PartitionRule;
import io.deltalayout.parquet.Reorderer;
import io.deltalayout.parquet.Shape;
import io.deltalayout.parquet.Stitcher;
import io.deltalayout.parquet.Workspace;
import io.deltalayout.parquet.WrittenFile;
import io.deltalayout.table.DataFile;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What one executor task does to some files of a table, at the level of Parquet's columns. */
public record FileTask(List<OldFile> files, Work work) implements Serializable {
  /** Makes the new files, or throws {@link Declined}. */
  public sealed interface Work extends Serializable {
    List<WrittenFile> run(ParquetFiles files, Workspace workspace) throws IOException;

    /** About how many files come of it. */
    long outputFiles(long bytes);
  }

  /**
   * Writes the files' rows into one partition.
   *
   * @param partition as the log spells its values
   * @param mayStitch false if old bytes and statistics are not to be trusted
   */
  public record Gather(CurveSpec curve, List<@Nullable String> partition, boolean mayStitch)
      implements Work {
    @Override
    public List<WrittenFile> run(ParquetFiles files, Workspace workspace) throws IOException {
      Optional<WrittenFile> stitched =
          mayStitch && curve.keys().isEmpty()
              ? Stitcher.stitch(files, partition, workspace)
              : Optional.empty();
      if (stitched.isPresent()) {
        return List.of(stitched.get());
      }
      CurveSpec fitted =
          curve.keys().isEmpty()
              ? curve
              : curve.withRowGroupsOfAtLeast(files.rowsThatRepayDictionaries());
      return new Reorderer(files, fitted.shape(files.liveRows()), workspace)
          .reorder(fitted.keys(), fitted, partition);
    }

    @Override
    public long outputFiles(long bytes) {
      return curve.files();
    }
  }

  /** Writes each row into the partition that its values give it. */
  public record Scatter(PartitionRule rule, long fileBytes) implements Work {
    @Override
    public List<WrittenFile> run(ParquetFiles files, Workspace workspace) throws IOException {
      return new Reorderer(files, Shape.ofSplit(files, fileBytes), workspace).split(rule);
    }

    @Override
    public long outputFiles(long bytes) {
      return bytes / fileBytes + 1;
    }
  }

  public List<DataFile> entries() {
    return files.stream().map(OldFile::entry).toList();
  }

  public long bytes() {
    return DataFile.bytes(entries());
  }
}
