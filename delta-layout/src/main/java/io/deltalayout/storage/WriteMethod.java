package io.deltalayout.storage;

/** The ways in which a data file comes to be, from the cheapest to the dearest. */
public enum WriteMethod {
  /** A second name for an old file's bytes. */
  LINK,
  SERVER_COPY,
  BYTE_COPY,
  /** Column chunks of old files were appended unread. */
  STITCH,
  /** One task moved the rows a column at a time. */
  REORDER,
  /** The same, into several partitions. */
  SPLIT,
  /** Spark computed the rows, and our encoder wrote them. */
  ENCODE,
  DELTA_WRITER
}
