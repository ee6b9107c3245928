package io.deltalayout.spark.internal.catalyst;

import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.parser.ParserInterface;
import org.apache.spark.sql.types.StructType;

/** Hands on the method that Spark 4 added to its parser. */
public abstract class ParserShim implements ParserInterface {
  protected final ParserInterface next;

  protected ParserShim(ParserInterface next) {
    this.next = next;
  }

  @Override
  public StructType parseRoutineParam(String sql) throws ParseException {
    return next.parseRoutineParam(sql);
  }
}
