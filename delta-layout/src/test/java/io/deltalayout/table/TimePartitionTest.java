package io.deltalayout.table;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimePartitionTest {
  @Property(seed = "1", tries = 300)
  void anIdNamesThePartitionThatHoldsTheTime(
      @ForAll @LongRange(min = -62_135_596_800L, max = 253_402_300_799L) long epochSecond,
      @ForAll PartitionUnit unit) {
    Instant time = Instant.ofEpochSecond(epochSecond);
    TimePartition partition = TimePartition.holding(time, unit);

    assertThat(TimePartition.parse(partition.id(), unit)).contains(partition);
    assertThat(partition.start().orElseThrow().toInstant(ZoneOffset.UTC)).isBeforeOrEqualTo(time);
    assertThat(partition.end().orElseThrow()).isAfter(time);
  }

  @Property(seed = "1", tries = 3000)
  void noPartitionHasASecondSpelling(
      @ForAll @Chars({'0', '1', '2', '3', '-', '+', ' '}) @StringLength(min = 4, max = 10)
          String id) {
    for (PartitionUnit unit : PartitionUnit.values()) {
      assertThat(TimePartition.parse(id, unit).map(TimePartition::id))
          .isIn(Optional.empty(), Optional.of(id));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "20240230, DAYS",
    "2024030124, HOURS",
    "202413, MONTHS",
    "202403, DAYS",
    "-024, YEARS",
    "+024, YEARS",
    "２０２４, YEARS",
    "2024-3-1, DAYS",
    "'', DAYS"
  })
  void aMalformedIdNamesNothing(String id, PartitionUnit unit) {
    assertThat(TimePartition.parse(id, unit)).isEmpty();
  }

  @Test
  void twoSpellingsOfOneTimestampAreOnePartition() {
    PartitionScheme byTime =
        new PartitionScheme(List.of(TableColumn.of("ts", ColumnKind.TIMESTAMP)), Optional.empty());
    ZoneId tokyo = ZoneId.of("Asia/Tokyo");

    assertThat(byTime.partitionOf(Map.of("ts", "2024-03-01 09:00:00"), tokyo))
        .isEqualTo(byTime.partitionOf(Map.of("ts", "2024-03-01T00:00:00.000000Z"), tokyo));
  }
}
