package io.deltalayout.plan.copy;

import io.deltalayout.table.DataFile;
import io.deltalayout.table.Field;
import io.deltalayout.table.Schema;
import io.deltalayout.table.TableState;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether a source table's file may go into a target table unchanged.
 *
 * <p>It may if the target reads every value that it holds as the source does, and needs nothing
 * that it lacks. Two plain tables of one schema settle that by their logs. Otherwise a file's
 * footer says what it holds, because old files keep dropped columns, row ids and narrower types.
 */
public final class FileCompatibility {
  /** The tag by which Delta marks a file that Iceberg's readers can read. */
  public static final String ICEBERG_TAG = "ICEBERG_COMPAT_VERSION";

  /** Delta leaves this in data files, all NULL, when it writes change files beside them. */
  private static final List<String> CHANGE_TYPE = List.of("_change_type");

  private final TableState source;
  private final TableState target;
  private final Set<String> changedPartitionColumns;
  private final Map<List<String>, Field> sourceByPhysicalPath;
  private final Map<List<String>, Field> targetByPath;
  private final List<Field> filledDifferently;
  private final Optional<String> tableObstacle;
  private final boolean settledByLogs;
  private final Map<String, Optional<String>> obstacleByFileSchema = new HashMap<>();

  /**
   * @param changedPartitionColumns the target's partition columns whose values are not those of the
   *     source's column of that name
   * @param mayEncrypt whether either table or the session sets up Parquet encryption
   */
  public FileCompatibility(
      TableState source,
      TableState target,
      Set<String> changedPartitionColumns,
      boolean mayEncrypt) {
    this.source = source;
    this.target = target;
    this.changedPartitionColumns = Set.copyOf(changedPartitionColumns);
    this.sourceByPhysicalPath = index(source, Field::physicalPath);
    this.targetByPath = index(target, Field::foldedPath);
    Map<List<String>, Field> sourceByPath = index(source, Field::foldedPath);
    this.filledDifferently =
        targetByPath.values().stream()
            .filter(field -> !isPartitionColumn(target, field))
            .filter(
                it -> !valueIfAbsent(it).equals(valueIfAbsent(sourceByPath.get(it.foldedPath()))))
            .toList();
    this.tableObstacle =
        mayEncrypt ? Optional.of("Parquet encryption is set up") : tableObstacle(sourceByPath);
    this.settledByLogs =
        sourceByPath.size() == targetByPath.size()
            && sourceByPath.values().stream().allMatch(f -> fieldObstacle(f, typeOf(f)).isEmpty())
            && filledDifferently.isEmpty()
            && !target.needsPartitionValuesInFiles()
            && Stream.of(source, target).noneMatch(FileCompatibility::filesMayDifferFromSchema);
  }

  private static Map<List<String>, Field> index(
      TableState table, Function<Field, List<String>> key) {
    Map<List<String>, Field> fields = new LinkedHashMap<>();
    table.schema().primitives().forEach(field -> fields.put(key.apply(field), field));
    return fields;
  }

  private static String valueIfAbsent(@Nullable Field field) {
    return field == null ? "" : field.traits().valueIfAbsent();
  }

  /** With the length or collation that was declared for a string. */
  private static String typeOf(Field field) {
    return field.type().equals("string")
        ? ("string " + field.traits().declared()).strip()
        : field.type();
  }

  private static boolean isPartitionColumn(TableState table, Field field) {
    return table.partitioning().columns().stream()
        .anyMatch(column -> column.path().equals(field.path()));
  }

  /** Iceberg's readers go by field id in either mode of column mapping. */
  private static boolean readsByFieldId(TableState table) {
    return table.mapsColumnsById() || table.icebergVersion().isPresent();
  }

  private static boolean filesMayDifferFromSchema(TableState table) {
    return table.mapsColumns() || table.supports("rowTracking") || table.supports("typeWidening");
  }

  /** Whether the verdict on a file with no {@link #obstacleInLog} depends on its footer. */
  public boolean needsFooters() {
    return !settledByLogs;
  }

  /** Why the file must be rewritten, as far as the logs tell. */
  public Optional<String> obstacleInLog(DataFile file) {
    if (file.deletedRows() > 0) {
      return Optional.of("a file holds deleted rows");
    }
    // The first version has no tag, and Delta turns it on only for a table's whole life.
    Optional<String> version = target.icebergVersion();
    boolean suitsIceberg =
        version.isEmpty()
            || (version.equals(source.icebergVersion())
                && version.get().equals(file.tags().getOrDefault(ICEBERG_TAG, "1")));
    return suitsIceberg ? tableObstacle : Optional.of("the target's files must suit Iceberg");
  }

  /**
   * Why the file must be rewritten, given its footer.
   *
   * @param fileSchemaJson the footer's columns as a struct type, in the JSON form of Spark
   */
  public Optional<String> obstacleInFooter(String fileSchemaJson) {
    return obstacleByFileSchema.computeIfAbsent(
        fileSchemaJson, json -> obstacle(Schema.parse(json, false).primitives()));
  }

  private Optional<String> tableObstacle(Map<List<String>, Field> sourceByPath) {
    if (source.supports("variantShredding") && !target.supports("variantShredding")) {
      return Optional.of("the target does not allow shredded variants");
    }

    List<Optional<String>> ofColumns =
        sourceByPath.values().stream()
            .filter(field -> !isPartitionColumn(source, field))
            .map(
                field ->
                    fieldObstacle(field, typeOf(field))
                        .filter(unused -> field.traits().earlierTypes().isEmpty()))
            .toList();
    // Every file holds some column, so then no footer can help.
    if (!ofColumns.isEmpty() && ofColumns.stream().allMatch(Optional::isPresent)) {
      return ofColumns.get(0);
    }
    return targetByPath.values().stream()
        .filter(it -> it.traits().isFilledOnWrite() && !sourceByPath.containsKey(it.foldedPath()))
        .findFirst()
        .map(field -> "the target computes column " + field.name());
  }

  private Optional<String> obstacle(List<Field> held) {
    Set<List<String>> heldPaths =
        held.stream().map(Field::physicalPath).collect(Collectors.toSet());
    if (target.needsPartitionValuesInFiles()
        && !targetByPath.values().stream()
            .filter(field -> isPartitionColumn(target, field))
            .allMatch(field -> heldPaths.contains(field.physicalPath()))) {
      return Optional.of("the target keeps partition values in its files");
    }
    String lack = "a file lacks column %s, which has another default in the target";
    Stream<String> lacking =
        filledDifferently.stream()
            .filter(field -> !heldPaths.contains(field.physicalPath()))
            .map(field -> lack.formatted(field.name()));
    return Stream.concat(held.stream().flatMap(f -> heldObstacle(f).stream()), lacking).findFirst();
  }

  private Optional<String> heldObstacle(Field held) {
    // One value of the schema, such as a variant, may take several in the file.
    for (int length = held.physicalPath().size(); length > 0; length--) {
      Field field = sourceByPhysicalPath.get(held.physicalPath().subList(0, length));
      if (field != null) {
        boolean narrower = field.traits().earlierTypes().contains(held.type());
        return fieldObstacle(field, narrower ? held.type() : typeOf(field));
      }
    }
    if (held.physicalPath().equals(CHANGE_TYPE) && !targetByPath.containsKey(CHANGE_TYPE)) {
      return Optional.empty();
    }
    return Optional.of(
        held.name().matches("_row-(id|commit-version)-col-.*")
            ? "a file holds the source's row ids"
            : "a file holds %s, which is no longer a column of the source".formatted(held.name()));
  }

  private Optional<String> fieldObstacle(Field field, String typeInFile) {
    Field wanted = targetByPath.get(field.foldedPath());
    if (wanted == null) {
      return Optional.of("the target lacks column " + field.name());
    }
    if (isPartitionColumn(source, field) != isPartitionColumn(target, wanted)
        || changedPartitionColumns.contains(wanted.name())) {
      return Optional.of("a file holds the old value of partition column " + field.name());
    }
    if (!field.physicalPath().equals(wanted.physicalPath())
        || readsByFieldId(source) != readsByFieldId(target)
        || (readsByFieldId(target) && !field.traits().ids().equals(wanted.traits().ids()))) {
      return Optional.of("the target stores column %s under another name".formatted(field.name()));
    }
    // A FLOAT's bounds are printed with too few digits to bound it as a DOUBLE.
    boolean widensAlike =
        !typeInFile.equals("float")
            && target.supports("typeWidening")
            && wanted.traits().earlierTypes().contains(typeInFile)
            && (field.type().equals(typeInFile) || field.type().equals(wanted.type()));
    boolean sameType = typeOf(field).equals(typeInFile) && readsAs(typeInFile, typeOf(wanted));
    return sameType || widensAlike
        ? Optional.empty()
        : Optional.of(
            "column %s is %s in a file and %s in the target"
                .formatted(field.name(), typeInFile, typeOf(wanted)));
  }

  private static boolean readsAs(String held, String wanted) {
    return held.equals(wanted)
        || (wanted.equals("string") && held.matches("string varchar\\(\\d+\\)"));
  }
}
