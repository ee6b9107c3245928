package io.deltalayout.advisor.workload;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.ning.compress.lzf.LZFInputStream;
import io.deltalayout.LayoutException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import net.jpountz.lz4.LZ4BlockInputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.xerial.snappy.SnappyError;
import org.xerial.snappy.SnappyInputStream;

/** Reads a workload from the file scans in Spark's event logs. */
public final class EventLogs {
  /** One event holds a whole plan, which passes Jackson's usual limits. */
  private static final ObjectMapper JSON =
      new ObjectMapper(
          JsonFactory.builder()
              .streamReadConstraints(
                  StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
              .build());

  private static final int FIRST_KEY_CHARS = 64;

  private static final String QUERY_START = "SparkListenerSQLExecutionStart\"";

  /** Delta reads its own log through file scans too. */
  private static final String LOG_INDEX = "DeltaLogFileIndex";

  private static final Pattern PATH = Pattern.compile("\\[(.*?)]?$");
  private static final Pattern NAME = Pattern.compile("Scan parquet (\\S+)");

  private final Instant now;
  private final List<QueryScan> scans = new ArrayList<>();
  private final List<String> unparsed = new ArrayList<>();

  private EventLogs(Instant now) {
    this.now = now;
  }

  /**
   * Reads every query of the logs.
   *
   * @param location one log, a rolled log's folder, or a folder of either
   */
  public static Workload read(String location, Configuration hadoop, Instant now) {
    try {
      Path root = new Path(location);
      EventLogs logs = new EventLogs(now);
      FileSystem files = root.getFileSystem(hadoop);
      logs.readAll(files, files.getFileStatus(root));
      return new Workload(logs.scans, logs.unparsed);
    } catch (IOException | IllegalArgumentException e) {
      throw new LayoutException(
          "Cannot read the event log %s: %s".formatted(location, e.getMessage()), e);
    }
  }

  private void readAll(FileSystem files, FileStatus entry) throws IOException {
    String name = entry.getPath().getName();
    if (entry.isDirectory()) {
      FileStatus[] children = files.listStatus(entry.getPath());
      Arrays.sort(children);
      for (FileStatus child : children) {
        readAll(files, child);
      }
    } else if (!name.startsWith(".") && !name.startsWith("appstatus_")) {
      try (InputStream bytes = files.open(entry.getPath())) {
        readOne(name, bytes);
      }
    }
  }

  private void readOne(String name, InputStream bytes) {
    int number = 0;
    try (BufferedReader lines =
        new BufferedReader(
            new InputStreamReader(decompressed(name, bytes), StandardCharsets.UTF_8))) {
      if (!startsWithEvent(lines)) {
        unparsed.add(name + ": not a Spark event log");
        return;
      }
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        number++;
        if (line.contains(QUERY_START)) {
          readQuery(line, name + ", line " + number);
        }
      }
    } catch (IOException | IndexOutOfBoundsException | SnappyError broken) {
      // The log of an application that is running, or was killed, ends in the middle of a block.
      // LZF and Snappy answer a garbled one with the other two.
      unparsed.add("%s: cut off or damaged after line %s".formatted(name, number));
    }
  }

  /** Looks at a few characters only, since another kind of file may be one endless line. */
  private static boolean startsWithEvent(BufferedReader lines) throws IOException {
    char[] start = new char[FIRST_KEY_CHARS];
    lines.mark(start.length);
    int length = lines.read(start);
    lines.reset();
    return length < 0 || new String(start, 0, length).contains("\"Event\"");
  }

  private static InputStream decompressed(String name, InputStream bytes) throws IOException {
    String plain = name.replaceFirst("\\.(inprogress|compact)$", "");
    return switch (plain.substring(plain.lastIndexOf('.') + 1)) {
      case "zstd" -> new ZstdInputStreamNoFinalizer(bytes);
      case "lz4" -> new LZ4BlockInputStream(bytes, false);
      case "lzf" -> new LZFInputStream(bytes);
      case "snappy" -> new SnappyInputStream(bytes);
      case "gz" -> new GZIPInputStream(bytes);
      default -> bytes;
    };
  }

  private void readQuery(String event, String where) {
    try {
      readPlan(JSON.readTree(event).path("sparkPlanInfo"));
    } catch (JsonProcessingException e) {
      unparsed.add(where + ": " + Workload.excerpt(e.getOriginalMessage()));
    }
  }

  private void readPlan(JsonNode plan) {
    JsonNode metadata = plan.path("metadata");
    String location = metadata.path("Location").asText();
    Matcher path = PATH.matcher(location);
    if (metadata.has("DataFilters") && !location.startsWith(LOG_INDEX) && path.find()) {
      Matcher name = NAME.matcher(plan.path("nodeName").asText());
      boolean byName = path.group(1).endsWith("...") && name.find() && !name.group(1).contains("/");
      Criterion condition =
          new Criterion.All(
              Stream.of("PartitionFilters", "DataFilters")
                  .map(key -> PlanFilters.parse(metadata.path(key).asText(), now))
                  .toList());
      scans.add(new QueryScan(byName ? name.group(1) : path.group(1), "", condition));
    }
    plan.path("children").forEach(this::readPlan);
  }
}
