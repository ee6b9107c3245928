/** Keeps rows in their order through the writes of UPDATE, DELETE, MERGE and REORG. */
package io.deltalayout.spark.internal.dml;
