package io.deltalayout.log;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.deltalayout.table.TableState;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** Reads each commit's first {@code commitInfo} from the log, up to a snapshot's version. */
public final class LogHistory implements History {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Pattern COMMIT_FILE = Pattern.compile("(\\d{20})\\.json");

  /** Commits are read this many at a time, as an object store takes 20 ms or more to open one. */
  private static final int BATCH = 64;

  private final TableState table;
  private final Configuration hadoop;
  private final Map<Long, LogEntry> known = new ConcurrentHashMap<>();

  public LogHistory(TableState table, Configuration hadoop) {
    this.table = table;
    this.hadoop = hadoop;
  }

  @Override
  public Optional<LogEntry> latest(Predicate<LogEntry> test) {
    try {
      Path log = new Path(table.location(), TableLog.FOLDER);
      FileSystem files = log.getFileSystem(hadoop);
      List<Long> versions =
          Arrays.stream(files.listStatus(log))
              .map(file -> COMMIT_FILE.matcher(file.getPath().getName()))
              .filter(Matcher::matches)
              .map(name -> Long.parseLong(name.group(1)))
              .filter(version -> version <= table.version())
              .sorted(Comparator.reverseOrder())
              .toList();
      for (int from = 0; from < versions.size(); from += BATCH) {
        Optional<LogEntry> found =
            versions.subList(from, Math.min(from + BATCH, versions.size())).parallelStream()
                .map(version -> known.computeIfAbsent(version, unused -> read(files, log, version)))
                .filter(test)
                .findFirst();
        if (found.isPresent()) {
          return found;
        }
      }
      return Optional.empty();
    } catch (IOException | UncheckedIOException e) {
      throw TableLog.unreadable(table.name(), e);
    }
  }

  private static LogEntry read(FileSystem files, Path log, long version) {
    Path file = new Path(log, String.format(Locale.ROOT, "%020d.json", version));
    try (InputStream bytes = files.open(file);
        JsonParser actions = JSON.createParser(bytes)) {
      while (actions.nextToken() != null) {
        for (String key = actions.nextFieldName(); key != null; key = actions.nextFieldName()) {
          actions.nextToken();
          if (key.equals("commitInfo")) {
            return commit(version, actions.readValueAsTree());
          }
          actions.skipChildren();
        }
      }
    } catch (FileNotFoundException cleanedUpSinceTheListing) {
      // It is no longer part of the history.
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new LogEntry(version, "", Map.of());
  }

  private static LogEntry commit(long version, JsonNode info) {
    Map<String, String> parameters = new HashMap<>();
    for (Map.Entry<String, JsonNode> entry : info.path("operationParameters").properties()) {
      JsonNode value = entry.getValue();
      if (!value.isNull()) {
        parameters.put(entry.getKey(), value.isValueNode() ? value.asText() : value.toString());
      }
    }
    return new LogEntry(version, info.path("operation").asText(), parameters);
  }
}
