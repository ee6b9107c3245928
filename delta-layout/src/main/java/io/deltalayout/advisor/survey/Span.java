package io.deltalayout.advisor.survey;

/** A closed range of positions on a column's {@link Axis}. */
public record Span(double low, double high) {
  public static final Span ALL = new Span(Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY);

  /** The range of a file that holds only NULLs. */
  static final Span NONE = new Span(Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY);

  public boolean isFinite() {
    return Double.isFinite(high - low);
  }

  public boolean isEmpty() {
    return low > high;
  }

  public boolean meets(Span other) {
    return Math.max(low, other.low) <= Math.min(high, other.high);
  }

  public Span intersect(Span other) {
    return new Span(Math.max(low, other.low), Math.min(high, other.high));
  }

  public Span union(Span other) {
    return new Span(Math.min(low, other.low), Math.max(high, other.high));
  }
}
