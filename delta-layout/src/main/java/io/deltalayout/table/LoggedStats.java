package io.deltalayout.table;

import java.util.Optional;
import java.util.OptionalLong;

/**
 * What the log says of one column in one file, as written: Delta cuts a timestamp's maximum to
 * milliseconds, and older writers cut a string's to a prefix.
 */
public record LoggedStats(Optional<Value> min, Optional<Value> max, OptionalLong nulls) {
  public boolean hasBounds() {
    return min.isPresent() && max.isPresent();
  }
}
