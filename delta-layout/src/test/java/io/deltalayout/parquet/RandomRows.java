package io.deltalayout.parquet;

import io.deltalayout.table.Schema;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;

/**
 * Seeded rows of every physical type, flat and nested, whose columns each repeat in a way of their
 * own.
 */
final class RandomRows {
  static final MessageType FILE =
      MessageTypeParser.parseMessageType(
          """
      message m {
        optional int64 id;
        optional boolean flag;
        optional int32 small;
        optional float single;
        optional double real;
        optional binary text (STRING);
        optional fixed_len_byte_array(9) money (DECIMAL(20,2));
        optional group nested { optional int64 inner; }
        optional group items (LIST) { repeated group list { optional binary element; } }
      }""");

  static final Schema TABLE =
      Schema.parse(
          """
      {"fields": [
        {"name": "id", "type": "long"}, {"name": "flag", "type": "boolean"}, {"name": "small", "type": "integer"},
        {"name": "single", "type": "float"}, {"name": "real", "type": "double"}, {"name": "text", "type": "string"},
        {"name": "money", "type": "decimal(20,2)"},
        {"name": "nested", "type": {"type": "struct", "fields": [{"name": "inner", "type": "long"}]}},
        {"name": "items", "type": {"type": "array", "elementType": "binary"}}]}""",
          false);

  private final Random random;
  private final Map<String, Habit> habits = new HashMap<>();

  /** How a column's values run: among how many, whether in turn, how long, and how often absent. */
  private record Habit(
      int distinct, boolean inTurn, int length, double nulls, long firstPresentRow) {}

  RandomRows(long seed) {
    random = new Random(seed);
  }

  List<Group> take(long firstId, int count) {
    return LongStream.range(firstId, firstId + count)
        .mapToObj(
            id -> {
              Group row = new SimpleGroup(FILE);
              row.add(0, id);
              fill(row, 1, id);
              return row;
            })
        .toList();
  }

  private void fill(Group group, int firstField, long id) {
    GroupType type = group.getType();
    for (int i = firstField; i < type.getFieldCount(); i++) {
      Type field = type.getType(i);
      Habit habit = habits.computeIfAbsent(field.getName(), name -> newHabit());
      boolean isPresent = id >= habit.firstPresentRow && random.nextDouble() >= habit.nulls;
      for (int times =
              field.isRepetition(Type.Repetition.REPEATED) ? random.nextInt(4) : isPresent ? 1 : 0;
          times > 0;
          times--) {
        if (field.isPrimitive()) {
          add(
              group,
              i,
              habit.inTurn ? id % habit.distinct : random.nextInt(habit.distinct),
              habit.length);
        } else {
          fill(group.addGroup(i), 0, id);
        }
      }
    }
  }

  private Habit newHabit() {
    return new Habit(
        pick(1, 3, 200, 5000, 60_000, Integer.MAX_VALUE),
        random.nextBoolean(),
        pick(0, 8, 30, 150),
        pick(0.0, 0.0, 0.1, 0.99, 1.0),
        pick(0, 0, 0, 25_000));
  }

  @SafeVarargs
  private <T> T pick(T... choices) {
    return choices[random.nextInt(choices.length)];
  }

  private static void add(Group group, int field, long key, int length) {
    Random ofKey = new Random(key * 0x9E3779B97F4A7C15L);
    PrimitiveType type = group.getType().getType(field).asPrimitiveType();
    double real = key == 1 ? Double.NaN : key == 2 ? -0.0 : ofKey.nextGaussian();
    switch (type.getPrimitiveTypeName()) {
      case BOOLEAN -> group.add(field, ofKey.nextBoolean());
      case INT32 -> group.add(field, ofKey.nextInt());
      case INT64 -> group.add(field, ofKey.nextLong());
      case FLOAT -> group.add(field, (float) real);
      case DOUBLE -> group.add(field, real);
      case BINARY ->
          group.add(
              field,
              ofKey
                  .ints(length, 'a', 'z')
                  .mapToObj(Character::toString)
                  .collect(Collectors.joining()));
      default -> {
        byte[] bytes = new byte[type.getTypeLength()];
        ofKey.nextBytes(bytes);
        group.add(field, Binary.fromConstantByteArray(bytes));
      }
    }
  }
}
