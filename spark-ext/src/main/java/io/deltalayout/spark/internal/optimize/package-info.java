/** OPTIMIZE: it lists files for the core's planner, and runs and commits the plan in batches. */
package io.deltalayout.spark.internal.optimize;
