package io.deltalayout.spark.internal.repartition;

import io.deltalayout.LayoutException;
import io.deltalayout.log.LogEntry;
import io.deltalayout.log.LogHistory;
import io.deltalayout.plan.repartition.PartitionChange;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.Snapshots;
import io.deltalayout.table.LayoutProperty;
import io.deltalayout.table.TableState;
import io.deltalayout.table.TimePartitioning;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.delta.actions.AddCDCFile;
import org.apache.spark.sql.delta.actions.AddFile;
import org.apache.spark.sql.delta.actions.FileAction;
import org.apache.spark.sql.delta.actions.Metadata;
import org.apache.spark.sql.delta.actions.RemoveFile;
import org.apache.spark.sql.delta.commands.cdc.CDCReader;
import org.apache.spark.sql.delta.commands.cdc.CDCReader.CDCDataSpec;
import org.apache.spark.sql.delta.files.CdcAddFileIndex;
import org.apache.spark.sql.delta.files.TahoeBatchFileIndex;
import org.apache.spark.sql.delta.files.TahoeChangeFileIndex;
import org.apache.spark.sql.delta.files.TahoeFileIndex;
import org.apache.spark.sql.delta.files.TahoeLogFileIndex;
import org.apache.spark.sql.delta.files.TahoeRemoveFileIndex;
import org.apache.spark.sql.delta.stats.PreparedDeltaFileIndex;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.types.StructType;
import scala.collection.immutable.Seq;

/**
 * Refuses a scan that would read files by another partitioning than theirs, and so give one column
 * the values of another, or NULLs. It is a planning strategy, because only then has every scan,
 * those inside UPDATE, DELETE and MERGE included, settled on its version of the table.
 */
public final class RefuseOldPartitioning extends SparkStrategy {
  /** The time transform that a scan was planned for. Days and months have the same columns. */
  public static final TreeNodeTag<TimePartitioning> PLANNED_FOR =
      new TreeNodeTag<>("layout.plannedFor");

  @Override
  public Seq<SparkPlan> apply(LogicalPlan plan) {
    LogicalPlan leaf = plan;
    // Spark plans a scan together with the filters and projections on top of it.
    while (leaf instanceof Project || leaf instanceof Filter) {
      leaf = leaf.children().head();
    }
    if (leaf instanceof LogicalRelation scan
        && scan.relation() instanceof HadoopFsRelation files
        && files.location() instanceof TahoeFileIndex index) {
      check(scan, files.partitionSchema(), index);
    }
    return Scala.emptySeq();
  }

  private static void check(LogicalRelation scan, StructType columns, TahoeFileIndex index) {
    if (index instanceof TahoeChangeFileIndex changes) {
      checkFeed(index, Scala.<CDCDataSpec<AddCDCFile>>list(changes.filesByVersion()));
    } else if (index instanceof TahoeRemoveFileIndex removed) {
      checkFeed(index, Scala.<CDCDataSpec<RemoveFile>>list(removed.filesByVersion()));
    } else if (index instanceof CdcAddFileIndex added) {

      checkAdded(added);
    } else if (index instanceof TahoeLogFileIndex log) {
      checkPlan(scan, columns, index, log.getSnapshot().metadata());
    } else if (index instanceof PreparedDeltaFileIndex || index instanceof TahoeBatchFileIndex) {
      checkPlan(scan, columns, index, index.metadata());
    }
  }

  private static void checkPlan(
      LogicalRelation scan, StructType columns, TahoeFileIndex index, Metadata now) {
    boolean hasOtherColumns =
        !names(columns).equals(names(now.partitionSchema()))
            && !names(columns).equals(names(now.physicalPartitionSchema()));
    Optional<TimePartitioning> time = LayoutProperty.PARTITIONING.in(Snapshots.properties(now));
    boolean hasOtherTransform =
        time.isPresent() && scan.getTagValue(PLANNED_FOR).exists(was -> !was.equals(time.get()));
    if (hasOtherColumns || hasOtherTransform) {
      throw LayoutException.of(
          "The partitioning of %s has changed since this DataFrame, view or DeltaTable was made. Make it again.",
          index.path());
    }
  }

  private static List<String> names(StructType columns) {
    return Stream.of(columns.fieldNames()).map(name -> name.toLowerCase(Locale.ROOT)).toList();
  }

  private static void checkFeed(
      TahoeFileIndex index, List<? extends CDCDataSpec<? extends FileAction>> versions) {
    var suspects = versions.stream().filter(it -> hasOtherColumns(index, Scala.list(it.actions())));
    confirm(index, suspects.mapToLong(CDCDataSpec::version).min());
  }

  /** This index tells a file's version only as one more partition value. */
  private static void checkAdded(CdcAddFileIndex index) {
    if (hasOtherColumns(index, Scala.<FileAction>list(index.addFiles()))) {
      Stream<AddFile> files = Scala.stream(index.matchingFiles(Scala.emptySeq(), Scala.emptySeq()));
      var versions =
          files.map(file -> file.partitionValues().apply(CDCReader.CDC_COMMIT_VERSION()));
      confirm(index, versions.mapToLong(Long::parseLong).min());
    }
  }

  private static boolean hasOtherColumns(TahoeFileIndex index, List<FileAction> files) {
    Set<String> columns = Set.of(index.metadata().physicalPartitionSchema().fieldNames());
    return files.stream()
        .map(FileAction::partitionValues)
        .anyMatch(values -> values != null && !Scala.javaMap(values).keySet().equals(columns));
  }

  /** Some writers leave out NULL partition values, so only the history can confirm a suspicion. */
  private static void confirm(TahoeFileIndex index, OptionalLong suspect) {
    if (suspect.isEmpty()) {
      return;
    }
    TableState table = Snapshots.describe(index.path().toString(), index);
    long first = suspect.getAsLong();
    long change =
        new LogHistory(table, index.deltaLog().newDeltaHadoopConf())
            .latest(
                each ->
                    each.operation().equals(PartitionChange.OPERATION) || each.version() <= first)
            .map(LogEntry::version)
            .orElse(first);
    if (change > first) {
      throw LayoutException.of(
          "Cannot read the change feed of %s from version %s: version %s changed the partitioning, and Delta would read earlier changes with wrong partition values. Start at version %3$s or later.",
          table.name(), first, change);
    }
  }
}
