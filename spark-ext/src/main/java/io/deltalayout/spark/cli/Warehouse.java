package io.deltalayout.spark.cli;

import io.deltalayout.spark.internal.catalyst.CatalogShim;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.table.SqlText;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.catalog.CatalogStorageFormat;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTableType;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/** An embedded Spark has no metastore, so the tables of earlier runs are found by their folders. */
final class Warehouse {
  private Warehouse() {}

  static void registerTables(SparkSession spark, Path warehouse) {
    for (Path folder : folders(warehouse)) {
      String name = folder.getFileName().toString();
      if (name.matches("\\w+\\.db")) {
        String database = name.substring(0, name.length() - ".db".length());
        spark.sql("CREATE DATABASE IF NOT EXISTS " + SqlText.identifier(database));
        folders(folder).forEach(table -> register(spark, database, table));
      } else {
        register(spark, "default", folder);
      }
    }
  }

  /** As a managed table, which DROP TABLE deletes. SQL refuses one over existing files. */
  private static void register(SparkSession spark, String database, Path folder) {
    String name = folder.getFileName().toString();
    if (!name.matches("[a-z0-9_]+") || !Files.isDirectory(folder.resolve("_delta_log"))) {
      return;
    }
    CatalogTable table =
        CatalogShim.deltaTable(
            new TableIdentifier(name, Option.apply(database)),
            CatalogTableType.MANAGED(),
            CatalogStorageFormat.empty(),
            new StructType(),
            Scala.emptySeq(),
            Scala.emptyMap(),
            Option.empty());
    Scala.run(() -> spark.sessionState().catalog().createTable(table, true, false));
  }

  private static List<Path> folders(Path parent) {
    if (!Files.isDirectory(parent)) {
      return List.of();
    }
    try (Stream<Path> entries = Files.list(parent)) {
      return entries.filter(Files::isDirectory).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
