package io.deltalayout;

import com.google.errorprone.annotations.FormatMethod;
import org.jspecify.annotations.Nullable;

/** A refusal or failure whose message names the table, the cause and the way out. */
public class LayoutException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public LayoutException(String message) {
    super(message);
  }

  public LayoutException(String message, Throwable cause) {
    super(message, cause);
  }

  /** With a message as {@link String#formatted} makes it. */
  @FormatMethod
  public static LayoutException of(String message, @Nullable Object... values) {
    return new LayoutException(message.formatted(values));
  }
}
