package io.deltalayout.spark.internal.sql;

import io.deltalayout.LayoutException;
import io.deltalayout.spark.internal.catalyst.Scala;
import io.deltalayout.table.PartitionUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.misc.Interval;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.parser.ParserInterface;
import org.apache.spark.sql.catalyst.parser.SqlBaseLexer;
import org.apache.spark.sql.catalyst.parser.UpperCaseCharStream;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/**
 * A cursor over one statement. Spark's own lexer cuts the text and its parser reads names and
 * expressions, so comments, quotes and escapes mean here what they mean everywhere else.
 */
public final class Tokens {
  private final CommonTokenStream stream;
  private final ParserInterface parser;

  /** The parser is the whole chain, ours included. */
  public Tokens(String sql, ParserInterface parser) {
    this.stream = new CommonTokenStream(lexer(sql));
    this.parser = parser;
  }

  static SqlBaseLexer lexer(String sql) {
    SqlBaseLexer lexer = new SqlBaseLexer(new UpperCaseCharStream(CharStreams.fromString(sql)));
    lexer.removeErrorListeners();
    return lexer;
  }

  void rewind() {
    stream.seek(0);
  }

  /** Whether these keywords or signs come next. */
  public boolean at(String... words) {
    for (int i = 0; i < words.length; i++) {
      if (!stream.LT(i + 1).getText().equalsIgnoreCase(words[i])) {
        return false;
      }
    }
    return true;
  }

  /** Moves past these keywords or signs if they all come next. */
  public boolean accept(String... words) {
    boolean found = at(words);
    for (int i = 0; found && i < words.length; i++) {
      stream.consume();
    }
    return found;
  }

  /** Moves past {@code days(} or its like. */
  public Optional<PartitionUnit> acceptTransform() {
    return Stream.of(PartitionUnit.values())
        .filter(unit -> accept(unit.transform(), "("))
        .findFirst();
  }

  public void skip() {
    stream.consume();
  }

  public void expect(String... words) {
    if (!accept(words)) {
      throw expected(String.join(" ", words));
    }
  }

  public boolean atEnd() {
    int ahead = 1;
    while (stream.LT(ahead).getText().equals(";")) {
      ahead++;
    }
    return stream.LA(ahead) == Token.EOF;
  }

  public void expectEnd() {
    if (!atEnd()) {
      throw expected("the end of the statement");
    }
  }

  /** A table's or column's name, in its dotted parts. */
  public List<String> name() {
    return acceptName().orElseThrow(() -> expected("a name"));
  }

  public Optional<List<String>> acceptName() {
    List<String> parts = new ArrayList<>();
    do {
      String text = stream.LT(1).getText();
      if (stream.LA(1) == SqlBaseLexer.BACKQUOTED_IDENTIFIER) {
        parts.add(text.substring(1, text.length() - 1).replace("``", "`"));
      } else if (text.matches("(?U)\\w+")) {
        parts.add(text);
      } else {
        return Optional.empty();
      }
      stream.consume();
    } while (accept("."));
    return Optional.of(parts);
  }

  public long wholeNumber() {
    String text = stream.LT(1).getText();
    if (!text.matches("\\d{1,18}")) {
      throw expected("a whole number");
    }
    stream.consume();
    return Long.parseLong(text);
  }

  /** {@code (item, item, ...)}. */
  public <T> List<T> list(Supplier<T> item) {
    List<T> items = new ArrayList<>();
    expect("(");
    do {
      items.add(item.get());
    } while (accept(","));
    expect(")");
    return items;
  }

  /** {@code (key = 'value', ...)}, with keys as typed. A key may be given once. */
  public Map<String, String> options() {
    Map<String, String> options = new LinkedHashMap<>();
    for (Map.Entry<String, String> option : list(this::option)) {
      if (options.keySet().stream().anyMatch(option.getKey()::equalsIgnoreCase)) {
        throw LayoutException.of("Option %s is given twice.", option.getKey());
      }
      options.put(option.getKey(), option.getValue());
    }
    return options;
  }

  private Map.Entry<String, String> option() {
    String key = acceptName().map(parts -> String.join(".", parts)).orElseGet(this::constant);
    accept("=");
    return Map.entry(key, constant());
  }

  private String constant() {
    String text = stream.LT(1).getText();
    if (text.toLowerCase(Locale.ROOT).matches("(?s)true|false|\\d+|['\"].*['\"]")
        && Scala.unchecked(() -> parser.parseExpression(text)) instanceof Literal literal) {
      stream.consume();
      return literal.value().toString();
    }
    throw expected("a value in quotes");
  }

  /** An expression that runs to the statement's end, or to where {@code stop} first holds. */
  public Expression expression(BooleanSupplier stop) {
    return Scala.unchecked(() -> parser.parseExpression(textUntil(stop, "an expression")));
  }

  /** The rest of the text, as a statement of its own. */
  public LogicalPlan statement() {
    return Scala.unchecked(() -> parser.parsePlan(textUntil(() -> false, "a statement")));
  }

  /** The text before the cursor. */
  public String textSoFar() {
    Token last = stream.LT(-1);
    return last.getInputStream().getText(Interval.of(0, last.getStopIndex()));
  }

  /** Parses {@code start} followed by the rest of the text. */
  public LogicalPlan statementAfter(String start) {
    return Scala.unchecked(() -> parser.parsePlan(start + " " + textUntil(() -> false, "a query")));
  }

  private String textUntil(BooleanSupplier stop, String what) {
    Token first = stream.LT(1);
    int depth = 0;
    while (!atEnd() && (depth > 0 || !stop.getAsBoolean())) {
      depth += at("(") ? 1 : at(")") ? -1 : 0;
      stream.consume();
    }
    if (stream.LT(1).equals(first)) {
      throw expected(what);
    }
    Interval text = Interval.of(first.getStartIndex(), stream.LT(-1).getStopIndex());
    return first.getInputStream().getText(text);
  }

  public LayoutException expected(String what) {
    Token found = stream.LT(1);
    return LayoutException.of(
        "Syntax error at line %s, column %s: expected %s but found %s.",
        found.getLine(),
        found.getCharPositionInLine() + 1,
        what,
        atEnd() ? "the end of the statement" : found.getText());
  }
}
