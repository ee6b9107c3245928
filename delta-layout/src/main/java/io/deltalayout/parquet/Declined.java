package io.deltalayout.parquet;

/** Our own code cannot do this work right, so it goes to Delta's writer. The message says why. */
public final class Declined extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public Declined(String reason) {
    super(reason, null, false, false);
  }

  static Declined forMemory() {
    return new Declined("the files do not fit in a task's memory");
  }
}
