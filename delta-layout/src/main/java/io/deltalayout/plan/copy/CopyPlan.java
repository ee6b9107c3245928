package io.deltalayout.plan.copy;

import io.deltalayout.cluster.FileTags;
import io.deltalayout.plan.Footer;
import io.deltalayout.stats.StatsFormat;
import io.deltalayout.table.DataFile;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What a copy will add to its target.
 *
 * @param files in ingestion order
 */
public record CopyPlan(List<PlannedFile> files) {
  /**
   * A file of the source and its place in the target.
   *
   * @param partitionValues as the target's log will have them
   * @param rows that are not deleted
   * @param obstacle why it must be rewritten
   */
  public record PlannedFile(
      DataFile source,
      List<@Nullable String> partitionValues,
      long rows,
      Optional<String> obstacle) {
    /** Row tracking needs every file's row count. */
    public String stats() {
      return source.liveRows().isPresent()
          ? source.statsJson().orElseThrow()
          : StatsFormat.extended(source, rows, Map.of());
    }

    /**
     * The tags of the copy.
     *
     * @param arrivalMicros if its rows arrive now, as an insert's do; else they keep their times
     *     and clustering
     */
    public Map<String, String> tags(OptionalLong arrivalMicros) {
      Map<String, String> tags = new HashMap<>(source.tags());
      tags.keySet().retainAll(Set.of(FileCompatibility.ICEBERG_TAG));
      tags.putAll(
          arrivalMicros.isPresent()
              ? FileTags.arrivingAt(arrivalMicros.getAsLong())
              : FileTags.inherited(List.of(source)));
      return tags;
    }
  }

  /**
   * Decides for each file whether it can go to the target unchanged.
   *
   * @param footers reads those of some files
   * @param mayBeVacuumed whether to make sure that every file still exists
   */
  public static CopyPlan of(
      List<DataFile> sourceFiles,
      FileCompatibility compatibility,
      Function<DataFile, List<@Nullable String>> partitionValues,
      Function<List<DataFile>, Map<DataFile, Footer>> footers,
      boolean mayBeVacuumed) {
    Predicate<DataFile> dependsOnFooter =
        file -> compatibility.needsFooters() && compatibility.obstacleInLog(file).isEmpty();
    Predicate<DataFile> needsFooter =
        dependsOnFooter.or(file -> mayBeVacuumed || file.liveRows().isEmpty());
    Map<DataFile, Footer> read = footers.apply(sourceFiles.stream().filter(needsFooter).toList());
    List<PlannedFile> planned = new ArrayList<>();
    for (DataFile file : sourceFiles.stream().sorted(FileTags.INGESTION_ORDER).toList()) {
      Footer footer = read.get(file);
      planned.add(
          new PlannedFile(
              file,
              partitionValues.apply(file),
              footer == null ? file.liveRows().orElseThrow() : footer.rows() - file.deletedRows(),
              footer != null && dependsOnFooter.test(file)
                  ? compatibility.obstacleInFooter(footer.schemaJson())
                  : compatibility.obstacleInLog(file)));
    }
    return new CopyPlan(planned);
  }

  public List<PlannedFile> moved() {
    return files.stream().filter(file -> file.obstacle().isEmpty()).toList();
  }

  public List<PlannedFile> rewritten() {
    return files.stream().filter(file -> file.obstacle().isPresent()).toList();
  }
}
