package io.deltalayout.advisor.workload;

import io.deltalayout.advisor.workload.Token.Kind;
import io.deltalayout.table.TimeText;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Evaluates the constants that filters compare with, such as {@code current_date() - 7}. */
record Constants(Instant now) {
  /** Stands for a value that the query does not give. No lexer token has a line break. */
  static final String PARAMETER = "\n";

  private static final Set<String> TYPES =
      Set.of("date", "timestamp", "timestamp_ntz", "timestamp_ltz", "datetime");
  private static final Pattern INTERVAL =
      Pattern.compile("(?:interval )?(-?\\d{1,6})(?: (second|minute|hour|day|week|month|year)s?)?");

  /** The constant's text, with times in ISO form; empty if the tokens are no constant. */
  Optional<String> of(List<Token> tokens) {
    try {
      return evaluate(tokens);
    } catch (DateTimeException notATime) {
      return Optional.empty();
    }
  }

  private Optional<String> evaluate(List<Token> tokens) {
    int from = tokens.isEmpty() || tokens.get(0).is("-") ? 2 : 1;
    int end = from;
    while (end < tokens.size() && !tokens.get(end).isAny(Set.of("+", "-", "::"))) {
      end++;
    }
    if (end >= tokens.size()) {
      return term(tokens);
    }
    Optional<String> value = term(tokens.subList(0, end));
    List<Token> rest = tokens.subList(end + 1, tokens.size());
    if (tokens.get(end).is("::")) {
      return rest.size() == 1 ? value : Optional.empty();
    }
    int sign = tokens.get(end).is("-") ? -1 : 1;
    return value.flatMap(time -> shift(time, rest, sign));
  }

  private Optional<String> term(List<Token> tokens) {
    if (tokens.size() == 1) {
      return single(tokens.get(0));
    } else if (tokens.size() != 2) {
      return Optional.empty();
    }
    Token first = tokens.get(0);
    Token second = tokens.get(1);
    if (second.kind() == Kind.PARENTHESIS) {
      return call(first.text().toLowerCase(Locale.ROOT), second.inside());
    } else if (first.is("-") && second.kind() == Kind.NUMBER) {
      return Optional.of("-" + second.text());
    }
    return first.isAny(TYPES) ? single(second) : Optional.empty();
  }

  private Optional<String> single(Token token) {
    return switch (token.kind()) {
      case STRING ->
          Optional.of(token.text().matches(".*(\\{\\{|\\$\\{).*") ? PARAMETER : token.text());
      case NUMBER -> Optional.of(token.text());
      case PARAMETER -> Optional.of(PARAMETER);
      case PARENTHESIS -> evaluate(token.inside());
      case WORD ->
          token.isAny(Set.of("true", "false"))
              ? Optional.of(token.text())
              : token.isAny(Set.of("current_date", "current_timestamp"))
                  ? call(token.text().toLowerCase(Locale.ROOT), List.of())
                  : Optional.empty();
      case QUOTED_NAME, SIGN -> Optional.empty();
    };
  }

  private Optional<String> call(String function, List<Token> inside) {
    List<List<Token>> arguments = Token.split(inside, ",");
    return switch (function) {
      case "current_date" -> Optional.of(LocalDate.ofInstant(now, ZoneOffset.UTC).toString());
      case "current_timestamp", "now" -> Optional.of(now.toString());
      case "cast" -> evaluate(Token.split(inside, "as").get(0));
      case "date", "to_date", "timestamp", "to_timestamp" -> evaluate(arguments.get(0));
      case "date_add", "timestamp_add", "date_sub", "timestamp_sub" ->
          evaluate(arguments.get(0))
              .filter(unused -> arguments.size() == 2)
              .flatMap(time -> shift(time, arguments.get(1), function.endsWith("sub") ? -1 : 1));
      default -> Optional.empty();
    };
  }

  /** Moves a time by an interval, or by a bare number of days. */
  private static Optional<String> shift(String time, List<Token> amount, int sign) {
    String words = amount.stream().map(Token::text).collect(Collectors.joining(" "));
    Matcher interval = INTERVAL.matcher(words.toLowerCase(Locale.ROOT).replace("- ", "-"));
    if (time.equals(PARAMETER) || !interval.matches()) {
      return Optional.of(time).filter(PARAMETER::equals);
    }
    String unit = Objects.requireNonNullElse(interval.group(2), "day").toUpperCase(Locale.ROOT);
    return Optional.of(
        TimeText.instant(time, ZoneOffset.UTC)
            .atOffset(ZoneOffset.UTC)
            .plus(sign * Long.parseLong(interval.group(1)), ChronoUnit.valueOf(unit + "S"))
            .toInstant()
            .toString());
  }
}
