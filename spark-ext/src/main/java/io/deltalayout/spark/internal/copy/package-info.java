/** COPY PARTITIONS, and the inserts that run as a copy. The core plans both. */
package io.deltalayout.spark.internal.copy;
