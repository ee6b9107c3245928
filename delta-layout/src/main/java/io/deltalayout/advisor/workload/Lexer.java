package io.deltalayout.advisor.workload;

import io.deltalayout.advisor.workload.Token.Kind;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Cuts SQL of any dialect into tokens, and never fails: a workload is read for its filters alone,
 * and one odd statement must not cost the others.
 */
final class Lexer {
  /** Nothing real nests deeper, and the parsers recurse. */
  private static final int DEEPEST = 200;

  private static final Pattern TOKEN =
      Pattern.compile(
          String.join(
              "|",
              "(?<skip>[\\s\\h\\uFEFF]++|--.*+|(?m:^[ \\t]*+#.*+)|/\\*(?s:.*?)\\*/)",
              "`(?<quoted>(?:[^`\\r\\n]++|``)*+)`",
              "'(?<single>(?:[^'\\\\\\r\\n]++|\\\\.|'')*+)'",
              "\"(?<double>(?:[^\"\\\\\\r\\n]++|\\\\.)*+)\"",
              "(?<number>\\d++(?:\\.\\d++)?(?:[eE][-+]?\\d++)?)(?i:BD|[LSYDF])?(?![\\p{L}_])",
              "(?<word>[\\p{L}\\p{N}_]++)",
              "(?<parameter>\\?|(?<![:\\w])[:@$]\\w++|\\$?\\{++[^{}\\r\\n]*+}++|%s|%\\(\\w++\\)s)",
              "(?<sign><=>|[<>=!]=|<>|::|(?s:.))"));

  private static final Map<String, Kind> KINDS =
      Map.of(
          "quoted", Kind.QUOTED_NAME,
          "single", Kind.STRING,
          "double", Kind.STRING,
          "number", Kind.NUMBER,
          "word", Kind.WORD,
          "parameter", Kind.PARAMETER,
          "sign", Kind.SIGN);

  private final List<Token> tokens = new ArrayList<>();

  /** Where in {@link #tokens} each open parenthesis stands. */
  private final Deque<Integer> open = new ArrayDeque<>();

  private Lexer() {}

  /** A parenthesis that is never closed stays a sign. */
  static List<Token> tokens(String sql) {
    Lexer lexer = new Lexer();
    int line = 1;
    for (Matcher match = TOKEN.matcher(sql); match.find(); ) {
      if (match.group("skip") == null) {
        lexer.add(token(match, line));
      } else {
        line += (int) (match.group() + " ").lines().count() - 1;
      }
    }
    return lexer.tokens;
  }

  private static Token token(Matcher match, int line) {
    String group = KINDS.keySet().stream().filter(name -> match.start(name) >= 0).findAny().get();
    String text = match.group(group);
    return new Token(
        Objects.requireNonNull(KINDS.get(group)),
        switch (group) {
          case "quoted" -> text.replace("``", "`");
          case "single", "double" -> text.replaceAll("\\\\(.)|'(')", "$1$2");
          // Most words recur, and their copies would be most of a large file's tokens.
          default -> text.intern();
        },
        List.of(),
        line,
        match.start(),
        match.end());
  }

  private void add(Token token) {
    if (token.is(")") && !open.isEmpty()) {
      boolean tooDeep = open.size() > DEEPEST;
      List<Token> group = tokens.subList(open.pop(), tokens.size());
      Token opening = group.get(0);
      List<Token> inside = tooDeep ? List.of() : List.copyOf(group.subList(1, group.size()));
      group.clear();
      tokens.add(
          new Token(Kind.PARENTHESIS, "", inside, opening.line(), opening.start(), token.end()));
      return;
    }
    if (token.is("(")) {
      open.push(tokens.size());
    } else if (token.is(";")) {
      open.clear();
    }
    tokens.add(token);
  }
}
