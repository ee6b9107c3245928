package io.deltalayout.stores;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class S3Test extends StoreTest {
  private static S3Server server;

  @BeforeAll
  static void startServer(@TempDir Path folder) throws IOException, InterruptedException {
    server = S3Server.start(folder, List.of("staging", "production"));
    server.hadoopSettings().forEach(SPARK.sparkContext().hadoopConfiguration()::set);
  }

  @AfterAll
  static void stopServer() {
    server.close();
  }

  @Override
  Map<String, String> hadoopSettings() {
    return server.hadoopSettings();
  }

  @Override
  String root() {
    return "s3a://production";
  }

  @Override
  String method() {
    return "server_copy";
  }

  @Test
  void aCopyBetweenBucketsTakesTwoRequestsAFileAndNoByte() {
    String source = table("s3a://staging");
    String target = table(root());
    append(source, 0, 1000);

    S3Traffic.Counts cost = S3Traffic.of(() -> copy("COPY PARTITIONS", source, target));

    assertThat(cost).isEqualTo(new S3Traffic.Counts(Map.of("HeadObject", 2, "CopyObject", 2), 0));
    assertThat(S3Traffic.taggingDirective).isEqualTo("REPLACE");
    assertThat(digest(target)).isEqualTo(digest(source));
  }

  @Test
  void aLargeFileIsCopiedInPartsOrElseByItsBytes() {
    String source = table("s3a://staging");
    append(source, 0, 200_000);
    String inParts = table(root());
    String byBytes = table(root());

    S3Traffic.Counts copied = S3Traffic.of(() -> copy("COPY PARTITIONS", source, inParts));
    S3Traffic.Counts refused =
        S3Traffic.whileRefusingCopies(
            () -> assertThat(copy("COPY PARTITIONS", source, byBytes)).containsOnly("byte_copy"));

    assertThat(copied.requests())
        .containsEntry("UploadPartCopy", 4)
        .containsEntry("CompleteMultipartUpload", 2);
    assertThat(copied.bytes()).isZero();
    assertThat(refused.bytes()).isEqualTo(2 * bytes(source));
    assertThat(List.of(digest(inParts), digest(byBytes))).containsOnly(digest(source));
  }

  @Test
  void aLocalTableIsUploaded(@TempDir Path folder) {
    String source = table(folder.toString());
    String target = table(root());
    append(source, 0, 1000);

    S3Traffic.Counts cost =
        S3Traffic.of(
            () -> assertThat(copy("COPY PARTITIONS", source, target)).containsOnly("byte_copy"));

    assertThat(cost.bytes()).isEqualTo(bytes(source));
    assertThat(digest(target)).isEqualTo(digest(source));
  }
}
