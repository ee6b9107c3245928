package io.deltalayout.spark.internal.copy;

import io.deltalayout.spark.internal.catalyst.Exprs;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.spark.internal.delta.LiveFile;
import io.deltalayout.spark.internal.delta.PartitionValues;
import io.deltalayout.spark.internal.delta.Snapshots;
import io.deltalayout.spark.internal.delta.StoredColumns;
import io.deltalayout.table.LayoutProperty;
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
        && Arrays.stream(target.schema().fields()).noneMatch(Fields::refusesGivenValues)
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
    boolean computed =
        query.column(column.name()).isEmpty()
            || Snapshots.describe(query.sourceName(), query.source())
                .partitioning()
                .time()
                .filter(time -> time.storedColumns().contains(column.name()))
                .filter(
                    time ->
                        LayoutProperty.PARTITIONING
                            .in(Scala.javaMap(target.configuration()))
                            .equals(Optional.of(time)))
                .isPresent();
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

  /** See {@link CopyJob#newPartitionValues}. Empty if one of them is best spelled by Delta. */
  Optional<Map<String, Expression>> newPartitionValues(List<LiveFile> files) {
    Map<String, Expression> values = new LinkedHashMap<>();
    for (StructField column : target.partitionSchema().fields()) {
      Optional<Expression> changed =
          partitionValue(column).filter(value -> !keepsValue(column, value, files));
      if (changed.isPresent()) {
        if (!PartitionPairing.survivesAsText(column.dataType())) {
          return Optional.empty();
        }
        values.put(column.name(), Exprs.byName(changed.get()));
      }
    }
    return Optional.of(values);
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
    List<AddFile> actions = files.stream().map(LiveFile::action).toList();
    return PartitionValues.filter(spark, query.source().metadata(), actions, List.of(differs))
        .isEmpty();
  }
}
