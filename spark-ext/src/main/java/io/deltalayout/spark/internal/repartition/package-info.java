/** Changes a table's partitioning, and refuses reads that would go by the old one. */
package io.deltalayout.spark.internal.repartition;
