package io.deltalayout.spark.differential;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Seeded choices. */
record Dice(Random random) {
  String pick(String... choices) {
    return choices[random.nextInt(choices.length)];
  }

  boolean oneIn(int odds) {
    return random.nextInt(odds) == 0;
  }

  int below(int bound) {
    return random.nextInt(bound);
  }

  /** Each choice with odds of one in so many. */
  List<String> some(int odds, String... choices) {
    return Stream.of(choices)
        .filter(choice -> oneIn(odds))
        .collect(Collectors.toCollection(ArrayList::new));
  }
}
