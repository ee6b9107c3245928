package io.deltalayout.advisor.workload;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.ZstdOutputStream;
import com.ning.compress.lzf.LZFOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.Random;
import java.util.zip.GZIPOutputStream;
import net.jpountz.lz4.LZ4BlockOutputStream;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.xerial.snappy.SnappyOutputStream;

/** A log that was cut off or garbled yields what it still can, and never fails the advice. */
class DamagedEventLogTest {
  private static final String LOG =
      """
      {"Event":"SparkListenerLogStart"}
      {"Event":"SparkListenerSQLExecutionStart","sparkPlanInfo":{"nodeName":"Scan parquet t",\
      "metadata":{"Location":"Index[/data/t]","DataFilters":"[(a#1 = 5), (b#2 IN (1,2) OR (c#3 < x))]"}}}
      """;

  private final Configuration hadoop = new Configuration();
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"plain", "zstd", "lz4", "lzf", "snappy", "gz"})
  void isReadAsFarAsItGoes(String codec) throws IOException {
    byte[] whole = compressed(codec);
    assertThat(read(whole, codec).scans()).hasSize(1);

    Random random = new Random(1);
    for (int i = 0; i < 300; i++) {
      byte[] damaged =
          Arrays.copyOf(whole, i % 3 == 0 ? random.nextInt(whole.length) + 1 : whole.length);
      damaged[random.nextInt(damaged.length)] =
          (byte) (i % 2 == 0 ? random.nextInt() : "([,#])'".charAt(i % 7));
      assertThat(read(damaged, codec).scans()).hasSizeLessThan(2);
    }
  }

  private Workload read(byte[] bytes, String codec) throws IOException {
    return EventLogs.read(
        Files.write(folder.resolve("app." + codec), bytes).toString(), hadoop, Instant.EPOCH);
  }

  private static byte[] compressed(String codec) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out =
        switch (codec) {
          case "zstd" -> new ZstdOutputStream(bytes);
          case "lz4" -> new LZ4BlockOutputStream(bytes);
          case "lzf" -> new LZFOutputStream(bytes);
          case "snappy" -> new SnappyOutputStream(bytes);
          case "gz" -> new GZIPOutputStream(bytes);
          default -> bytes;
        }) {
      out.write(LOG.getBytes(UTF_8));
    }
    return bytes.toByteArray();
  }
}
