/** Expiry and OPTIMIZE together: on request, after a write, or behind a stream. */
package io.deltalayout.spark.internal.maintenance;
