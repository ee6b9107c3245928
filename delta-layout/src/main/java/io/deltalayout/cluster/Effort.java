package io.deltalayout.cluster;

/** How much settled data a run may rewrite for the sake of new data. */
public enum Effort {
  /** For runs after every write: a file is rewritten only with about as many new bytes. */
  THRIFTY,
  NORMAL,
  /** Rewrites everything. */
  FULL
}
