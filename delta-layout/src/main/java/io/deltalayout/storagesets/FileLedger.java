package io.deltalayout.storagesets;

import io.deltalayout.storagesets.StorageSet.Commit;
import io.deltalayout.storagesets.StorageSet.State;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Follows each data file through the log and the folder. Files are known by their full paths. */
public final class FileLedger {
  private static final Comparator<StorageSet> ORDER =
      Comparator.comparing((StorageSet set) -> set.state() == State.PENDING)
          .thenComparing(set -> set.commit().map(Commit::version).orElse(-1L))
          .thenComparing(set -> set.partitionId().orElse(""))
          .thenComparing(StorageSet::state);

  private final Map<String, Entry> files = new HashMap<>();

  private static final class Entry {
    Optional<Commit> addedBy = Optional.empty();
    Optional<String> partitionId = Optional.empty();
    Optional<Instant> removedAt = Optional.empty();
    State state = State.PENDING;
    boolean exists;
    long bytes;
  }

  private record Key(Optional<Commit> commit, Optional<String> partitionId, State state) {}

  /** A file in the table's folder. */
  public void found(String path, long bytes, Optional<String> partitionIdOfFolder) {
    Entry file = entry(path, partitionIdOfFolder);
    file.exists = true;
    file.bytes = bytes;
  }

  /** Call in the order of commits, and not for a file that only got a new deletion vector. */
  public void added(String path, Optional<String> partitionId, Commit commit) {
    Entry file = entry(path, partitionId);
    file.addedBy = Optional.of(commit);
    file.state = State.GARBAGE;
  }

  public void removed(String path, Optional<String> partitionId, Optional<Instant> at) {
    Entry file = entry(path, partitionId);
    file.removedAt = at;
    file.state = State.GARBAGE;
  }

  /** Call last, for each file of the current snapshot. It need not lie in the table's folder. */
  public void live(String path, long bytes, Optional<String> partitionId) {
    found(path, bytes, partitionId);
    Entry file = entry(path, partitionId);
    file.partitionId = partitionId;
    file.removedAt = Optional.empty();
    file.state = State.COMMITTED;
  }

  private Entry entry(String path, Optional<String> partitionId) {
    Entry file = files.computeIfAbsent(path, unused -> new Entry());
    if (partitionId.isPresent()) {
      file.partitionId = partitionId;
    }
    return file;
  }

  /** Oldest first. Files that VACUUM has deleted are in none. */
  public List<StorageSet> sets() {
    Map<Key, List<Entry>> sets =
        files.values().stream()
            .filter(file -> file.exists)
            .collect(Collectors.groupingBy(it -> new Key(it.addedBy, it.partitionId, it.state)));
    return sets.entrySet().stream()
        .map(it -> set(it.getKey(), it.getValue()))
        .sorted(ORDER)
        .toList();
  }

  private static StorageSet set(Key key, List<Entry> files) {
    long bytes = files.stream().mapToLong(file -> file.bytes).sum();
    var since =
        files.stream().flatMap(file -> file.removedAt.stream()).max(Comparator.naturalOrder());
    return new StorageSet(key.commit(), key.partitionId(), key.state(), files.size(), bytes, since);
  }
}
