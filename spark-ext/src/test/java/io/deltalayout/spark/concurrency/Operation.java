package io.deltalayout.spark.concurrency;

import java.nio.file.Path;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * One step of a history, drawn from the seed and its number alone, so that both processes and the
 * checker agree on it.
 */
record Operation(int number, Kind kind, LocalDate day, int salt) {
  /** The first two have expired. */
  static final List<LocalDate> DAYS =
      Stream.of("2000-01-01", "2000-01-02", "2999-01-01", "2999-01-02", "2999-01-03", "2999-01-04")
          .map(LocalDate::parse)
          .toList();

  /** The last worker is stock Delta, in a process of its own. */
  static final int WORKERS = 4;

  static final int FIRST_APPENDED_ID = 1000;
  static final int COPIED_ROWS = 20;
  private static final int ROWS = 10;

  enum Kind {
    APPEND(18),
    OVERWRITE(5),
    MERGE(4),
    DELETE(4),
    OPTIMIZE(3),
    VACUUM(1),
    COPY(6),
    EXPIRE(4);

    private final int weight;

    Kind(int weight) {
      this.weight = weight;
    }

    boolean alwaysCommits() {
      return this == APPEND || this == OVERWRITE || this == MERGE || this == COPY;
    }
  }

  /** Starts with each kind in turn, so that a short run has them all. */
  static Operation draw(long seed, int number) {
    SplittableRandom random = new SplittableRandom(seed * 1_000_003 + number);
    List<Kind> known =
        Arrays.stream(Kind.values())
            .filter(kind -> !isStock(number) || kind.compareTo(Kind.COPY) < 0)
            .toList();
    List<Kind> weighted =
        known.stream().flatMap(k -> Collections.nCopies(k.weight, k).stream()).toList();
    int turn = isStock(number) ? number / WORKERS : number - number / WORKERS;
    Kind kind =
        turn < known.size() ? known.get(turn) : weighted.get(random.nextInt(weighted.size()));
    return new Operation(number, kind, DAYS.get(random.nextInt(DAYS.size())), random.nextInt(15));
  }

  private static boolean isStock(int number) {
    return number % WORKERS == WORKERS - 1;
  }

  /** The ids that it writes, or that its MERGE's source holds. */
  LongStream ids() {
    long first = kind == Kind.APPEND ? FIRST_APPENDED_ID + (long) number * ROWS : salt;
    return LongStream.range(first, first + ROWS);
  }

  String sql(Path table, Path staging) {
    boolean stock = isStock(number);
    String whole = "delta.`%s`".formatted(table);
    String suffix = "$" + day.format(DateTimeFormatter.BASIC_ISO_DATE);
    String decorated = "delta.`%s%s`".formatted(table, suffix);
    String column = stock ? "layout_date" : "_PARTITIONDATE";
    String inDay = "%s = DATE'%s'".formatted(column, day);
    long first = ids().min().orElseThrow();
    String rows =
        "SELECT id, %sL v%s FROM range(%s, %s, 1, 1)"
            .formatted(number, stock ? ", DATE'" + day + "'" : "", first, first + ROWS);
    return switch (kind) {
      case APPEND -> "INSERT INTO %s %s".formatted(stock ? whole : decorated, rows);
      case OVERWRITE ->
          stock
              ? "INSERT INTO %s REPLACE WHERE %s %s".formatted(whole, inDay, rows)
              : "INSERT OVERWRITE %s %s".formatted(decorated, rows);
      case MERGE ->
          """
          MERGE INTO %s t USING (%s) s ON t.id = s.id AND t.%s
          WHEN MATCHED THEN UPDATE SET v = t.v + s.v + 1
          WHEN NOT MATCHED THEN INSERT (id, v, %s) VALUES (s.id, s.v, DATE'%s')"""
              .formatted(whole, rows, inDay, column, day);
      case DELETE -> "DELETE FROM %s WHERE %s AND id %% 3 = %s".formatted(whole, inDay, salt % 3);
      case OPTIMIZE -> "OPTIMIZE " + whole + (salt % 3 == 0 ? " ZORDER BY (v, id)" : "");
      case VACUUM -> "VACUUM " + whole;
      case COPY -> "COPY PARTITIONS FROM delta.`%s%s` TO %s".formatted(staging, suffix, decorated);
      case EXPIRE -> "ALTER TABLE %s EXPIRE PARTITIONS".formatted(whole);
    };
  }
}
