package io.deltalayout.spark.internal.dml;

import java.util.Iterator;
import java.util.NoSuchElementException;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;

/**
 * One file's rows in their order, each beside the source rows that match it, or beside NULLs. Spark
 * reuses its row objects, so neither input moves on until the next row is asked for.
 */
final class JoinedFile implements Iterator<InternalRow> {
  private static final long NO_MORE_MATCHES = Long.MAX_VALUE;

  private final Iterator<InternalRow> fileRows;
  private final Iterator<InternalRow> matches;
  private final InternalRow noMatch;
  private final JoinedRow joined = new JoinedRow();

  private InternalRow match;
  private long matchPosition;
  private boolean matchIsUsed = true;
  private long position = -1;
  private boolean isReady;

  /** The matches ascend by their first column, the position of the file's row. */
  JoinedFile(Iterator<InternalRow> fileRows, Iterator<InternalRow> matches, int width) {
    this.fileRows = fileRows;
    this.matches = matches;
    this.noMatch = new GenericInternalRow(width);
    this.match = noMatch;
  }

  @Override
  public boolean hasNext() {
    isReady = isReady || advance();
    return isReady;
  }

  @Override
  public InternalRow next() {
    if (!hasNext()) {
      throw new NoSuchElementException();
    }
    isReady = false;
    return joined;
  }

  private boolean advance() {
    if (matchIsUsed) {
      match = matches.hasNext() ? matches.next() : noMatch;
      matchPosition = match.isNullAt(0) ? NO_MORE_MATCHES : RowPositions.rowOf(match.getLong(0));
    }
    if (matchPosition != position) {
      if (!fileRows.hasNext()) {
        if (matchPosition != NO_MORE_MATCHES) {
          throw new IllegalStateException("A matched row is missing from its file.");
        }
        return false;
      }
      joined.withRight(fileRows.next());
      position++;
    }
    matchIsUsed = matchPosition == position;
    joined.withLeft(matchIsUsed ? match : noMatch);
    return true;
  }
}
