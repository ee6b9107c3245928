package io.deltalayout.advisor;

import io.deltalayout.advisor.survey.Survey;
import io.deltalayout.cluster.FileTags;
import io.deltalayout.log.History;
import io.deltalayout.log.LogHistory;
import io.deltalayout.log.TableLog;
import io.deltalayout.table.LayoutProperty;
import io.deltalayout.table.SqlText;
import io.deltalayout.table.TableColumn;
import io.deltalayout.table.TableState;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;

/**
 * A table to advise on, however it was read.
 *
 * @param sqlName what fixes call it, quoted
 * @param liquidColumns the columns of its liquid clustering
 * @param caveats what this way of reading could not see
 */
public record Subject(
    Survey survey,
    History history,
    String sqlName,
    List<TableColumn> liquidColumns,
    List<String> caveats) {

  /**
   * Reads the table's log.
   *
   * @param zone in which to read a partition's timestamp that was written with no offset
   * @param onFile told of each live file, for progress
   */
  public static Subject read(
      TableLog log, String sqlName, Configuration hadoop, ZoneId zone, Runnable onFile) {
    Survey survey =
        Survey.of(log.info(), files -> log.forEachFile(zone, files.andThen(file -> onFile.run())));
    return new Subject(
        survey, new LogHistory(log.info(), hadoop), sqlName, log.clusteringColumns(), List.of());
  }

  /** The columns of liquid clustering, of {@code layout.zorderBy}, or else of the last Z-order. */
  List<TableColumn> clusteredBy(boolean askHistory) {
    TableState table = survey.table();
    if (table.hasLiquidClustering()) {
      return liquidColumns;
    }
    List<TableColumn> tagged = FileTags.zorderColumns(table, survey.sampledFiles());
    if (!tagged.isEmpty() && table.get(LayoutProperty.ZORDER_BY).isEmpty()) {
      return tagged;
    }
    return table
        .get(LayoutProperty.ZORDER_BY)
        .or(() -> askHistory ? lastZOrder() : Optional.empty())
        .orElse(List.of())
        .stream()
        .flatMap(path -> table.schema().find(path).stream())
        .toList();
  }

  private Optional<List<List<String>>> lastZOrder() {
    return history
        .latest(commit -> commit.operation().equals("OPTIMIZE"))
        .map(commit -> commit.parameter("zOrderBy").replaceAll("[\\[\\]\"]", ""))
        .filter(columns -> !columns.isBlank())
        .map(SqlText::columnPaths);
  }
}
