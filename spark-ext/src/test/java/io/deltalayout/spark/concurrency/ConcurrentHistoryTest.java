package io.deltalayout.spark.concurrency;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltalayout.spark.testing.Session;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.StreamingQuery;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/**
 * Three threads of ours and a process of stock Delta write one table while a stream reads it. For a
 * soak, pass {@code -Dhistory.operations=2000}. An even {@code -Dhistory.seed} turns on deletion
 * vectors.
 */
@Tag("slow")
class ConcurrentHistoryTest {
  private static final long SEED = Long.getLong("history.seed", 1);
  private static final int OPERATIONS = Integer.getInteger("history.operations", 24);

  private final Session db = Session.layout();
  private final Queue<Long> streamed = new ConcurrentLinkedQueue<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();

  @BeforeEach
  void shareTheDiskSafely() {
    SparkEnv.get().conf().set(LinkingLogStore.SETTING, LinkingLogStore.class.getName());
  }

  @AfterEach
  void restore() {
    threads.shutdownNow();
    SparkEnv.get().conf().remove(LinkingLogStore.SETTING);
  }

  @Test
  void everyVersionEqualsTheSerialModel(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder)
      throws Exception {
    Worker work = new Worker(SEED, OPERATIONS, folder);
    createTables(work);
    HistoryChecker checker = new HistoryChecker(SEED, work.table());
    Process stock = work.startStockDelta();
    StreamingQuery stream = readAppends(work);
    try {
      List<Future<List<Integer>>> workers = start(work, stock);
      while (!workers.stream().allMatch(Future::isDone)) {
        checker.catchUp();
        Thread.sleep(200);
        for (Future<List<Integer>> worker : workers) {
          if (worker.isDone()) {
            worker.get();
          }
        }
      }
      Set<Integer> succeeded = new HashSet<>();
      for (Future<List<Integer>> worker : workers) {
        succeeded.addAll(worker.get());
      }
      checker.catchUp();
      stream.processAllAvailable();
      checkOutcomes(work, checker, succeeded);
    } finally {
      stream.stop();
      stock.destroyForcibly();
    }
  }

  private void createTables(Worker work) throws IOException {
    String create =
        "CREATE TABLE delta.`%s` (id BIGINT, v BIGINT) USING delta PARTITIONED BY (days(_PARTITIONTIME))";
    String days =
        Operation.DAYS.stream().map(day -> "DATE'" + day + "'").collect(Collectors.joining(", "));
    db.run(
        create.formatted(work.staging()),
        "INSERT INTO delta.`%s` (id, v, _PARTITIONDATE) SELECT id, -1, explode(array(%s)) FROM range(0, %s, 1, 1)"
            .formatted(work.staging(), days, Operation.COPIED_ROWS),
        create.formatted(work.table())
            + """
            TBLPROPERTIES (layout.partitionExpiration = '30 days', layout.autoOptimize = true,
              delta.deletedFileRetentionDuration = 'interval 10 minutes', delta.enableDeletionVectors = %s)"""
                .formatted(SEED % 2 == 0));
    // A copy that kept this age would lose its files to a VACUUM running beside it.
    try (Stream<Path> files = Files.walk(work.staging())) {
      for (Path file : files.filter(path -> path.toString().endsWith(".parquet")).toList()) {
        Files.setLastModifiedTime(file, FileTime.fromMillis(0));
      }
    }
  }

  private StreamingQuery readAppends(Worker work) throws TimeoutException {
    VoidFunction2<Dataset<Row>, Long> collect =
        (batch, id) -> streamed.addAll(batch.select("id").as(Encoders.LONG()).collectAsList());
    return db.spark()
        .readStream()
        .format("delta")
        .option("startingVersion", 0)
        .option("skipChangeCommits", true)
        .load(work.table().toString())
        .where("id >= " + Operation.FIRST_APPENDED_ID)
        .writeStream()
        .option("checkpointLocation", work.folder().resolve("checkpoint").toString())
        .trigger(Trigger.ProcessingTime(Math.min(OPERATIONS * 100L, 15_000)))
        .foreachBatch(collect)
        .start();
  }

  private List<Future<List<Integer>>> start(Worker work, Process stock) throws IOException {
    BufferedReader output = stock.inputReader(StandardCharsets.UTF_8);
    Path errors = work.folder().resolve("stock.log");
    assertThat(output.readLine()).as("stock Delta starts; see %s", errors).isEqualTo(Worker.READY);
    List<Future<List<Integer>>> workers = new ArrayList<>();
    workers.add(
        threads.submit(
            () -> {
              // VACUUM prints a line of its own.
              List<Integer> succeeded =
                  output
                      .lines()
                      .filter(line -> line.matches("[0-9]+"))
                      .map(Integer::valueOf)
                      .toList();
              assertThat(stock.waitFor()).as(Files.readString(errors)).isZero();
              return succeeded;
            }));
    for (int i = 0; i < Operation.WORKERS - 1; i++) {
      int worker = i;
      workers.add(threads.submit(() -> work.run(db.spark().newSession(), worker)));
    }
    return workers;
  }

  private void checkOutcomes(Worker work, HistoryChecker checker, Set<Integer> succeeded) {
    List<Long> appended = new ArrayList<>();
    for (int number = 0; number < OPERATIONS; number++) {
      Operation operation = Operation.draw(SEED, number);
      boolean hasCommit = checker.committed().contains(number);
      if (!succeeded.contains(number)) {
        assertThat(operation.kind())
            .as("an append never conflicts")
            .isNotEqualTo(Operation.Kind.APPEND);
        assertThat(hasCommit && operation.kind() != Operation.Kind.OPTIMIZE)
            .as("%s failed but has a commit", operation)
            .isFalse();
      } else if (operation.kind().alwaysCommits()) {
        assertThat(hasCommit).as("%s succeeded and has a commit", operation).isTrue();
      }
      if (operation.kind() == Operation.Kind.APPEND) {
        operation.ids().forEach(appended::add);
      }
    }
    assertThat(streamed.stream().sorted().toList()).isEqualTo(appended);
    assertThat(
            Session.stock()
                .rows("SELECT string(layout_date), id, v FROM delta.`" + work.table() + "`"))
        .isEqualTo(
            checker.model().rows().entrySet().stream()
                .map(row -> row.getKey().day() + " | " + row.getKey().id() + " | " + row.getValue())
                .sorted()
                .toList());
    System.out.printf(
        Locale.ROOT,
        "Seed %d: %d of %d operations succeeded, the rest conflicted. Commits: %s%n",
        SEED,
        succeeded.size(),
        OPERATIONS,
        checker.commitsByOperation());
  }
}
