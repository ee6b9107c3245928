package io.deltalayout.benchmarks;

import io.deltalayout.table.ByteSize;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** One way to lay out a table, with its own copy of the table. */
interface Contender {
  String name();

  /** Takes the table as it now is as the state that {@link #reset} returns to. */
  void mark();

  void reset();

  void optimize();

  void append(Function<SparkSession, Dataset<Row>> rows);

  Dataset<Row> rows();

  /** The median seconds of {@link #optimize} from the table's present state. */
  default double time() {
    mark();
    return Timing.median(
        () -> {
          reset();
          return this;
        },
        Contender::optimize);
  }

  record Reading(double megabytes, double seconds) {}

  /** What a query of every column really reads, by Hadoop's count, and how long it takes. */
  default Reading read(String filter) {
    Runnable query = () -> Bench.digest(rows().where(filter));
    IntStream.range(0, Timing.RUNS).forEach(warmUp -> query.run());
    long before = bytesRead();
    double seconds = Timing.median(() -> query, Runnable::run);
    return new Reading((double) (bytesRead() - before) / Timing.RUNS / ByteSize.MB, seconds);
  }

  private static long bytesRead() {
    return org.apache.hadoop.fs.FileSystem.getGlobalStorageStatistics()
        .get("file")
        .getLong("bytesRead");
  }

  /** Fails the run unless both hold the same rows. */
  default void requireSameRowsAs(Contender other) {
    if (!Bench.digest(rows()).equals(Bench.digest(other.rows()))) {
      throw new IllegalStateException(name() + " and " + other.name() + " hold different rows");
    }
  }
}
