package io.deltalayout.spark.internal.catalyst;

import org.apache.spark.unsafe.hash.Murmur3_x86_32;

/** Spark's shuffle places a row only by a hash or by ranges of its own choosing. */
public final class Routes {
  private static final int SPARK_HASH_SEED = 42;

  private Routes() {}

  /** For each partition, an INT that {@code repartition} sends to it. */
  public static int[] to(int partitions) {
    int[] keys = new int[partitions];
    for (int key = 1, missing = partitions; missing > 0; key++) {
      int partition = Math.floorMod(Murmur3_x86_32.hashInt(key, SPARK_HASH_SEED), partitions);
      if (keys[partition] == 0) {
        keys[partition] = key;
        missing--;
      }
    }
    return keys;
  }
}
