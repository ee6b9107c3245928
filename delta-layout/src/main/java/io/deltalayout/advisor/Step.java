package io.deltalayout.advisor;

/** One statement of a recommendation. */
public record Step(String sql, String reason) {}
