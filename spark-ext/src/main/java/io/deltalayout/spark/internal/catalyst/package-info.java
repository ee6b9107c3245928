/** Reaches Spark's plans and expressions from Java. It knows no table. */
package io.deltalayout.spark.internal.catalyst;
