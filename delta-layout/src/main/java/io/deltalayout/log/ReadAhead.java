package io.deltalayout.log;

import io.delta.kernel.data.ColumnarBatch;
import io.delta.kernel.internal.replay.ActionsIterator;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Decodes the next batch of actions on a second thread while the caller works on the last. */
final class ReadAhead implements AutoCloseable {
  private final ExecutorService reader = Executors.newSingleThreadExecutor();
  private final ActionsIterator actions;
  private CompletableFuture<Optional<ColumnarBatch>> pending;

  ReadAhead(ActionsIterator actions) {
    this.actions = actions;
    this.pending = CompletableFuture.supplyAsync(() -> read(actions), reader);
  }

  private static Optional<ColumnarBatch> read(ActionsIterator actions) {
    return actions.hasNext() ? Optional.of(actions.next().getColumnarBatch()) : Optional.empty();
  }

  boolean hasNext() {
    return pending.join().isPresent();
  }

  ColumnarBatch next() {
    ColumnarBatch batch = pending.join().orElseThrow();
    pending = CompletableFuture.supplyAsync(() -> read(actions), reader);
    return batch;
  }

  @Override
  public void close() throws IOException {
    reader.shutdown();
    pending.exceptionally(unwanted -> Optional.empty()).join();
    actions.close();
  }
}
