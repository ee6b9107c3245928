package io.deltalayout.spark.testing;

import java.util.Base64;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.crypto.keytools.KmsClient;

/** A key service that wraps nothing, which is enough to have Parquet encrypt files. */
public final class ClearKms implements KmsClient {
  /** Encrypts the column {@code secret} in a session, with the keys in a file beside each one. */
  public static void encryptIn(Session db) {
    db.run(
        "SET parquet.crypto.factory.class = org.apache.parquet.crypto.keytools.PropertiesDrivenCryptoFactory",
        "SET parquet.encryption.kms.client.class = " + ClearKms.class.getName(),
        "SET parquet.encryption.footer.key = footer",
        "SET parquet.encryption.column.keys = column:secret",
        "SET parquet.encryption.key.material.store.internally = false");
  }

  @Override
  public void initialize(Configuration hadoop, String id, String url, String token) {}

  @Override
  public String wrapKey(byte[] key, String masterKey) {
    return Base64.getEncoder().encodeToString(key);
  }

  @Override
  public byte[] unwrapKey(String wrapped, String masterKey) {
    return Base64.getDecoder().decode(wrapped);
  }
}
