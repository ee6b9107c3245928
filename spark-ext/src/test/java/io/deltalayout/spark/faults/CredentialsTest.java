package io.deltalayout.spark.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltalayout.spark.testing.Session;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CredentialsTest {
  @Test
  void eachTableOfACopyIsReachedWithItsOwnCredentials(@TempDir Path folder) {
    Session db = Session.layout();
    db.run(
        "SET fs.guarded.impl = " + GuardedFileSystem.class.getName(),
        "SET fs.guarded.impl.disable.cache = true",
        "SET " + GuardedFileSystem.KEY + " = target");
    for (String table : List.of("source", "target")) {
      db.spark().range(3).write().format("delta").save(folder.resolve(table).toString());
    }
    String target = "guarded:" + folder.resolve("target");
    db.spark()
        .sparkContext()
        .hadoopConfiguration()
        .set("fs.AbstractFileSystem.guarded.impl", GuardedFileSystem.ForCommits.class.getName());

    db.spark()
        .read()
        .format("delta")
        .option(GuardedFileSystem.KEY, "source")
        .load("guarded:" + folder.resolve("source"))
        .write()
        .format("delta")
        .mode("append")
        .save(target);

    String name = Folders.name(folder.resolve("target"));
    assertThat(
            Session.rows(
                db.sql("DESCRIBE HISTORY " + name).where("operationParameters.source IS NOT NULL")))
        .hasSize(1);
    assertThat(db.rows("SELECT sum(id) FROM " + name)).containsExactly("6");
  }
}
