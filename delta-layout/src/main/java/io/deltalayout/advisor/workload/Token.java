package io.deltalayout.advisor.workload;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** A word, constant or sign of SQL, or a whole parenthesis with its contents. */
record Token(Kind kind, String text, List<Token> inside, int line, int start, int end) {
  enum Kind {
    WORD,
    QUOTED_NAME,
    STRING,
    NUMBER,
    /** {@code ?}, {@code :name}, {@code ${name}} or a template's double braces. */
    PARAMETER,
    SIGN,
    PARENTHESIS
  }

  boolean is(String wordOrSign) {
    return (kind == Kind.WORD || kind == Kind.SIGN) && text.equalsIgnoreCase(wordOrSign);
  }

  /** The words must be in lower case. */
  boolean isAny(Set<String> words) {
    return (kind == Kind.WORD || kind == Kind.SIGN)
        && words.contains(text.toLowerCase(Locale.ROOT));
  }

  boolean isName() {
    return kind == Kind.WORD || kind == Kind.QUOTED_NAME;
  }

  static List<List<Token>> split(List<Token> tokens, String separator) {
    List<List<Token>> parts = new ArrayList<>();
    int from = 0;
    for (int i = 0; i <= tokens.size(); i++) {
      if (i == tokens.size() || tokens.get(i).is(separator)) {
        parts.add(tokens.subList(from, i));
        from = i + 1;
      }
    }
    return parts;
  }

  /** How many of the first tokens spell a dotted name. */
  static int nameLength(List<Token> tokens) {
    int length = !tokens.isEmpty() && tokens.get(0).isName() ? 1 : 0;
    while (length > 0
        && length + 1 < tokens.size()
        && tokens.get(length).is(".")
        && tokens.get(length + 1).isName()) {
      length += 2;
    }
    return length;
  }

  static List<String> nameParts(List<Token> dottedName) {
    return dottedName.stream().filter(Token::isName).map(Token::text).toList();
  }
}
