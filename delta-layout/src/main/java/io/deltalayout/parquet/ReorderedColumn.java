package io.deltalayout.parquet;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Encodes one column in the new order. Each pass reads the rows of some of the new row groups. */
record ReorderedColumn(
    ParquetFiles files, FileSchema.Leaf leaf, RowOrder order, Passes passes, Workspace workspace) {
  /** A chunk for each row group. */
  List<EncodedChunk> encode(PageSpill spill) throws IOException {
    long count = passes.toEncode(leaf);
    Map<Long, List<int[]>> byPass = new TreeMap<>();
    for (int[] cuts : order.files().stream().flatMap(List::stream).toList()) {
      byPass
          .computeIfAbsent(cuts[0] * count / order.rows().length, pass -> new ArrayList<>())
          .add(cuts);
    }
    List<EncodedChunk> chunks = new ArrayList<>();
    for (List<int[]> rowGroups : byPass.values()) {
      encode(rowGroups, spill, chunks);
    }
    return chunks;
  }

  /** Large values may gather in a few row groups, which then take more passes than planned. */
  private void encode(List<int[]> rowGroups, PageSpill spill, List<EncodedChunk> into)
      throws IOException {
    try {
      into.addAll(encodeInOnePass(rowGroups, spill));
    } catch (ValueStore.Overflow overflow) {
      if (rowGroups.size() == 1) {
        throw Declined.forMemory();
      }
      encode(rowGroups.subList(0, rowGroups.size() / 2), spill, into);
      encode(rowGroups.subList(rowGroups.size() / 2, rowGroups.size()), spill, into);
    }
  }

  private List<EncodedChunk> encodeInOnePass(List<int[]> rowGroups, PageSpill spill)
      throws IOException {
    int from = rowGroups.get(0)[0];
    int to = RowOrder.end(rowGroups.get(rowGroups.size() - 1));
    int count = passes.toEncode(leaf);
    int[] rows = order.rows();
    RowSubset held =
        count == 1 && to - from == rows.length
            ? RowSubset.ALL
            : RowSubset.of((int) files.rows(), Arrays.stream(rows, from, to));
    DecodedColumn column =
        ColumnDecoder.decode(files, leaf, held, passes.room(leaf, count), workspace);
    int[] places =
        held.isAll() ? rows : Arrays.stream(rows, from, to).map(held::countBefore).toArray();
    ColumnEncoder encoder = new ColumnEncoder(column, leaf, places, spill);
    List<EncodedChunk> chunks = new ArrayList<>();
    for (int[] cuts : rowGroups) {
      workspace.throwIfCancelled();
      chunks.add(encoder.encode(Arrays.stream(cuts).map(cut -> cut - from).toArray()));
    }
    return chunks;
  }
}
