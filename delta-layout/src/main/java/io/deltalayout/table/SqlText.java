package io.deltalayout.table;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Keeps users' names and values text in the SQL that we write, and reads such names back. */
public final class SqlText {
  private static final Pattern NAME_PART =
      Pattern.compile("\\G\\s*(?:`((?:[^`]|``)++)`|([^`.,]*[^`.,\\s]))\\s*([.,]|\\z)");

  private SqlText() {}

  public static String identifier(String name) {
    return "`" + name.replace("`", "``") + "`";
  }

  /** A dotted name. */
  public static String path(List<String> parts) {
    return parts.stream().map(SqlText::identifier).collect(Collectors.joining("."));
  }

  /** The name of the Delta table in a folder. */
  public static String ofPath(String location) {
    return "delta." + identifier(location);
  }

  public static String string(String value) {
    return "'" + value.replace("\\", "\\\\").replace("'", "\\'") + "'";
  }

  /**
   * Splits {@code a, b.c, `d,e`} into column paths.
   *
   * @throws IllegalArgumentException if the text is not such a list
   */
  public static List<List<String>> columnPaths(String text) {
    List<List<String>> paths = new ArrayList<>();
    List<String> path = new ArrayList<>();
    Matcher part = NAME_PART.matcher(text);
    while (part.find()) {
      path.add(part.group(1) == null ? part.group(2) : part.group(1).replace("``", "`"));
      if (!part.group(3).equals(".")) {
        paths.add(List.copyOf(path));
        path.clear();
      }
      if (part.group(3).isEmpty()) {
        return paths;
      }
    }
    throw new IllegalArgumentException("expected column names separated by commas");
  }
}
