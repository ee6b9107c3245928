package io.deltalayout.spark.internal.catalyst;

import org.apache.spark.sql.catalyst.parser.ParserInterface;

/** Spark 3.5's parser has no method that the later ones lack. */
public abstract class ParserShim implements ParserInterface {
  protected final ParserInterface next;

  protected ParserShim(ParserInterface next) {
    this.next = next;
  }
}
