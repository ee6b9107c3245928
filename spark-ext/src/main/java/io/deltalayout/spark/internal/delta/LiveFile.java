package io.deltalayout.spark.internal.delta;

import io.deltalayout.table.DataFile;
import org.apache.spark.sql.delta.actions.AddFile;

/** A live file twice over: Delta's action for commits, and our model for planners. */
public record LiveFile(AddFile action, DataFile file) {}
