package io.deltalayout.spark.ops.copy;

import java.util.Optional;

/**
 * What a copy did to one partition of the target, or would do.
 *
 * @param id empty for an unpartitioned table
 * @param method the dearest that any of its files needed; empty if the partition was only emptied
 * @param files with {@code bytes} and {@code rows}, what the partition received
 * @param note why rows were rewritten, or why none were received
 */
public record CopiedPartition(
    Optional<String> id,
    Optional<Method> method,
    long files,
    long bytes,
    long rows,
    long removedFiles,
    long removedBytes,
    Optional<String> note) {
  /** From the cheapest to the dearest. */
  public enum Method {
    LINK,
    SERVER_COPY,
    BYTE_COPY,
    REWRITE
  }
}
