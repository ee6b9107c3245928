package io.deltalayout.plan.copy;

import static org.assertj.core.api.Assertions.assertThat;

import io.deltalayout.table.DataFile;
import io.deltalayout.table.PartitionKey;
import io.deltalayout.table.TableState;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class FileCompatibilityTest {
  private static final Map<String, String> BY_NAME = Map.of("delta.columnMapping.mode", "name");
  private static final Map<String, String> BY_ID = Map.of("delta.columnMapping.mode", "id");
  private static final String ID = field("id", "long", "");
  private static final String P = field("p", "date", "");

  private static String field(String name, String type, String metadata) {
    return "{'name':'%s','type':%s,'metadata':{%s}}"
        .formatted(name, type.startsWith("{") ? type : "'" + type + "'", metadata);
  }

  private static String mapped(String name, String physicalName, int id) {
    return field(
        name,
        "long",
        "'delta.columnMapping.physicalName':'%s','delta.columnMapping.id':%s"
            .formatted(physicalName, id));
  }

  private static String struct(String... fields) {
    return ("{'type':'struct','fields':[" + String.join(",", fields) + "]}").replace('\'', '"');
  }

  private static TableState table(
      Map<String, String> properties, Set<String> features, String... fields) {
    List<String> partitionedBy = List.of(fields).contains(P) ? List.of("p") : List.of();
    String schema = struct(fields);
    return TableState.of("t", "/t", 0, schema, partitionedBy, properties, features);
  }

  private static TableState plain(String... fields) {
    return table(Map.of(), Set.of(), fields);
  }

  private static FileCompatibility between(TableState source, TableState target) {
    return new FileCompatibility(source, target, Set.of(), false);
  }

  private static DataFile file(long deletedRows, Map<String, String> tags) {
    return new DataFile("f", 1, 0, PartitionKey.NONE, null, deletedRows, tags);
  }

  @Test
  void equalPlainTablesNeedNoFooter() {
    FileCompatibility files = between(plain(ID, P), plain(P, ID));

    assertThat(files.needsFooters()).isFalse();
    assertThat(files.obstacleInLog(file(0, Map.of()))).isEmpty();
    assertThat(files.obstacleInLog(file(1, Map.of()))).contains("a file holds deleted rows");
  }

  @Test
  void aDroppedColumnNeverComesBack() {
    TableState replaced = table(BY_NAME, Set.of(), ID, mapped("v", "col-9", 3));
    FileCompatibility files = between(replaced, plain(ID, field("v", "long", "")));

    assertThat(files.needsFooters()).isTrue();
    assertThat(files.obstacleInFooter(struct(ID))).isEmpty();
    assertThat(files.obstacleInFooter(struct(ID, field("v", "long", ""))))
        .get()
        .asString()
        .contains("no longer a column");
    assertThat(files.obstacleInFooter(struct(ID, field("col-9", "long", ""))))
        .get()
        .asString()
        .contains("another name");
  }

  @Test
  void fieldIdsCountOnlyWhereReadersUseThem() {
    Function<Map<String, String>, Optional<String>> renumbered =
        mode ->
            between(
                    table(mode, Set.of(), mapped("a", "x", 1)),
                    table(mode, Set.of(), mapped("a", "x", 2)))
                .obstacleInLog(file(0, Map.of()));

    assertThat(renumbered.apply(BY_NAME)).isEmpty();
    assertThat(renumbered.apply(BY_ID)).isPresent();
  }

  @Test
  void aNarrowFileNeedsATargetThatWasWidenedFromIt() {
    String list = "{'type':'array','elementType':'%s'}";
    TableState widened =
        table(
            Map.of(),
            Set.of("typeWidening"),
            field(
                "a",
                list.formatted("long"),
                "'delta.typeChanges':[{'fromType':'integer','toType':'long','fieldPath':'element'}]"));
    String narrow = field("a", list.formatted("integer"), "");
    String wide = field("a", list.formatted("long"), "");

    assertThat(between(widened, widened).obstacleInFooter(struct(narrow))).isEmpty();
    assertThat(between(plain(narrow), widened).obstacleInFooter(struct(narrow))).isEmpty();
    assertThat(between(widened, plain(wide)).obstacleInFooter(struct(wide))).isEmpty();
    assertThat(between(widened, plain(wide)).obstacleInFooter(struct(narrow)))
        .contains("column a.element is integer in a file and long in the target");
  }

  @Test
  void partitionValuesInFilesMustBeRightAndPresentWhereNeeded() {
    FileCompatibility redating =
        new FileCompatibility(plain(ID, P), plain(ID, P), Set.of("p"), false);
    FileCompatibility materializing =
        between(plain(ID, P), table(Map.of(), Set.of("materializePartitionColumns"), ID, P));

    assertThat(redating.obstacleInFooter(struct(ID))).isEmpty();
    assertThat(redating.obstacleInFooter(struct(ID, P))).isPresent();
    assertThat(materializing.obstacleInFooter(struct(ID))).isPresent();
    assertThat(materializing.obstacleInFooter(struct(ID, P))).isEmpty();
  }

  @Test
  void rowIdsStayBehindAndChangeTypesDoNoHarm() {
    TableState tracked = table(Map.of(), Set.of("rowTracking"), ID);
    FileCompatibility files = between(tracked, tracked);

    assertThat(files.needsFooters()).isTrue();
    assertThat(files.obstacleInFooter(struct(ID, field("_change_type", "string", "")))).isEmpty();
    assertThat(files.obstacleInFooter(struct(ID, field("_row-id-col-1", "long", ""))))
        .contains("a file holds the source's row ids");
  }

  @Test
  void icebergTakesOnlyFilesWrittenForIt() {
    TableState iceberg = table(Map.of("delta.enableIcebergCompatV2", "true"), Set.of(), ID);
    DataFile tagged = file(0, Map.of(FileCompatibility.ICEBERG_TAG, "2"));

    assertThat(between(iceberg, iceberg).obstacleInLog(tagged)).isEmpty();
    assertThat(between(iceberg, iceberg).obstacleInLog(file(0, Map.of()))).isPresent();
    assertThat(between(plain(ID), iceberg).obstacleInLog(tagged)).isPresent();
  }

  @Test
  void textMovesUnlessItWouldBePaddedOrCut() {
    Function<String, TableState> text =
        type -> plain(field("s", "string", "'__CHAR_VARCHAR_TYPE_STRING':'" + type + "'"));
    TableState string = plain(field("s", "string", ""));

    assertThat(between(text.apply("varchar(3)"), string).needsFooters()).isFalse();
    assertThat(between(string, text.apply("varchar(3)")).obstacleInLog(file(0, Map.of())))
        .isPresent();
    assertThat(between(text.apply("char(3)"), string).obstacleInLog(file(0, Map.of()))).isPresent();
  }
}
