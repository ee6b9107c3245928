package io.deltalayout.spark.internal.dml;

import io.deltalayout.parquet.FileRecipe;
import io.deltalayout.parquet.RowWriter;
import io.deltalayout.spark.internal.catalyst.Rdds;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.DeltaShim;
import io.deltalayout.spark.internal.write.DataFolder;
import io.deltalayout.spark.internal.write.RowsToFile;
import io.deltalayout.spark.internal.write.Shredder;
import io.deltalayout.spark.internal.write.WriteRules;
import io.deltalayout.table.Schema;
import io.deltalayout.table.TableColumn;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.FileSourceMetadataAttribute;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;
import org.apache.spark.sql.delta.ColumnWithDefaultExprUtils;
import org.apache.spark.sql.delta.actions.FileAction;
import org.apache.spark.sql.delta.actions.Metadata;
import org.apache.spark.sql.execution.datasources.parquet.SparkToParquetSchemaConverter;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.SerializableConfiguration;
import org.apache.spark.util.Utils;
import scala.Tuple2;

/**
 * Writes the files of a statement with our own encoder. Delta's writer would need a task for each
 * file, and takes about twice as long for each row.
 */
final class DirectWriter {
  /** Delta's plan carries each row's id and commit version, as two more columns. */
  private static final Set<String> HANDLED_FEATURES = Set.of("rowTracking");

  /** Rows that are ready for a data file. */
  record Rows(List<Attribute> columns, Supplier<RDD<InternalRow>> run) {}

  private final OrderedTransaction txn;
  private final TouchedFiles files;
  private final WriteRules rules;
  private final RowsToFile task;

  private DirectWriter(
      OrderedTransaction txn, TouchedFiles files, WriteRules rules, RowsToFile task) {
    this.txn = txn;
    this.files = files;
    this.rules = rules;
    this.task = task;
  }

  /** Empty where only Delta's writer can make the files that the table or the session asks for. */
  static Optional<DirectWriter> of(OrderedTransaction txn, TouchedFiles files, Dataset<Row> rows) {
    SparkSession spark = rows.sparkSession();
    SQLConf settings = spark.sessionState().conf().clone();
    Metadata table = txn.metadata();
    WriteRules rules = new WriteRules(spark, txn.snapshot(), files.table());
    if (!rules.allowOurEncoder(HANDLED_FEATURES)
        // The rules are those of the table before a MERGE evolved it.
        || !table.equals(txn.snapshot().metadata())
        || ColumnWithDefaultExprUtils.hasIdentityColumn(table.schema())
        // To SQL, 0.0 and -0.0 would be one partition.
        || table
            .partitionSchema()
            .exists(
                field ->
                    field.dataType() instanceof DoubleType || field.dataType() instanceof FloatType)
        || !Shredder.knows(rows.schema())) {
      return Optional.empty();
    }
    List<Attribute> columns = txn.forWriting(rows).columns();
    int[] ordinals = storedOrdinals(columns, table);
    StructType stored =
        DataTypeUtils.fromAttributes(
            Scala.seq(
                Arrays.stream(ordinals)
                    .mapToObj(columns::get)
                    // Or a reader of the footer's schema would take the row ids for Spark's own
                    // columns.
                    .map(FileSourceMetadataAttribute::cleanupFileSourceMetadataInformation)
                    .toList()));
    settings.setConfString(SQLConf.PARQUET_OUTPUT_TIMESTAMP_TYPE().key(), "TIMESTAMP_MICROS");
    RowWriter.Format format =
        new RowWriter.Format(
            new SparkToParquetSchemaConverter(settings).convert(stored).toString(),
            withColumnsOf(stored, rules.format()),
            files.areClustered() ? RowWriter.Grain.FINE : RowWriter.Grain.USUAL,
            Map.of(
                "org.apache.spark.version", org.apache.spark.package$.MODULE$.SPARK_VERSION_SHORT(),
                "org.apache.spark.sql.parquet.row.metadata", stored.json()));
    return format.isWritable()
        ? Optional.of(
            new DirectWriter(
                txn,
                files,
                rules,
                new RowsToFile(format, stored, Arrays.stream(ordinals).boxed().toList())))
        : Optional.empty();
  }

  /** In Delta's order, so that OPTIMIZE can join the file to its neighbours. */
  private static int[] storedOrdinals(List<Attribute> columns, Metadata table) {
    List<String> names = columns.stream().map(Attribute::name).toList();
    List<String> partitionColumns = List.of(table.physicalPartitionSchema().fieldNames());
    return Stream.concat(
            names.stream().filter(name -> !partitionColumns.contains(name)),
            DeltaShim.writesPartitionColumns(table) ? partitionColumns.stream() : Stream.empty())
        .mapToInt(names::indexOf)
        .toArray();
  }

  /** Adds the columns of row tracking, which no table's schema lists. */
  private static FileRecipe withColumnsOf(StructType stored, FileRecipe format) {
    Map<List<String>, TableColumn> columns = new LinkedHashMap<>();
    Stream.of(format.schema(), Schema.parse(stored.json(), false))
        .flatMap(schema -> schema.columns().stream())
        .forEach(column -> columns.putIfAbsent(column.physicalPath(), column));
    return new FileRecipe(
        new Schema(List.copyOf(columns.values())), format.stats(), format.codec());
  }

  /**
   * Writes a successor for each old file.
   *
   * @param rows has file {@code i} in partition {@code i}
   */
  List<FileAction> replace(Dataset<Row> rows) {
    RDD<InternalRow> byFile = txn.forWriting(rows).run().get();
    if (byFile.getNumPartitions() != files.count() && byFile.getNumPartitions() != 0) {
      throw new IllegalStateException("Spark did not keep one partition for each file.");
    }
    return write(byFile, files::folderOf, files::inFewerTasks, files::successor);
  }

  /** Adds a file for each partition of the rows, to a table that is not partitioned. */
  List<FileAction> add(Dataset<Row> rows) {
    return write(
        txn.forWriting(rows).run().get(),
        file -> files.folderOf(0),
        UnaryOperator.identity(),
        (file, output) -> output.added(Scala.map(Map.<String, String>of()), Map.of(), true));
  }

  private List<FileAction> write(
      RDD<InternalRow> byFile,
      IntFunction<DataFolder> folder,
      UnaryOperator<RDD<byte[]>> inTasks,
      BiFunction<Integer, DataFolder.Output, FileAction> action) {
    JavaSparkContext context = JavaSparkContext.fromSparkContext(byFile.sparkContext());
    Broadcast<SerializableConfiguration> hadoop =
        context.broadcast(new SerializableConfiguration(rules.hadoop()));
    String root = files.table().location();
    String[] prefixes =
        IntStream.range(0, byFile.getNumPartitions())
            .mapToObj(file -> folder.apply(file).prefix().intern())
            .toArray(String[]::new);
    RowsToFile shared = task;
    // As bytes, because the application may have chosen Kryo, which cannot serialize a record.
    JavaRDD<byte[]> outputs =
        Rdds.java(byFile)
            .mapPartitionsWithIndex(
                (file, its) ->
                    shared
                        .run(its, new DataFolder(root, prefixes[file]), hadoop.value().value())
                        .stream()
                        .map(output -> Utils.serialize(new Tuple2<>(file, output)))
                        .iterator(),
                false);
    try {
      List<FileAction> written = new ArrayList<>();
      for (byte[] bytes :
          JavaRDD.fromRDD(inTasks.apply(outputs.rdd()), outputs.classTag()).collect()) {
        Tuple2<Integer, DataFolder.Output> output =
            Utils.deserialize(bytes, DirectWriter.class.getClassLoader());
        written.add(action.apply(output._1(), output._2()));
      }
      return written;
    } finally {
      hadoop.destroy(false);
    }
  }
}
