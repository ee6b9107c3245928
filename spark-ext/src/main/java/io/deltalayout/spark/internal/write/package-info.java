/** Makes every data file and every commit of ours. Features only say what to write. */
package io.deltalayout.spark.internal.write;
