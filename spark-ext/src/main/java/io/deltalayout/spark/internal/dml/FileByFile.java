package io.deltalayout.spark.internal.dml;

import io.deltalayout.LayoutException;
import io.deltalayout.spark.internal.catalyst.Rdds;
import io.deltalayout.spark.internal.catalyst.Scala;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.spark.Dependency;
import org.apache.spark.Partition;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.FilePartition;
import org.apache.spark.sql.execution.datasources.FileScanRDD;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import scala.collection.Iterator;

/**
 * Runs a scan, and the row-by-row steps above it, with one whole file in each partition. Spark
 * would cut the files up and pack the pieces by size, which mixes rows from distant times.
 */
final class FileByFile extends RDD<InternalRow> {
  private static final long serialVersionUID = 1L;

  private final RDD<InternalRow> rows;
  private final transient Partition[] tasks;

  private FileByFile(RDD<InternalRow> rows, Partition[] tasks) {
    super(rows.sparkContext(), Scala.emptySeq(), Rdds.ROWS);
    this.rows = rows;
    this.tasks = tasks;
  }

  /** Partition {@code i} yields the rows of file {@code i}, in their order. */
  static RDD<InternalRow> of(RDD<InternalRow> rows, TouchedFiles files) {
    // Spark plans no scan if it can tell that a DELETE keeps no row.
    if (rows.getNumPartitions() == 0) {
      return rows;
    }
    Map<String, List<PartitionedFile>> pieces =
        Scala.stream(scanUnder(rows).filePartitions())
            .flatMap(task -> Arrays.stream(task.files()))
            .sorted(Comparator.comparingLong(PartitionedFile::start))
            .collect(Collectors.groupingBy(piece -> piece.toPath().toString()));
    Partition[] tasks = new Partition[files.count()];
    for (int i = 0; i < tasks.length; i++) {
      List<PartitionedFile> own = new ArrayList<>();
      files
          .locations(i)
          .forEach(file -> own.addAll(Objects.requireNonNullElse(pieces.remove(file), List.of())));
      tasks[i] = new FilePartition(i, own.toArray(PartitionedFile[]::new));
    }
    if (!pieces.isEmpty()) {
      throw new IllegalStateException("No task would read " + pieces.keySet());
    }
    return new FileByFile(rows, tasks);
  }

  private static FileScanRDD scanUnder(RDD<?> rows) {
    if (rows instanceof FileScanRDD scan) {
      return scan;
    }
    List<Dependency<?>> inputs = Scala.list(rows.dependencies());
    if (inputs.size() != 1 || !(inputs.get(0) instanceof org.apache.spark.OneToOneDependency)) {
      throw new LayoutException(
          "This Spark does not scan Parquet files in the usual way, so rows cannot be kept in"
              + " order. Set spark.deltalayout.clustering.enabled to false.");
    }
    return scanUnder(inputs.get(0).rdd());
  }

  @Override
  public Partition[] getPartitions() {
    return tasks;
  }

  /** Each step hands its partition down unread, and the scan reads the files that it names. */
  @Override
  public Iterator<InternalRow> compute(Partition task, TaskContext context) {

    return rows.iterator(task, context);
  }
}
