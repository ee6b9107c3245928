package io.deltalayout.spark.internal.copy;

import io.deltalayout.parquet.Declined;
import io.deltalayout.spark.internal.catalyst.Exprs;
import io.deltalayout.spark.internal.delta.LiveFile;
import io.deltalayout.spark.internal.delta.PartitionValues;
import io.deltalayout.spark.internal.delta.Snapshots;
import io.deltalayout.spark.internal.delta.StoredColumns;
import io.deltalayout.table.LayoutProperty;
import io.deltalayout.table.TimePartitioning;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.delta.GeneratedColumn;
import org.apache.spark.sql.delta.actions.AddFile;
import org.apache.spark.sql.delta.actions.Metadata;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import scala.Option;

/** How the columns of an insert's query, which Delta takes by name, relate to the source's. */
record InsertedColumns(SparkSession spark, PartitionQuery query, Metadata target) {
  /**
   * Whether each data column is the source's of that name, and each partition column follows from
   * the source's partition.
   */
  boolean areUnchanged() {
    return query.columns().keySet().stream()
            .allMatch(name -> StoredColumns.field(target.schema(), name).isPresent())
        && Arrays.stream(target.schema().fields()).noneMatch(StoredColumns::refusesGivenValues)
        && Arrays.stream(target.dataSchema().fields()).allMatch(this::isSourceDataColumn)
        && Arrays.stream(target.partitionSchema().fields())
            .allMatch(column -> isGeneratedAlike(column) || partitionValue(column).isPresent());
  }

  private boolean isSourceDataColumn(StructField column) {
    return valueOf(column)
        .filter(value -> value instanceof Attribute had && had.name().equals(column.name()))
        .filter(value -> !PartitionQuery.isPerPartition(value, query.source()))
        .isPresent();
  }

  private Optional<Expression> partitionValue(StructField column) {
    return valueOf(column).filter(value -> PartitionQuery.isPerPartition(value, query.source()));
  }

  private Optional<Expression> valueOf(StructField column) {
    return query
        .column(column.name())
        .filter(value -> DataType.equalsIgnoreNullability(value.dataType(), column.dataType()));
  }

  /** Holds where the insert would compute what the source already has as its partition value. */
  private boolean isGeneratedAlike(StructField column) {
    Option<Expression> generation = GeneratedColumn.getGenerationExpression(column);
    // Our own rules compute a stored time column in the query, and no user can name one.
    Optional<TimePartitioning> time =
        Snapshots.describe("the source", query.source()).partitioning().time();
    boolean computed =
        query.column(column.name()).isEmpty()
            || (time.equals(LayoutProperty.PARTITIONING.in(Snapshots.properties(target)))
                && time.filter(by -> by.storedColumns().contains(column.name())).isPresent());
    return generation.isDefined()
        && computed
        && sourcePartitionColumn(column)
            .filter(had -> GeneratedColumn.getGenerationExpression(had).equals(generation))
            .isPresent();
  }

  private Optional<StructField> sourcePartitionColumn(StructField column) {
    return StoredColumns.field(query.source().metadata().partitionSchema(), column.name())
        .filter(had -> had.dataType().equals(column.dataType()));
  }

  /** See {@link CopyJob#newPartitionValues}. */
  Map<String, Expression> newPartitionValues(List<LiveFile> files) {
    Map<String, Expression> values = new LinkedHashMap<>();
    for (StructField column : target.partitionSchema().fields()) {
      partitionValue(column)
          .filter(value -> !keepsValue(column, value, files))
          .ifPresent(value -> values.put(column.name(), Exprs.byName(value)));
      if (values.containsKey(column.name())
          && !PartitionPairing.survivesAsText(column.dataType())) {
        throw new Declined("only Delta spells the new partition values");
      }
    }
    return values;
  }

  /** Also holds for {@code PARTITION (p = 1) SELECT ... WHERE p = 1}. */
  private boolean keepsValue(StructField column, Expression value, List<LiveFile> files) {
    if (sourcePartitionColumn(column).isEmpty()) {
      return false;
    }
    if (value instanceof Attribute had && had.name().equalsIgnoreCase(column.name())) {
      return true;
    }
    Expression differs =
        new Not(new EqualNullSafe(value, UnresolvedAttribute.quoted(column.name())));
    List<AddFile> actions = LiveFile.actions(files);
    return PartitionValues.filter(spark, query.source().metadata(), actions, List.of(differs))
        .isEmpty();
  }
}
