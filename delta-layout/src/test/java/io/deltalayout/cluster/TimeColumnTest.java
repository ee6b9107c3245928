package io.deltalayout.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltalayout.table.TableColumn;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TimeColumnTest {
  private final FakeFiles table = new FakeFiles();

  private Optional<TableColumn> detected() {
    return TimeColumn.detect(List.of(FakeFiles.A, FakeFiles.TS), table.files);
  }

  @Test
  void findsATimeThatRisesDespiteLateRows() {
    IntStream.range(0, 20).forEach(day -> table.add(1, 0, day + 1));

    assertThat(detected()).contains(FakeFiles.TS);
  }

  @Test
  void findsNoneWhereEveryFileSpansTheTable() {
    IntStream.range(0, 20).forEach(i -> table.add(1, i / 20.0, 100 + i / 20.0));

    assertThat(detected()).isEmpty();
  }

  @Test
  void singleRowsCountOnlyIfTheyArriveInOrder() {
    IntConsumer addRow =
        day -> {
          String time = '"' + FakeFiles.day(day) + '"';
          table.add(1, FakeFiles.stats(1, "ts", time, time), Map.of());
        };
    new Random(1).ints(60, 0, 1000).forEach(addRow);
    assertThat(detected()).isEmpty();

    table.files.clear();
    IntStream.range(0, 60).forEach(addRow);
    assertThat(detected()).contains(FakeFiles.TS);
  }
}
