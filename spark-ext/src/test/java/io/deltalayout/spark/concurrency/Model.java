package io.deltalayout.spark.concurrency;

import java.time.LocalDate;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.LongStream;

/** What the table must hold if its commits had run one at a time. */
final class Model {
  record Key(LocalDate day, long id) {}

  private final Map<Key, Long> rows = new HashMap<>();
  private final Map<Key, Long> writtenIn = new HashMap<>();

  Map<Key, Long> rows() {
    return rows;
  }

  void apply(Operation operation, long version) {
    LocalDate day = operation.day();
    long number = operation.number();
    switch (operation.kind()) {
      case APPEND -> operation.ids().forEach(id -> put(new Key(day, id), number, version));
      case OVERWRITE -> replace(day, operation.ids(), number, version);
      case COPY -> replace(day, LongStream.range(0, Operation.COPIED_ROWS), -1, version);
      case MERGE ->
          operation
              .ids()
              .mapToObj(id -> new Key(day, id))
              .forEach(key -> put(key, rows.getOrDefault(key, -1L) + number + 1, version));
      case DELETE ->
          rows.keySet()
              .removeIf(key -> key.day().equals(day) && key.id() % 3 == operation.salt() % 3);
      case EXPIRE, OPTIMIZE, VACUUM -> throw new AssertionError(operation + " is maintenance");
    }
  }

  /** Rows that came after the version that it read stay until the next expiry. */
  void expire(long readVersion) {
    rows.keySet().removeIf(key -> key.day().getYear() == 2000 && writtenIn.get(key) <= readVersion);
  }

  private void replace(LocalDate day, LongStream ids, long value, long version) {
    rows.keySet().removeIf(key -> key.day().equals(day));
    ids.forEach(id -> put(new Key(day, id), value, version));
  }

  private void put(Key key, long value, long version) {
    rows.put(key, value);
    writtenIn.put(key, version);
  }
}
