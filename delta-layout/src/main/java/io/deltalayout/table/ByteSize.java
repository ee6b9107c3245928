package io.deltalayout.table;

import java.math.BigDecimal;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Binary sizes as people write and read them: 1 GB is 2^30 bytes. */
public final class ByteSize {
  public static final long KB = 1L << 10;
  public static final long MB = 1L << 20;
  public static final long GB = 1L << 30;
  public static final long TB = 1L << 40;

  private static final String PREFIXES = "KMGTP";
  private static final Pattern SIZE =
      Pattern.compile("(\\d{1,19}(?:\\.\\d{1,19})?)\\s*(?:([KMGTP])(?:I?B)?|B)?");

  private ByteSize() {}

  /**
   * Reads {@code 256mb}, {@code 1.5 GB}, {@code 64k} or a number of bytes.
   *
   * @throws IllegalArgumentException if the text is no size
   */
  public static long parse(String text) {
    Matcher size = SIZE.matcher(text.strip().toUpperCase(Locale.ROOT));
    if (size.matches()) {
      int power = size.group(2) == null ? 0 : PREFIXES.indexOf(size.group(2)) + 1;
      BigDecimal bytes = new BigDecimal(size.group(1)).multiply(BigDecimal.valueOf(KB).pow(power));
      if (bytes.toBigInteger().bitLength() < Long.SIZE) {
        return bytes.longValue();
      }
    }
    throw new IllegalArgumentException("expected a size such as 256mb");
  }

  public static String format(long bytes) {
    if (bytes < KB) {
      return bytes + " B";
    }
    int power = Math.min((63 - Long.numberOfLeadingZeros(bytes)) / 10, PREFIXES.length());
    double scaled = (double) bytes / (1L << (10 * power));
    return String.format(
        Locale.ROOT, scaled < 100 ? "%.1f %cB" : "%.0f %cB", scaled, PREFIXES.charAt(power - 1));
  }
}
