package io.deltalayout.plan.copy;

import io.deltalayout.table.Field;
import io.deltalayout.table.TableState;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * How a source's fields differ from a target's, matched by name at every depth.
 *
 * @param extra what only the source has
 * @param missing what only the target has
 * @param retyped what has another type in the target
 */
public record SchemaDifference(List<Field> extra, List<Field> missing, List<Field> retyped) {
  /** Stored time columns are not the user's, so they never count as a difference. */
  public static SchemaDifference between(TableState source, TableState target) {
    SchemaDifference found =
        new SchemaDifference(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    found.compare(ownFields(source), target.schema().fields());
    found.missing.removeIf(field -> isStored(target, field));
    return found;
  }

  private static List<Field> ownFields(TableState table) {
    return table.schema().fields().stream().filter(field -> !isStored(table, field)).toList();
  }

  private static boolean isStored(TableState table, Field field) {
    return table
        .partitioning()
        .time()
        .filter(time -> time.storedColumns().contains(field.name()))
        .isPresent();
  }

  private void compare(List<Field> source, List<Field> target) {
    Map<List<String>, Field> unmatched = new LinkedHashMap<>();
    target.forEach(field -> unmatched.put(field.foldedPath(), field));
    for (Field had : source) {
      Field wanted = unmatched.remove(had.foldedPath());
      if (wanted == null) {
        extra.add(had);
      } else if (had.type().equals(wanted.type())) {
        compare(had.children(), wanted.children());
      } else {
        retyped.add(had);
      }
    }
    missing.addAll(unmatched.values());
  }
}
