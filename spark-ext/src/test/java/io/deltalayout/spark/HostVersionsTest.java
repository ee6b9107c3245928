package io.deltalayout.spark;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HostVersionsTest {
  @Test
  void anotherSparkIsToldWhichJarToUse() {
    assertThatThrownBy(
            () -> new HostVersions("3.5.2-amzn-1", "2.12.18", "3.3.0").requireJarFor("4.1"))
        .hasMessageContaining("Use delta-layout-spark-3.5_2.12 instead");
  }

  @ParameterizedTest
  @CsvSource({"4.10.0, 2.13.17, 4.4.1", "4.1.2, 2.13.17, 4.0.1", "3.5.6, 2.13.8, 3.3.3"})
  void anUnsupportedPairingIsToldTheSupportedOnes(String spark, String scala, String delta) {
    assertThatThrownBy(() -> new HostVersions(spark, scala, delta).requireJarFor("4.1"))
        .hasMessageContaining("does not run on Spark " + spark)
        .hasMessageContaining(
            "delta-layout-spark-4.1_2.13 on Spark 4.1 with Scala 2.13 and Delta 4.4");
  }
}
