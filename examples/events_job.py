"""Backfills two days of an ingestion-time table, clusters them, corrects a row and takes advice."""

from pyspark.sql import SparkSession


def expect(what: str, actual: object, expected: object) -> None:
    if actual != expected:
        raise AssertionError(f"{what}: {actual}, expected {expected}")
    print(f"{what}: {actual}")


def run(spark: SparkSession) -> None:
    spark.sql("CREATE DATABASE python_example")
    spark.sql("USE python_example")
    for table in ("staging", "events"):
        spark.sql(f"""
            CREATE TABLE {table} (id BIGINT, user_id BIGINT, amount BIGINT)
            USING delta PARTITIONED BY (days(_PARTITIONTIME))""")

    # Each day arrives as 150 small files.
    for day in (1, 2):
        (
            spark.range((day - 1) * 15_000, day * 15_000, numPartitions=2)
            .selectExpr("id", "id * 31 % 1000 AS user_id", "1L AS amount")
            .writeTo(f"`staging$2024030{day}`")
            .option("maxRecordsPerFile", 100)
            .append()
        )

    copied = spark.sql("COPY PARTITIONS FROM staging TO events").collect()
    expect("partitions copied", [row.partition_id for row in copied], ["20240301", "20240302"])

    metrics = spark.sql("OPTIMIZE events ZORDER BY (user_id, id)").first().metrics
    expect("files replaced", metrics.numFilesRemoved, 300)
    expect("files written", metrics.numFilesAdded, 2)

    spark.sql("""
        MERGE INTO events USING (SELECT 7 AS id, 101 AS amount) fix ON events.id = fix.id
        WHEN MATCHED THEN UPDATE SET amount = fix.amount""")
    amounts = spark.sql("SELECT string(_PARTITIONDATE), sum(amount) FROM events GROUP BY 1").collect()
    expect("amounts", dict(amounts), {"2024-03-01": 15_100, "2024-03-02": 15_000})

    advice = {row.rule: row.message for row in spark.sql("SELECT * FROM layout_advice('events')").collect()}
    print(*advice.values(), sep="\n")
    expect("too small to partition", "small-table-partitioned" in advice, True)


if __name__ == "__main__":
    with SparkSession.builder.appName("events_job").getOrCreate() as session:
        run(session)
