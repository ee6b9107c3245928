package io.deltalayout.spark.ops.optimize;

import io.deltalayout.cluster.Overlap;
import io.deltalayout.table.TableColumn;
import java.util.Map;
import java.util.Optional;

/**
 * How well a table is clustered, from its log.
 *
 * @param ratio the share of bytes that {@code OPTIMIZE t} would leave alone; empty if that is
 *     Delta's
 */
public record ClusteringReport(Map<TableColumn, Overlap> columns, Optional<Double> ratio) {}
