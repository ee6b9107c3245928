package io.deltalayout.storage;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WritingFileSystemTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"022", "007", "077"})
  void leavesTheFilesAndModesThatHadoopDoes(String umask) throws IOException {
    Configuration hadoop = new Configuration();
    hadoop.set("fs.permissions.umask-mode", umask);
    hadoop.setBoolean("fs.file.impl.disable.cache", true);
    Files.setAttribute(folder, "unix:mode", Integer.parseInt("2770", 8));
    var root = new org.apache.hadoop.fs.Path(folder.toUri());

    List<String> ours = write(WritingFileSystem.of(root, hadoop), "ours");

    assertThat(ours).hasSize(4).isEqualTo(write(root.getFileSystem(hadoop), "hadoop"));
  }

  private List<String> write(FileSystem files, String name) throws IOException {
    Path table = folder.resolve(name);
    try (OutputStream out =
        files.create(new org.apache.hadoop.fs.Path(table.resolve("p=1/data").toUri()))) {
      out.write(new byte[2000]);
    }
    List<String> found = new ArrayList<>();
    try (Stream<Path> walk = Files.walk(table)) {
      for (Path path : walk.sorted().toList()) {
        found.add(table.relativize(path) + " " + Files.readAttributes(path, "unix:mode,size"));
      }
    }
    return found;
  }
}
