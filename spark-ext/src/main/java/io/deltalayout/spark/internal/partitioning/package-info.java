/** Time partitioning: the rules that hide, reveal and stamp its columns, and its statements. */
package io.deltalayout.spark.internal.partitioning;
