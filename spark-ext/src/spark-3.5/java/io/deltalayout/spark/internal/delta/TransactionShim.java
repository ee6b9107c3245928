package io.deltalayout.spark.internal.delta;

import io.delta.storage.commit.Commit;
import java.util.function.Supplier;
import org.apache.spark.sql.delta.CurrentTransactionInfo;
import org.apache.spark.sql.delta.OptimisticTransaction;
import org.apache.spark.sql.delta.coordinatedcommits.TableCommitCoordinatorClient;
import scala.collection.Iterator;

/** Lets a subclass stand around the writing of a commit file, as Delta 3.3 declares it. */
public abstract class TransactionShim extends OptimisticTransaction {
  protected TransactionShim(OptimisticTransaction fresh) {
    super(fresh.deltaLog(), fresh.catalogTable(), fresh.snapshot());
  }

  protected abstract Commit writeCommit(long version, Supplier<Commit> write);

  @Override
  public final Commit writeCommitFileImpl(
      long version,
      Iterator<String> lines,
      TableCommitCoordinatorClient client,
      CurrentTransactionInfo transaction) {
    return writeCommit(
        version, () -> super.writeCommitFileImpl(version, lines, client, transaction));
  }
}
