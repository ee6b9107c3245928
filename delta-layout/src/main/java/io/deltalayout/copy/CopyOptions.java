package io.deltalayout.copy;

import io.deltalayout.LayoutException;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * The options of a partition copy.
 *
 * @param deleteMissing whether to empty selected target partitions that the source lacks
 */
public record CopyOptions(Mode mode, boolean deleteMissing, OnSchemaChange onSchemaChange) {
  public static final CopyOptions DEFAULTS =
      new CopyOptions(Mode.OVERWRITE, false, OnSchemaChange.ENFORCE);

  /** What happens to rows that a copied partition already has in the target. */
  public enum Mode {
    OVERWRITE("overwrite"),
    APPEND("append"),
    ERROR_IF_EXISTS("errorIfExists");

    private final String text;

    Mode(String text) {
      this.text = text;
    }

    @Override
    public String toString() {
      return text;
    }
  }

  /** What happens when the two tables' columns differ. All but the first are dbt's. */
  public enum OnSchemaChange {
    ENFORCE,
    FAIL,
    IGNORE,
    APPEND_NEW_COLUMNS,
    SYNC_ALL_COLUMNS;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Reads options as SQL gives them, in any letter case. */
  public static CopyOptions parse(Map<String, String> options) {
    CopyOptions parsed = DEFAULTS;
    for (Map.Entry<String, String> option : options.entrySet()) {
      parsed =
          switch (option.getKey().toLowerCase(Locale.ROOT)) {
            case "mode" -> parsed.withMode(oneOf(option, List.of(Mode.values())));
            case "deletemissing" -> parsed.withDeleteMissing(oneOf(option, List.of(true, false)));
            case "onschemachange" ->
                parsed.withOnSchemaChange(oneOf(option, List.of(OnSchemaChange.values())));
            default ->
                throw LayoutException.of(
                    "COPY PARTITIONS has no option %s. The known ones are mode, deleteMissing and onSchemaChange.",
                    option.getKey());
          };
    }
    return parsed;
  }

  private static <T> T oneOf(Map.Entry<String, String> option, List<T> values) {
    for (T value : values) {
      if (value.toString().equalsIgnoreCase(option.getValue().strip())) {
        return value;
      }
    }
    throw LayoutException.of(
        "Option %s of COPY PARTITIONS cannot be '%s'. Use one of %s.",
        option.getKey(), option.getValue(), values);
  }

  public CopyOptions withMode(Mode mode) {
    return new CopyOptions(mode, deleteMissing, onSchemaChange);
  }

  public CopyOptions withDeleteMissing(boolean deleteMissing) {
    return new CopyOptions(mode, deleteMissing, onSchemaChange);
  }

  public CopyOptions withOnSchemaChange(OnSchemaChange onSchemaChange) {
    return new CopyOptions(mode, deleteMissing, onSchemaChange);
  }
}
