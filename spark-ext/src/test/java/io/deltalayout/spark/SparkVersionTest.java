package io.deltalayout.spark;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class SparkVersionTest {
  @Test
  void anotherSparkIsToldWhichJarToUse() {
    assertThatThrownBy(() -> SparkVersion.requireMatch("4.1", "4.0.5"))
        .hasMessageContaining("Use delta-layout-spark-4.0_2.13");
    assertThatThrownBy(() -> SparkVersion.requireMatch("4.1", "4.10.0-amzn-1"))
        .hasMessageContaining("4.0, 4.1, 4.2 only");
  }
}
