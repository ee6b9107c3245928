package io.deltalayout.spark;

import org.apache.spark.sql.delta.catalog.DeltaCatalog;

/** The value of {@code spark.sql.catalog.spark_catalog}. */
public class LayoutCatalog extends DeltaCatalog {}
