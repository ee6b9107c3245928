package io.deltalayout.log;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.delta.kernel.data.ColumnVector;
import io.delta.kernel.internal.SnapshotImpl;
import io.delta.kernel.internal.skipping.StatsSchemaHelper;
import io.delta.kernel.internal.util.VectorUtils;
import io.delta.kernel.types.DataType;
import io.delta.kernel.types.DateType;
import io.delta.kernel.types.StructType;
import io.delta.kernel.types.TimestampNTZType;
import io.delta.kernel.types.TimestampType;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoUnit;
import java.util.Set;

/** Turns a checkpoint's {@code stats_parsed} into the JSON that a commit would hold. */
final class StructStats {
  private StructStats() {}

  static StructType schema(SnapshotImpl snapshot) {
    return StatsSchemaHelper.getStatsSchema(snapshot.getMetadata().getDataSchema(), Set.of());
  }

  static String toJson(ColumnVector struct, int row) {
    return object(struct, row).toString();
  }

  private static ObjectNode object(ColumnVector struct, int row) {
    ObjectNode object = JsonNodeFactory.instance.objectNode();
    StructType type = (StructType) struct.getDataType();
    for (int i = 0; i < type.length(); i++) {
      ColumnVector field = struct.getChild(i);
      if (!field.isNullAt(row)) {
        put(object, type.at(i).getName(), field, row);
      }
    }
    return object;
  }

  private static void put(ObjectNode object, String name, ColumnVector field, int row) {
    DataType type = field.getDataType();
    if (type instanceof StructType) {
      object.set(name, object(field, row));
    } else if (type instanceof DateType) {
      object.put(name, LocalDate.ofEpochDay(field.getInt(row)).toString());
    } else if (type instanceof TimestampType || type instanceof TimestampNTZType) {
      object.put(name, Instant.EPOCH.plus(field.getLong(row), ChronoUnit.MICROS).toString());
    } else {
      object.putPOJO(name, VectorUtils.getValueAsObject(field, type, row));
    }
  }
}
