"""Usage: check_connect.py URL

Checks a Spark Connect server that has Iceberg's extension, and the metastore that EventsJob left.
"""

import sys

from events_job import expect, run
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession


def check_metastore(spark: SparkSession) -> None:
    spark.sql("USE java_example")
    expect("columns after a restart", spark.table("events").columns, ["id", "user_id", "amount"])
    # Without it, Delta's own parser loses the parameters on Spark 4.1.
    spark.conf.set("spark.sql.legacy.parameterSubstitution.constantsOnly", "true")
    spark.sql("INSERT INTO `events$20240303` VALUES (:id, 1, 1)", {"id": 30_000})
    listed = spark.sql("SELECT partition_id, total_rows FROM layout_partitions('events')").collect()
    expect("rows after a restart", dict(listed), {"20240301": 15_000, "20240302": 15_000, "20240303": 1})


def check_iceberg(spark: SparkSession) -> None:
    spark.sql("CREATE TABLE iceberg.db.events USING iceberg AS SELECT * FROM `events$20240301`")
    spark.sql("ALTER TABLE iceberg.db.events ADD PARTITION FIELD bucket(2, id)")
    spark.sql("DELETE FROM iceberg.db.events WHERE id >= 10")
    spark.sql("INSERT INTO `events$20240304` SELECT * FROM iceberg.db.events")
    expect("rows back from Iceberg", spark.table("`events$20240304`").count(), 10)


def check_refusal(spark: SparkSession) -> None:
    spark.sql("ALTER TABLE events SET TBLPROPERTIES ('layout.requirePartitionFilter' = 'true')")
    try:
        spark.table("events").collect()
    except PySparkException as refusal:
        expect("the refusal names the way out", "_PARTITION" in str(refusal), True)
    else:
        raise AssertionError("A read without a partition filter was not refused.")


session = SparkSession.builder.remote(sys.argv[1]).getOrCreate()
check_metastore(session)
run(session)
check_iceberg(session)
check_refusal(session)
session.stop()
