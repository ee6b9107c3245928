package io.deltalayout.plan.copy;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltalayout.plan.copy.Requirement.Kind;
import io.deltalayout.table.ColumnKind;
import io.deltalayout.table.DataFile;
import io.deltalayout.table.PartitionKey;
import io.deltalayout.table.TableColumn;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RequirementTest {
  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          INTEGER,   1, 5, 0, AT_LEAST, 1, true
          INTEGER,   1, 5, 0, ABOVE,    1, false
          INTEGER,   1, 5, 0, AT_MOST,  5, true
          INTEGER,   1, 5, 0, BELOW,    5, false
          INTEGER,   1, 5, 1, AT_LEAST, 0, false
          INTEGER,   null, null, 0, AT_LEAST, 0, false
          INTEGER,   null, null, 0, NOT_NULL, 0, true
          INTEGER,   1, 5, null, NOT_NULL, 0, false
          DOUBLE,    -0.0, 5, 0, AT_LEAST, 0, true
          DOUBLE,    1, 5, 0, BELOW, 9, false
          TIMESTAMP, null, "1970-01-01T00:00:00.001Z", 0, AT_MOST, 1998, false
          TIMESTAMP, null, "1970-01-01T00:00:00.001Z", 0, AT_MOST, 1999, true
          """)
  void provesOnlyWhatHoldsForEveryRow(
      ColumnKind type,
      String min,
      String max,
      String nulls,
      Kind kind,
      BigDecimal limit,
      boolean proven) {
    String stats =
        "{\"minValues\":{\"c\":%s},\"maxValues\":{\"c\":%s},\"nullCount\":{\"c\":%s}}"
            .formatted(min, max, nulls);
    DataFile file = new DataFile("f", 1, 0, PartitionKey.NONE, stats, 0, Map.of());

    assertThat(
            Requirement.proof(List.of(new Requirement(TableColumn.of("c", type), kind, limit)))
                .test(file))
        .isEqualTo(proven);
  }
}
