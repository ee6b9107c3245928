/** Looks at a table and changes nothing: advice, storage sets and the dry run of a query. */
package io.deltalayout.spark.internal.inspect;
