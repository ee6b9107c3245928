package io.deltalayout.table;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;

class StatsReaderTest {
  private final StatsReader reader =
      new StatsReader(
          List.of(
              new TableColumn(List.of("s", "at"), List.of("col-1", "col-2"), ColumnKind.TIMESTAMP),
              TableColumn.of("ratio", ColumnKind.DOUBLE),
              TableColumn.of("absent", ColumnKind.STRING)));

  @Test
  void readsNestedPhysicalNamesInAnyZone() {
    FileStats stats =
        reader.read(
            """
            {"minValues": {"other": [1], "col-1": {"col-2": "1970-01-01T01:00:00.001+01:00"}, "ratio": "-Infinity"},
             "maxValues": {"ratio": NaN}, "nullCount": {"ratio": 2}, "numRecords": 5}""");

    assertThat(stats.rows()).hasValue(5);
    assertThat(stats.columns())
        .containsExactly(
            new LoggedStats(
                Optional.of(new Value.Whole(1_000)), Optional.empty(), OptionalLong.empty()),
            new LoggedStats(
                Optional.of(new Value.Real(Double.NEGATIVE_INFINITY)),
                Optional.of(new Value.Real(Double.NaN)),
                OptionalLong.of(2)),
            new LoggedStats(Optional.empty(), Optional.empty(), OptionalLong.empty()));
  }

  @Test
  void damagedStatisticsAreUnknown() {
    assertThat(reader.read("{\"numRecords\": 5, \"minVal").rows()).isEmpty();
  }

  @Test
  void textIsOrderedAsItsUtf8Bytes() {
    assertThat(new Value.Text("\uFFFD").compareTo(new Value.Text("🙂"))).isNegative();
  }
}
