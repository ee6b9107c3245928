package io.deltalayout.storagesets;

import java.time.Instant;
import java.util.Optional;

/**
 * The files that one commit added to one partition, as far as they share a state.
 *
 * @param commit empty for pending files, and where the log no longer holds the commit
 * @param garbageSince when the last of the files was removed
 */
public record StorageSet(
    Optional<Commit> commit,
    Optional<String> partitionId,
    State state,
    long files,
    long bytes,
    Optional<Instant> garbageSince) {

  /** One version of the table. */
  public record Commit(long version, Instant committedAt, Optional<String> operation) {}

  /** What a file is to the table. */
  public enum State {
    /** Live. */
    COMMITTED,
    /** Removed, and still there for time travel. */
    GARBAGE,
    /** In the table's folder, and named by no commit. */
    PENDING
  }
}
