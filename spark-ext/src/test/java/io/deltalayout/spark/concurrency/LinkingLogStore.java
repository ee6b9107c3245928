package io.deltalayout.spark.concurrency;

import io.delta.storage.LocalLogStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;

/**
 * On a local disk Delta checks for a commit and then renames, which two processes can both do. A
 * hard link fails if its name is taken, as a put does on the stores that Delta shares safely.
 */
public final class LinkingLogStore extends LocalLogStore {
  static final String SETTING = "spark.delta.logStore.file.impl";

  public LinkingLogStore(Configuration hadoop) {
    super(hadoop);
  }

  @Override
  public void write(Path path, Iterator<String> lines, Boolean overwrite, Configuration hadoop)
      throws IOException {
    var target = Paths.get(path.toUri());
    var draft = Files.createTempFile(target.getParent(), ".draft", "");
    try {
      List<String> text = new ArrayList<>();
      lines.forEachRemaining(text::add);
      Files.write(draft, text);
      if (overwrite) {
        Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
      } else {
        Files.createLink(target, draft);
      }
    } finally {
      Files.deleteIfExists(draft);
    }
  }
}
