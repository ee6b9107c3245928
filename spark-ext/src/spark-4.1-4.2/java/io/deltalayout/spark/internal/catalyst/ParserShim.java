package io.deltalayout.spark.internal.catalyst;

import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.catalyst.parser.ParameterContext;
import org.apache.spark.sql.catalyst.parser.ParameterHandler;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.parser.ParserInterface;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.internal.VariableSubstitution;
import org.apache.spark.sql.types.StructType;

/**
 * Since Spark 4.1 the parser puts the values of parameter markers into the text. Delta's parser
 * does not hand them on, so they go in here.
 */
public abstract class ParserShim implements ParserInterface {
  protected final ParserInterface next;

  protected ParserShim(ParserInterface next) {
    this.next = next;
  }

  @Override
  public StructType parseRoutineParam(String sql) throws ParseException {
    return next.parseRoutineParam(sql);
  }

  @Override
  public LogicalPlan parsePlanWithParameters(String sql, ParameterContext parameters)
      throws ParseException {
    Markers markers = Markers.of(parameters);
    if (markers.isEmpty() || SQLConf.get().legacyParameterSubstitutionConstantsOnly()) {
      return parsePlan(sql);
    }
    String bound = bind(new VariableSubstitution().substitute(sql), parameters, markers);
    // A value that holds ${...} stays text.
    SQLConf literally = SQLConf.get().clone();
    literally.setConfString(SQLConf.VARIABLE_SUBSTITUTE_ENABLED().key(), "false");
    return SQLConf.withExistingConf(
        literally,
        () -> {
          try {
            return parsePlan(bound);
          } catch (ParseException e) {
            return ExceptionUtils.rethrow(e);
          }
        });
  }

  private static String bind(String sql, ParameterContext parameters, Markers markers) {
    try {
      return ParameterHandler.substituteParameters(sql, parameters)._1();
    } catch (Exception failure) { // Spark throws checked exceptions without declaring them.
      if (failure instanceof ParseException) {
        return markers.replaceIn(sql);
      }
      throw failure;
    }
  }
}
