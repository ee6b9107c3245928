package io.deltalayout.stores;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.s3a.S3AFileSystem;
import org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider;

/** S3Proxy on a loopback port, keeping its objects in memory. */
final class S3Server implements AutoCloseable {
  private static final String LOOPBACK = "127.0.0.1";
  private static final String KEY = "dummy";

  private final Process process;
  private final int port;

  private S3Server(Process process, int port) {
    this.process = process;
    this.port = port;
  }

  static S3Server start(Path folder, List<String> buckets)
      throws IOException, InterruptedException {
    int port;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    Path settings =
        Files.writeString(
            folder.resolve("s3proxy.conf"),
            """
            s3proxy.endpoint=http://%1$s:%2$s
            s3proxy.authorization=aws-v2-or-v4
            s3proxy.identity=%3$s
            s3proxy.credential=%3$s
            s3proxy.ignore-unknown-headers=true
            jclouds.provider=transient
            jclouds.identity=%3$s
            jclouds.credential=%3$s
            """
                .formatted(LOOPBACK, port, KEY));
    Path log = folder.resolve("s3proxy.log");

    Process process =
        new ProcessBuilder(
                StoreTest.JAVA,
                "-XX:TieredStopAtLevel=1",
                "-jar",
                System.getProperty("s3proxy.jar"),
                "--properties",
                settings.toString())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    Runtime.getRuntime().addShutdownHook(new Thread(process::destroy));
    while (!Files.readString(log).contains("Started Server")) {
      if (process.waitFor(100, TimeUnit.MILLISECONDS)) {
        throw new IOException("S3Proxy did not start: " + Files.readString(log));
      }
    }
    S3Server server = new S3Server(process, port);
    for (String bucket : buckets) {
      server.create(bucket);
    }
    return server;
  }

  /** A fixed endpoint, region and keys, so that the client has nothing to look up anywhere. */
  Map<String, String> hadoopSettings() {
    return Map.of(
        "fs.s3a.endpoint",
        "http://" + LOOPBACK + ":" + port,
        "fs.s3a.endpoint.region",
        "us-east-1",
        "fs.s3a.path.style.access",
        "true",
        "fs.s3a.aws.credentials.provider",
        SimpleAWSCredentialsProvider.NAME,
        "fs.s3a.access.key",
        KEY,
        "fs.s3a.secret.key",
        KEY,
        "fs.s3a.multipart.threshold",
        "6M",
        "fs.s3a.multipart.size",
        "5M",
        "fs.s3a.audit.execution.interceptors",
        S3Traffic.class.getName());
  }

  private void create(String bucket) throws IOException {
    Configuration hadoop = new Configuration();
    hadoopSettings().forEach(hadoop::set);
    try (S3AFileSystem files = new S3AFileSystem()) {
      files.initialize(URI.create("s3a://" + bucket), hadoop);
      files
          .getS3AInternals()
          .getAmazonS3Client("test")
          .createBucket(request -> request.bucket(bucket));
    }
  }

  @Override
  public void close() {
    process.destroy();
  }
}
