package io.deltalayout.advisor;

import java.util.Locale;

/** From the least to the most pressing. */
public enum Severity {
  INFO,
  WARNING,
  CRITICAL;

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
