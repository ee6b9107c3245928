/** The parser and the plan node that every statement of ours uses. */
package io.deltalayout.spark.internal.sql;
