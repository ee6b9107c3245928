package io.deltalayout.advisor.workload;

import io.deltalayout.advisor.workload.Token.Kind;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Reads a workload from SQL queries and bare filters. A statement ends at a semicolon, or at the
 * end of a line that the next does not continue.
 */
public final class QueryFile {
  private static final Set<String> VERBS =
      words("select with insert create update delete merge replace explain");

  /** Each of these needs more after it. */
  private static final Set<String> OPEN_ENDS =
      words(
          "select distinct from where and or not in between like is on using join by as having"
              + " union all intersect except case when then else set into limit , . = == < > <= >="
              + " <> != + - * / ::");

  /** None of these begins a statement. */
  private static final Set<String> CONTINUATIONS =
      words(
          "from where and or in between like is on using join inner left right full cross lateral"
              + " group order sort cluster distribute having qualify window limit offset union"
              + " intersect except as case when then else end set values , . = == < > <= >= <> !="
              + " + - * / ) ::");

  private static final Set<String> CLAUSES_AFTER_WHERE =
      words(
          "group order sort cluster distribute having qualify window limit offset union intersect"
              + " except minus select");

  private final CriterionParser conditions;
  private final List<QueryScan> scans = new ArrayList<>();
  private final List<String> unparsed = new ArrayList<>();

  private QueryFile(String text, Instant now) {
    this.conditions = new CriterionParser(text, new Constants(now));
  }

  /**
   * Reads the text of a file.
   *
   * @param now what {@code current_date()} and its kin mean
   */
  public static Workload parse(String text, Instant now) {
    QueryFile file = new QueryFile(text, now);
    for (List<Token> part : Token.split(Lexer.tokens(text), ";")) {
      int from = 0;
      for (int i = 1; i <= part.size(); i++) {
        if (i == part.size() || startsAnother(part.subList(from, i), part.get(i))) {
          file.read(part.subList(from, i));
          from = i;
        }
      }
    }
    return new Workload(file.scans, file.unparsed);
  }

  private static Set<String> words(String text) {
    return Set.of(text.split(" ", -1));
  }

  private static boolean startsAnother(List<Token> statement, Token next) {
    Token first = statement.get(0);
    Token last = statement.get(statement.size() - 1);
    if (next.line() == last.line() || last.isAny(OPEN_ENDS)) {
      return false;
    } else if (!first.isAny(VERBS)) {
      return next.is("where") || !next.isAny(CONTINUATIONS);
    }
    boolean awaitsQuery =
        first.isAny(Set.of("with", "insert", "create", "replace", "explain"))
            && statement.stream().noneMatch(token -> token.isAny(Set.of("from", "values")));
    return !awaitsQuery && !next.isAny(CONTINUATIONS);
  }

  private void read(List<Token> statement) {
    int before = scans.size();
    if (statement.get(0).isAny(VERBS) || startsWithQuery(statement)) {
      readQuery(statement);
    } else {
      int from = statement.get(0).is("where") ? 1 : 0;
      Criterion filter = conditions.parse(statement.subList(from, statement.size()));
      if (filter.leaves(Criterion.Comparison.class).findAny().isPresent()) {
        scans.add(new QueryScan("", "", filter));
      }
    }
    if (scans.size() == before) {
      String excerpt = Workload.excerpt(conditions.text(statement));
      unparsed.add("line %s: %s".formatted(statement.get(0).line(), excerpt));
    }
  }

  private static boolean startsWithQuery(List<Token> tokens) {
    return !tokens.isEmpty()
        && (tokens.get(0).isAny(Set.of("select", "with"))
            || startsWithQuery(tokens.get(0).inside()));
  }

  /** Gives each table of a FROM the WHERE beside it, here and in every subquery. */
  private void readQuery(List<Token> tokens) {
    List<QueryScan> tables = new ArrayList<>();
    boolean inFrom = false;
    for (int i = 0; i < tokens.size(); i++) {
      Token token = tokens.get(i);
      List<Token> rest = tokens.subList(i + 1, tokens.size());
      if (token.kind() == Kind.PARENTHESIS) {
        readSubqueries(token.inside());
      } else if (token.isAny(Set.of("from", "join"))
          || (token.is("update") && i == 0)
          || (token.is(",") && inFrom)) {
        table(rest).ifPresent(tables::add);
        inFrom = !token.is("update");
      } else if (token.is("where")) {
        List<Token> filter = rest.stream().takeWhile(t -> !t.isAny(CLAUSES_AFTER_WHERE)).toList();
        Criterion condition = conditions.parse(filter);
        tables.forEach(table -> scans.add(new QueryScan(table.table(), table.alias(), condition)));
        tables.clear();
        inFrom = false;
      } else if (token.isAny(CLAUSES_AFTER_WHERE)) {
        scans.addAll(tables);
        tables.clear();
        inFrom = false;
      }
    }
    scans.addAll(tables);
  }

  private void readSubqueries(List<Token> inside) {
    if (startsWithQuery(inside)) {
      readQuery(inside);
    } else {
      inside.forEach(token -> readSubqueries(token.inside()));
    }
  }

  private static Optional<QueryScan> table(List<Token> tokens) {
    int length = Token.nameLength(tokens);
    if (length == 0) {
      return Optional.empty();
    }
    List<String> parts = Token.nameParts(tokens.subList(0, length));
    String last = parts.get(parts.size() - 1);
    String alias =
        tokens.stream()
            .skip(length)
            .dropWhile(token -> token.is("as"))
            .findFirst()
            .filter(token -> token.isName() && !token.isAny(CONTINUATIONS))
            .map(Token::text)
            .orElse(last);
    return Optional.of(
        new QueryScan(
            last.contains("/") ? last : String.join(".", parts), alias, Criterion.All.TRUE));
  }
}
