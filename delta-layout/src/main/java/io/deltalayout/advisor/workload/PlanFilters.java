package io.deltalayout.advisor.workload;

import io.deltalayout.table.SqlText;
import java.time.Instant;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads the filters that Spark prints for a file scan, as in {@code [(id#3L >= 5), ...]}. */
final class PlanFilters {
  private static final String ATTRIBUTE = "([^(),#\\[ ][^(),#]*+)#\\d++L?((?:\\.\\w++)*+)";
  private static final Pattern NOT_NULL = Pattern.compile("isnotnull\\(" + ATTRIBUTE + "\\)");
  private static final Pattern COMPARISON =
      Pattern.compile("\\((cast\\()?" + ATTRIBUTE + "( as date\\))? (<=>|[<>]=?|=) ([^()#]*+)\\)");
  private static final Pattern IN =
      Pattern.compile(
          "(\\w++)#\\d++L?((?:\\.\\w++)*+) IN(?: \\(([^()#]*+)\\)|SET ([^()#]*)(?=\\)|, |$))");

  private PlanFilters() {}

  static Criterion parse(String list, Instant now) {
    if (list.length() <= 2) {
      return Criterion.All.TRUE;
    }
    String sql = NOT_NULL.matcher(list.substring(1, list.length() - 1)).replaceAll("true");
    sql = COMPARISON.matcher(sql).replaceAll(PlanFilters::comparison);
    sql = IN.matcher(sql).replaceAll(PlanFilters::in);
    CriterionParser parser = new CriterionParser(sql, new Constants(now));
    return new Criterion.All(
        Token.split(Lexer.tokens(sql), ",").stream().map(parser::parse).toList());
  }

  private static String comparison(MatchResult match) {
    String column = SqlText.identifier(match.group(2)) + match.group(3);
    String operand = match.group(4) == null ? column : "date(" + column + ")";
    String value = SqlText.string(match.group(6));
    return Matcher.quoteReplacement("(%s %s %s)".formatted(operand, match.group(5), value));
  }

  private static String in(MatchResult match) {
    String items = Objects.requireNonNullElse(match.group(3), match.group(4));
    Stream<String> values =
        Stream.of(items.split(", ?", -1)).filter(it -> !it.endsWith(" more fields"));
    String list = values.map(SqlText::string).collect(Collectors.joining(", ", " IN (", ")"));
    return Matcher.quoteReplacement(SqlText.identifier(match.group(1)) + match.group(2) + list);
  }
}
