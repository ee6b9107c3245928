/** Delta's tables, snapshots, listings and transactions, in the terms of our table model. */
package io.deltalayout.spark.internal.delta;
