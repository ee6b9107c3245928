package io.deltalayout.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.deltalayout.LayoutException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LayoutPropertyTest {
  @Test
  void readsValuesAsPeopleTypeThem() {
    Map<String, String> properties =
        Map.of(
            "LAYOUT.partitionexpiration", " INTERVAL 2 Weeks ",
            "layout.targetFileSize", "1.5 GiB",
            "layout.zorderBy", "a b , s.`x,``y`",
            "layout.partitioning", "DAYS( `a``b` )");

    assertThat(LayoutProperty.PARTITION_EXPIRATION.in(properties)).contains(Duration.ofDays(14));
    assertThat(LayoutProperty.TARGET_FILE_SIZE.in(properties)).contains(1_610_612_736L);
    assertThat(LayoutProperty.ZORDER_BY.in(properties))
        .contains(List.of(List.of("a b"), List.of("s", "x,`y")));
    assertThat(LayoutProperty.PARTITIONING.in(properties))
        .contains(TimePartitioning.of(PartitionUnit.DAYS, "a`b"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "layout.partitionExpiration; 0 days",
        "layout.partitionExpiration; 3 months",
        "layout.maxPartitions; -1",
        "layout.targetFileSize; 99999999999 pb",
        "layout.zorderBy; a,b,c,d,e",
        "layout.zorderBy; a,",
        "layout.timeColumn; a,b",
        "layout.minClusteringRatio; 1.1",
        "layout.autoOptimize; yes"
      })
  void aBadValueIsRefused(String key, String value) {
    assertThatThrownBy(() -> LayoutProperty.check("events", key, value))
        .isInstanceOf(LayoutException.class)
        .hasMessageContainingAll("events", key, value, "expected");
  }

  @Property(seed = "1", tries = 500)
  void anyTextIsAValueOrAClearRefusal(@ForAll("keys") String key, @ForAll("texts") String value) {
    try {
      assertThat(LayoutProperty.check("t", key, value).in(Map.of(key, value))).isPresent();
    } catch (LayoutException refusal) {
      assertThat(refusal).hasMessageContaining("expected");
    }
  }

  @Provide
  Arbitrary<String> keys() {
    return Arbitraries.of(
            "partitioning",
            "partitionExpiration",
            "maxPartitions",
            "timeColumn",
            "zorderBy",
            "targetFileSize",
            "minClusteringRatio")
        .map(name -> "layout." + name);
  }

  @Provide
  Arbitrary<String> texts() {
    return Arbitraries.of(
            "days", "(", ")", "`", ".", ",", " ", "0", "1", "9999999999", "mb", "é", "-")
        .list()
        .ofMaxSize(6)
        .map(parts -> String.join("", parts));
  }
}
