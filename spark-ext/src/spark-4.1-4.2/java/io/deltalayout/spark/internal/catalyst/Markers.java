package io.deltalayout.spark.internal.catalyst;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.TokenStreamRewriter;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.parser.HybridParameterContext;
import org.apache.spark.sql.catalyst.parser.NamedParameterContext;
import org.apache.spark.sql.catalyst.parser.ParameterContext;
import org.apache.spark.sql.catalyst.parser.PositionalParameterContext;
import org.apache.spark.sql.catalyst.parser.SqlBaseLexer;
import org.apache.spark.sql.catalyst.parser.UpperCaseCharStream;
import scala.jdk.javaapi.CollectionConverters;

/** The values of parameter markers, for Delta's statements and ours, which Spark lacks. */
record Markers(Map<String, Expression> named, List<Expression> positional) {
  static Markers of(ParameterContext parameters) {
    if (parameters instanceof NamedParameterContext byName) {
      return new Markers(CollectionConverters.asJava(byName.params()), List.of());
    }
    if (parameters instanceof PositionalParameterContext byPosition) {
      return new Markers(Map.of(), CollectionConverters.asJava(byPosition.params()));
    }
    HybridParameterContext either = (HybridParameterContext) parameters;
    Map<String, Expression> named = new HashMap<>();
    for (int i = 0; i < either.paramNames().size(); i++) {
      named.put(either.paramNames().apply(i), either.args().apply(i));
    }
    return new Markers(named, CollectionConverters.asJava(either.args()));
  }

  boolean isEmpty() {
    return named.isEmpty() && positional.isEmpty();
  }

  /** A marker with no value stays, for the parser or the analyzer to report. */
  String replaceIn(String sql) {
    SqlBaseLexer lexer = new SqlBaseLexer(new UpperCaseCharStream(CharStreams.fromString(sql)));
    lexer.removeErrorListeners();
    CommonTokenStream tokens = new CommonTokenStream(lexer);
    tokens.fill();
    TokenStreamRewriter text = new TokenStreamRewriter(tokens);
    int position = 0;
    for (int i = 1; i < tokens.size() - 1; i++) {
      String token = tokens.get(i).getText();
      Expression value = named.get(tokens.get(i + 1).getText());
      if (token.equals("?") && position < positional.size()) {
        text.replace(i, positional.get(position++).sql());
      } else if (token.equals(":") && value != null && !endsAValue(tokens.get(i - 1))) {
        text.replace(i, i + 1, value.sql());
      }
    }
    return text.getText();
  }

  /** A colon straight after one begins a path into a variant, or a field's type. */
  private static boolean endsAValue(Token token) {
    return token.getText().matches("(?s).*[\\w`)\\]]");
  }
}
