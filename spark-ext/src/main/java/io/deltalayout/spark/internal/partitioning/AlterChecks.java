package io.deltalayout.spark.internal.partitioning;

import io.deltalayout.spark.internal.delta.LayoutTable;
import io.deltalayout.spark.internal.delta.StoredColumns;
import io.deltalayout.table.LayoutProperty;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.types.StructField;

/** Holds ALTER TABLE to the rules of {@code layout.} properties and of time partitioning. */
public final class AlterChecks {
  private AlterChecks() {}

  /** The changes to pass on to Delta, with our keys spelled as the table has them. */
  public static List<TableChange> checked(LayoutTable table, List<TableChange> changes) {
    Map<String, String> set = new HashMap<>();
    List<TableChange> checked = new ArrayList<>();
    for (TableChange change : changes) {
      if (change instanceof TableChange.SetProperty property
          && LayoutProperty.isLayoutKey(property.property())) {
        String key = PropertyChecks.checkedKey(table.name(), property.property(), property.value());
        set.put(key, property.value());
        checked.add(TableChange.setProperty(heldAs(table, key), property.value()));
      } else if (change instanceof TableChange.RemoveProperty property
          && LayoutProperty.isLayoutKey(property.property())) {
        PropertyChecks.refuseIfPartitioning(table.name(), property.property());
        checked.add(TableChange.removeProperty(heldAs(table, property.property())));
      } else {
        refuseReservedName(table, change);
        if (change instanceof TableChange.SetProperty property && table.time().isPresent()) {
          PropertyChecks.refuseIfBigQuerys(table.name(), property.property());
        }
        // Spark and Delta each have a class of this name.
        if (change.getClass().getSimpleName().equals("ClusterBy") && table.time().isPresent()) {
          throw TableDefinition.clusterBy(table.name());
        }
        checked.add(change);
      }
    }
    if (!set.isEmpty()) {
      PropertyChecks.requireSuitable(table.info(), set);
    }
    if (replacesColumns(table, changes)) {
      for (String name : table.storedColumns()) {
        StructField stored = table.plain().schema().apply(name);
        checked.add(
            TableChange.addColumn(new String[] {name}, stored.dataType(), stored.nullable()));
      }
    }
    return checked;
  }

  /** To the catalog, REPLACE COLUMNS drops every column that it sees, and adds the new ones. */
  private static boolean replacesColumns(LayoutTable table, List<TableChange> changes) {
    return changes.stream().anyMatch(TableChange.AddColumn.class::isInstance)
        && changes.stream().filter(TableChange.DeleteColumn.class::isInstance).count()
            == table.schema().size();
  }

  private static String heldAs(LayoutTable table, String key) {
    return table.info().properties().keySet().stream()
        .filter(key::equalsIgnoreCase)
        .findFirst()
        .orElse(key);
  }

  private static void refuseReservedName(LayoutTable table, TableChange change) {
    if (change instanceof TableChange.ColumnChange column
        && column.fieldNames().length == 1
        && table.time().isPresent()) {
      String name =
          change instanceof TableChange.RenameColumn rename
              ? rename.newName()
              : column.fieldNames()[0];
      boolean names =
          change instanceof TableChange.AddColumn || change instanceof TableChange.RenameColumn;
      if (names && StoredColumns.isReserved(name)) {
        throw StoredColumns.reservedName(table.name(), name);
      }
    }
  }
}
