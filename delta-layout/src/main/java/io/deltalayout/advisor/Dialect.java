package io.deltalayout.advisor;

import io.deltalayout.advisor.whatif.Layout;
import io.deltalayout.table.PartitionScheme;
import io.deltalayout.table.SqlText;
import io.deltalayout.table.TableColumn;
import java.util.List;
import java.util.stream.Collectors;

/** The SQL that fixes are written in. Each method takes the table's name as SQL spells it. */
public enum Dialect {
  /** Spark with Delta Layout's extension. */
  DELTA_LAYOUT {
    @Override
    String repartition(String table, PartitionScheme from, Layout to) {
      PartitionScheme target = to.partitioning();
      return target.isPartitioned()
          ? "ALTER TABLE %s PARTITIONED BY (%s)"
              .formatted(table, String.join(", ", target.sqlItems()))
          : "ALTER TABLE %s NOT PARTITIONED".formatted(table);
    }

    @Override
    String recomputeStatistics(String table) {
      return "OPTIMIZE %s FULL".formatted(table);
    }
  },

  /** Databricks, where partitioning changes in place only to liquid clustering. */
  DATABRICKS {
    @Override
    String repartition(String table, PartitionScheme from, Layout to) {
      return "ALTER TABLE %s %sCLUSTER BY (%s)"
          .formatted(
              table,
              from.isPartitioned() ? "REPLACE PARTITIONED BY WITH " : "",
              names(to.zOrder()));
    }

    @Override
    String recomputeStatistics(String table) {
      return "ANALYZE TABLE %s COMPUTE DELTA STATISTICS".formatted(table);
    }
  };

  abstract String repartition(String table, PartitionScheme from, Layout to);

  abstract String recomputeStatistics(String table);

  static String optimize(String table, List<TableColumn> zOrder) {
    return "OPTIMIZE " + table + (zOrder.isEmpty() ? "" : " ZORDER BY (" + names(zOrder) + ")");
  }

  static String keepStatisticsOf(String table, List<TableColumn> columns) {
    return "ALTER TABLE %s SET TBLPROPERTIES ('%s' = %s)"
        .formatted(table, StatisticsColumns.LISTED, SqlText.string(names(columns)));
  }

  private static String names(List<TableColumn> columns) {
    return columns.stream().map(TableColumn::sqlName).collect(Collectors.joining(", "));
  }
}
