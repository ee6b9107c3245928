package io.deltalayout.storage;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Overlaps storage calls, which mostly wait. */
public final class Parallel {
  private static final int THREADS = 16;

  private Parallel() {}

  /** A storage call on one item. */
  public interface Call<T, R> {
    R apply(T item) throws IOException;
  }

  /** The results in the items' order. After a failure no further call starts. */
  public static <T, R> List<R> map(List<T> items, Call<T, R> call) {
    ExecutorService threads = Executors.newFixedThreadPool(THREADS);
    try {
      List<Future<R>> calls =
          items.stream().map(item -> threads.submit(() -> call.apply(item))).toList();
      List<R> results = new ArrayList<>(items.size());
      for (Future<R> pending : calls) {
        results.add(pending.get());
      }
      return results;
    } catch (ExecutionException e) {
      if (e.getCause() instanceof IOException failure) {
        throw new UncheckedIOException(failure);
      }
      throw e.getCause() instanceof RuntimeException failure
          ? failure
          : new IllegalStateException(e.getCause());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("Interrupted while waiting for storage", e);
    } finally {
      threads.shutdownNow();
    }
  }
}
