/** What works on any Delta, Databricks' included, through Spark's public interface alone. */
package io.deltalayout.spark.internal.portable;
