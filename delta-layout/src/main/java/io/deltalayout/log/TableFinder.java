package io.deltalayout.log;

import io.deltalayout.LayoutException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** Finds the Delta tables at or under a path. */
public final class TableFinder {
  /** Deep enough for warehouse/catalog/database/table, and no walk of a whole bucket. */
  private static final int DEEPEST = 4;

  private TableFinder() {}

  /**
   * Returns qualified locations, in the order of their names.
   *
   * @throws LayoutException with a message of one line, if there is none
   */
  public static List<Path> under(String location, Configuration hadoop) {
    try {
      Path given = new Path(location);
      FileSystem files = given.getFileSystem(hadoop);
      Path root = files.makeQualified(given);
      if (!files.exists(root)) {
        throw new LayoutException(location + " does not exist.");
      }
      List<Path> tables = new ArrayList<>();
      if (files.getFileStatus(root).isDirectory()) {
        collect(files, root.getName().equals(TableLog.FOLDER) ? root.getParent() : root, 0, tables);
      }
      if (tables.isEmpty()) {
        throw LayoutException.of(
            "%s is not a Delta table or a folder of them: it has no %s. Plain Parquet needs CONVERT TO DELTA first.",
            location, TableLog.FOLDER);
      }
      return tables;
    } catch (IOException | IllegalArgumentException e) {
      throw TableLog.unreadable(location, e);
    }
  }

  private static void collect(FileSystem files, Path folder, int depth, List<Path> tables)
      throws IOException {
    if (files.exists(new Path(folder, TableLog.FOLDER))) {
      tables.add(folder);
    } else if (depth < DEEPEST) {
      FileStatus[] children = files.listStatus(folder);
      Arrays.sort(children);
      for (FileStatus child : children) {
        if (child.isDirectory() && mayHoldTables(child.getPath().getName())) {
          collect(files, child.getPath(), depth + 1, tables);
        }
      }
    }
  }

  /** Hidden folders and the partitions of a Parquet table do not. */
  private static boolean mayHoldTables(String name) {
    return !name.startsWith(".") && !name.contains("=");
  }
}
