package io.deltalayout.spark.internal.sql;

import java.util.ArrayList;
import java.util.List;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.misc.Interval;
import org.apache.spark.sql.catalyst.parser.SqlBaseLexer;

/**
 * Cuts a script at the semicolons that Spark's lexer sees, which leaves those in quotes and
 * comments.
 */
public final class SqlScript {
  private SqlScript() {}

  /** One statement, and the line on which it starts. */
  public record Part(String sql, int line) {}

  public static List<Part> split(String script) {
    List<Part> parts = new ArrayList<>();
    Token first = null;
    SqlBaseLexer lexer = Tokens.lexer(script.replaceFirst("^\uFEFF", ""));
    for (Token token = lexer.nextToken(); ; token = lexer.nextToken()) {
      boolean last = token.getType() == Token.EOF;
      if (first != null && (last || token.getType() == SqlBaseLexer.SEMICOLON)) {
        Interval text = Interval.of(first.getStartIndex(), token.getStartIndex() - 1);
        parts.add(new Part(first.getInputStream().getText(text).strip(), first.getLine()));
        first = null;
      } else if (first == null
          && !last
          && token.getChannel() == Token.DEFAULT_CHANNEL
          && token.getType() != SqlBaseLexer.SEMICOLON) {
        first = token;
      }
      if (last) {
        return parts;
      }
    }
  }
}
