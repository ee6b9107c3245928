package io.deltalayout.stores;

import java.io.File;
import java.io.IOException;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class HdfsTest extends StoreTest {
  private static MiniDFSCluster cluster;

  @BeforeAll
  static void startCluster(@TempDir File folder) throws IOException {
    cluster = new MiniDFSCluster.Builder(new Configuration(), folder).numDataNodes(1).build();
  }

  @AfterAll
  static void stopCluster() {
    cluster.close();
  }

  @Override
  Map<String, String> hadoopSettings() {
    return Map.of();
  }

  @Override
  String root() {
    return cluster.getURI().toString();
  }

  @Override
  String method() {
    return "byte_copy";
  }
}
