package io.deltalayout.parquet;

import org.apache.hadoop.fs.Path;

/** A new data file, with its statistics as Delta's JSON. */
public record WrittenFile(Path path, long bytes, long modifiedAtMillis, String stats) {}
