package io.deltalayout.spark.internal.copy;

import io.deltalayout.cluster.FileTags;
import io.deltalayout.plan.copy.FileCompatibility;
import io.deltalayout.plan.copy.FileDemands;
import io.deltalayout.spark.internal.catalyst.Plans;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.copy.CopyPlan.PlannedFile;
import io.deltalayout.spark.internal.delta.LiveFile;
import io.deltalayout.spark.internal.delta.PartitionValues;
import io.deltalayout.spark.internal.delta.Snapshots;
import io.deltalayout.table.PartitionScheme;
import io.deltalayout.table.Schema;
import io.deltalayout.table.StatsReader;
import io.deltalayout.table.TableColumn;
import java.net.URI;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.delta.actions.AddFile;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/** Finds each source file's partition in the target, and whether it can go there unchanged. */
final class FilePlanner {
  private final CopyJob job;
  private final FileCompatibility compatibility;

  FilePlanner(CopyJob job) {
    this.job = job;
    this.compatibility =
        new FileCompatibility(
            new FileDemands(
                job.sourceInfo(),
                job.source().metadata().schemaString(),
                job.sourceSettings().mayEncrypt()),
            new FileDemands(
                job.targetInfo(),
                job.targetMetadata().schemaString(),
                job.targetSettings().mayEncrypt()),
            job.newPartitionValues().keySet().stream()
                .map(name -> name.toLowerCase(Locale.ROOT))
                .collect(Collectors.toSet()));
  }

  /**
   * @param mayBeVacuumed whether to make sure that every file still exists
   */
  List<PlannedFile> plan(List<LiveFile> sourceFiles, boolean mayBeVacuumed) {
    List<LiveFile> files =
        sourceFiles.stream()
            .sorted(Comparator.comparing(LiveFile::file, FileTags.INGESTION_ORDER))
            .toList();
    Map<URI, Footer> footers =
        Footer.read(job, files.stream().filter(f -> mayBeVacuumed || needsFooter(f)).toList());
    Function<AddFile, Map<String, @Nullable String>> valuesOf = targetPartitionValues(files);
    PartitionScheme partitioning = job.targetInfo().partitioning();
    ZoneId zone = Snapshots.sessionZone(job.spark());
    List<PlannedFile> planned = new ArrayList<>();
    for (LiveFile file : files) {
      Optional<Footer> footer =
          footers.isEmpty()
              ? Optional.empty()
              : Optional.ofNullable(footers.get(job.locationOf(file)));
      long rows =
          footer.map(Footer::rows).orElseGet(() -> StatsReader.rows(file.file()).orElseThrow());
      Map<String, @Nullable String> values = valuesOf.apply(file.action());
      planned.add(
          new PlannedFile(
              file,
              values,
              partitioning.partitionOf(values, zone),
              rows - file.file().deletedRows(),
              compatibility
                  .obstacleInLog(file.file())
                  .or(
                      () ->
                          footer
                              .filter(unused -> compatibility.needsFooters())
                              .flatMap(
                                  read -> compatibility.obstacleInFooter(read.schemaJson())))));
    }
    return planned;
  }

  private boolean needsFooter(LiveFile file) {
    return StatsReader.rows(file.file()).isEmpty()
        || (compatibility.needsFooters() && compatibility.obstacleInLog(file.file()).isEmpty());
  }

  /** A value that stays is carried over as text, so that no time zone or parser can alter it. */
  private Function<AddFile, Map<String, @Nullable String>> targetPartitionValues(
      List<LiveFile> files) {
    List<String> changed = List.copyOf(job.newPartitionValues().keySet());
    Function<scala.collection.immutable.Map<String, String>, Row> computed =
        changed.isEmpty()
            ? partition -> Row.empty()
            : PartitionValues.evaluate(
                job.spark(),
                job.source().metadata(),
                files.stream().map(file -> file.action().partitionValues()).toList(),
                job.newPartitionValues().values().stream()
                    .map(value -> Plans.expression(Plans.column(value).cast(DataTypes.StringType)))
                    .toList());
    Schema source = job.sourceInfo().schema();
    Map<String, Function<AddFile, @Nullable String>> columns = new LinkedHashMap<>();
    for (TableColumn column : job.targetInfo().partitioning().columns()) {
      int position = changed.indexOf(column.name());
      String key = column.physicalPath().get(0);
      if (position >= 0) {
        columns.put(key, file -> computed.apply(file.partitionValues()).getString(position));
      } else {
        String from = source.find(column.path()).orElseThrow().physicalPath().get(0);
        columns.put(key, file -> Scala.optional(file.partitionValues().get(from)).orElse(null));
      }
    }
    return file -> {
      Map<String, @Nullable String> values = new LinkedHashMap<>();
      columns.forEach(
          (key, value) -> values.put(key, StringUtils.defaultIfEmpty(value.apply(file), null)));
      return values;
    };
  }
}
