package io.deltalayout.advisor.workload;

import io.deltalayout.advisor.workload.Criterion.Operator;
import io.deltalayout.advisor.workload.Token.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Reads a filter as far as Delta could skip files by it.
 *
 * @param source the text that the tokens were cut from
 */
record CriterionParser(String source, Constants constants) {
  private static final Map<String, Operator> OPERATORS =
      Map.of(
          "<", Operator.LESS,
          "<=", Operator.AT_MOST,
          "=", Operator.EQUAL,
          "==", Operator.EQUAL,
          "<=>", Operator.EQUAL,
          ">=", Operator.AT_LEAST,
          ">", Operator.GREATER);

  Criterion parse(List<Token> tokens) {
    if (tokens.size() == 1 && tokens.get(0).kind() == Kind.PARENTHESIS) {
      return parse(tokens.get(0).inside());
    }
    List<List<Token>> alternatives = split(tokens, "or");
    if (alternatives.size() > 1) {
      return new Criterion.Any(alternatives.stream().map(this::parse).toList());
    }
    List<List<Token>> conjuncts = split(tokens, "and");
    if (conjuncts.size() > 1) {
      return new Criterion.All(conjuncts.stream().map(this::parse).toList());
    }
    return leaf(tokens).orElseGet(() -> new Criterion.Other(text(tokens)));
  }

  String text(List<Token> tokens) {
    return tokens.isEmpty()
        ? ""
        : source.substring(tokens.get(0).start(), tokens.get(tokens.size() - 1).end());
  }

  /** Splits at a connective, but not inside CASE or at the AND of a BETWEEN. */
  private static List<List<Token>> split(List<Token> tokens, String connective) {
    List<List<Token>> parts = new ArrayList<>();
    int from = 0;
    int openCases = 0;
    boolean inBetween = false;
    for (int i = 0; i < tokens.size(); i++) {
      Token token = tokens.get(i);
      openCases += token.is("case") ? 1 : token.is("end") && openCases > 0 ? -1 : 0;
      if (token.is(connective) && openCases == 0 && !inBetween) {
        parts.add(tokens.subList(from, i));
        from = i + 1;
      }
      inBetween = token.is("between") || (inBetween && !token.is("and"));
    }
    parts.add(tokens.subList(from, tokens.size()));
    return parts;
  }

  private Optional<Criterion> leaf(List<Token> tokens) {
    if (text(tokens).matches("(?is)true|1\\s*=\\s*1|\\S+\\s+is\\s+not\\s+null")) {
      return Optional.of(Criterion.All.TRUE);
    }
    for (int i = 0; i < tokens.size(); i++) {
      Token token = tokens.get(i);
      List<Token> left = tokens.subList(0, i);
      List<Token> right = tokens.subList(i + 1, tokens.size());
      Operator operator = token.kind() == Kind.SIGN ? OPERATORS.get(token.text()) : null;
      if (operator != null) {
        return compare(left, operator, right).or(() -> compare(right, operator.mirrored(), left));
      } else if (token.is("between")) {
        return between(left, Token.split(right, "and"));
      } else if (token.is("in") && right.size() == 1) {
        return in(left, right.get(0));
      }
    }
    return Optional.empty();
  }

  private Optional<Criterion> between(List<Token> column, List<List<Token>> bounds) {
    return compare(column, Operator.AT_LEAST, bounds.get(0))
        .filter(unused -> bounds.size() == 2)
        .flatMap(
            low ->
                compare(column, Operator.AT_MOST, bounds.get(1))
                    .map(high -> new Criterion.All(List.of(low, high))));
  }

  private Optional<Criterion> in(List<Token> column, Token list) {
    List<List<Token>> items = Token.split(list.inside(), ",");
    List<Criterion> equalities =
        items.stream().flatMap(item -> compare(column, Operator.EQUAL, item).stream()).toList();
    return equalities.size() == items.size()
        ? Optional.of(new Criterion.Any(equalities))
        : Optional.empty();
  }

  private Optional<Criterion> compare(List<Token> operand, Operator operator, List<Token> value) {
    List<Token> column = withoutCastToDate(operand);
    if (column.isEmpty() || Token.nameLength(column) < column.size()) {
      return Optional.empty();
    }
    boolean byDay = column.size() != operand.size() || !column.get(0).equals(operand.get(0));
    Optional<String> constant = constants.of(value);
    Optional<String> known = constant.filter(text -> !text.equals(Constants.PARAMETER));
    return constant.map(
        any -> new Criterion.Comparison(Token.nameParts(column), byDay, operator, known));
  }

  private static List<Token> withoutCastToDate(List<Token> operand) {
    if (operand.size() != 2) {
      return before(operand, "::").orElse(operand);
    }
    List<Token> inside = operand.get(1).inside();
    if (operand.get(0).isAny(Set.of("date", "to_date"))) {
      return inside;
    }
    return before(inside, "as").filter(unused -> operand.get(0).is("cast")).orElse(operand);
  }

  private static Optional<List<Token>> before(List<Token> tokens, String cast) {
    int size = tokens.size();
    return size > 2 && tokens.get(size - 2).is(cast) && tokens.get(size - 1).is("date")
        ? Optional.of(tokens.subList(0, size - 2))
        : Optional.empty();
  }
}
