package io.deltalayout.spark.internal.repartition;

import io.deltalayout.plan.repartition.ConstantStats;
import io.deltalayout.plan.repartition.Placement;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.LiveFile;
import io.deltalayout.spark.internal.write.FileSettings;
import io.deltalayout.spark.internal.write.PerFile;
import io.deltalayout.spark.ops.repartition.RepartitionResult;
import io.deltalayout.table.ColumnKind;
import io.deltalayout.table.PartitionKey;
import io.deltalayout.table.TableColumn;
import io.deltalayout.table.TimePartitioning;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.delta.DeltaColumnMapping;
import org.apache.spark.sql.delta.IdMapping$;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/** Which files keep their bytes, and why the others cannot. */
record FilePlan(List<Reused> reused, Map<String, List<LiveFile>> rewritten) {
  private static final String SPANS = "their rows may belong to several partitions";
  private static final String LACKS = "they do not hold the values of their partition columns";
  private static final String FEATURE = "the table's features want partition columns in every file";

  private static final String ENCRYPTED = "Parquet encryption is set up";

  private static final String DELETED =
      "they hold deleted rows, and deletion vectors are turned off";

  /** Footers do not prove these types constant: they omit NaN, and Spark's usual timestamps. */
  private static final Set<ColumnKind> UNPROVABLE =
      Set.of(
          ColumnKind.FLOAT,
          ColumnKind.DOUBLE,
          ColumnKind.TIMESTAMP,
          ColumnKind.TIMESTAMP_NTZ,
          ColumnKind.BINARY);

  record Reused(LiveFile file, PartitionKey partition, @Nullable String stats) {}

  static FilePlan of(Change change, List<LiveFile> files) {
    FilePlan plan = new FilePlan(new ArrayList<>(), new LinkedHashMap<>());
    Placement placement =
        new Placement(
            change.before().partitioning(), change.after().partitioning(), change.timeSource());
    boolean materializes =
        change.after().features().stream()
            .anyMatch(name -> name.matches("iceberg.*|materializePartitionColumns"));
    boolean hasOwnHours =
        change.readopts()
            && change.before().schema().find(TimePartitioning.HOUR_COLUMN).isPresent();
    boolean unprovable =
        change.demoted().stream().map(TableColumn::type).anyMatch(UNPROVABLE::contains);
    boolean mayEncrypt =
        new FileSettings(change.txn().deltaLog(), change.txn().metadata()).mayEncrypt();
    boolean takesVectors =
        Boolean.parseBoolean(change.after().properties().get("delta.enableDeletionVectors"));
    List<Reused> placed = new ArrayList<>();
    for (LiveFile file : files) {
      Optional<PartitionKey> partition =
          placement.of(file.file(), Scala.javaMap(file.action().partitionValues()));
      if (materializes || mayEncrypt) {
        plan.rewrite(file, mayEncrypt ? ENCRYPTED : FEATURE);
      } else if (file.action().deletionVector() != null && !takesVectors) {
        plan.rewrite(file, DELETED);
      } else if (partition.isEmpty() || hasOwnHours) {
        plan.rewrite(file, SPANS);
      } else if (unprovable) {
        plan.rewrite(file, LACKS);
      } else {
        placed.add(new Reused(file, partition.get(), file.action().stats()));
      }
    }
    if (change.demoted().isEmpty()) {
      plan.reused.addAll(placed);
    } else {
      plan.reuseThoseThatHoldTheirValues(change, placed);
    }
    return plan;
  }

  private void rewrite(LiveFile file, String reason) {
    rewritten.computeIfAbsent(reason, unused -> new ArrayList<>()).add(file);
  }

  private void reuseThoseThatHoldTheirValues(Change change, List<Reused> placed) {
    List<TableColumn> demoted = change.demoted();
    List<HeldValues> questions =
        placed.stream().map(each -> question(change, demoted, each.file())).toList();
    Configuration hadoop = change.txn().deltaLog().newDeltaHadoopConf();
    List<Long> rows = PerFile.map(change.spark(), hadoop, questions, 0, HeldValues::rowsIfHeld);
    for (int i = 0; i < placed.size(); i++) {
      LiveFile file = placed.get(i).file();
      if (rows.get(i) < 0) {
        rewrite(file, LACKS);
      } else {
        String stats =
            ConstantStats.add(file.file(), change.before().partitioning(), demoted, rows.get(i));
        reused.add(new Reused(file, placed.get(i).partition(), stats));
      }
    }
  }

  private static HeldValues question(Change change, List<TableColumn> demoted, LiveFile file) {
    boolean byId = change.txn().metadata().columnMappingMode() == IdMapping$.MODULE$;
    List<HeldValues.Expected> expected = new ArrayList<>();
    for (TableColumn column : demoted) {
      StructField field = change.txn().metadata().schema().apply(column.name());
      String name = column.physicalPath().get(0);
      expected.add(
          new HeldValues.Expected(
              name,
              byId ? DeltaColumnMapping.getColumnId(field) : null,
              field.dataType(),
              Scala.optional(file.action().partitionValues().get(name))
                  .filter(text -> !text.isEmpty())
                  .orElse(null)));
    }
    return new HeldValues(change.locationOf(file), expected);
  }

  List<LiveFile> rewrittenFiles() {
    return rewritten.values().stream().flatMap(List::stream).toList();
  }

  List<RepartitionResult.Step> steps() {
    List<RepartitionResult.Step> steps = new ArrayList<>();
    if (!reused.isEmpty()) {
      steps.add(
          step(
              RepartitionResult.Method.REUSE,
              reused.stream().map(Reused::file).toList(),
              Optional.empty()));
    }
    rewritten.forEach(
        (reason, files) ->
            steps.add(step(RepartitionResult.Method.REWRITE, files, Optional.of(reason))));
    return steps;
  }

  private static RepartitionResult.Step step(
      RepartitionResult.Method method, List<LiveFile> files, Optional<String> note) {
    return new RepartitionResult.Step(
        method, files.size(), files.stream().mapToLong(file -> file.file().bytes()).sum(), note);
  }
}
