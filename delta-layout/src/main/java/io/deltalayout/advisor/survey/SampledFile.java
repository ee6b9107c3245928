package io.deltalayout.advisor.survey;

import io.deltalayout.table.DataFile;
import java.util.List;
import java.util.function.IntToDoubleFunction;

/**
 * A file whose statistics were kept.
 *
 * @param standsForBytes its own bytes, and those of the files like it that were not kept
 */
public record SampledFile(DataFile file, double standsForBytes) {
  /** The file, as large as all that it stands for. */
  public DataFile scaled() {
    return file.with(Math.round(standsForBytes), file.deletedRows(), file.tags());
  }

  /** Averages a figure of each place in a sample, by the bytes that its file stands for. */
  public static double meanByBytes(List<SampledFile> sample, IntToDoubleFunction figure) {
    double sum = 0;
    double bytes = 0;
    for (int i = 0; i < sample.size(); i++) {
      sum += figure.applyAsDouble(i) * sample.get(i).standsForBytes();
      bytes += sample.get(i).standsForBytes();
    }
    return bytes == 0 ? 0 : sum / bytes;
  }
}
