package io.deltalayout.plan.copy;

import io.deltalayout.table.DataFile;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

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

  private final FileDemands source;
  private final FileDemands target;
  private final Set<String> changedPartitionColumns;
  private final Map<List<String>, StoredField> sourceByPhysicalPath;
  private final Map<List<String>, StoredField> targetByPath;
  private final List<StoredField> filledDifferently;
  private final Optional<String> tableObstacle;
  private final boolean settledByLogs;
  private final Map<String, Optional<String>> obstacleByFileSchema = new HashMap<>();

  /**
   * @param changedPartitionColumns the target's partition columns, in lower case, whose values are
   *     not those of the source's column of that name
   */
  public FileCompatibility(
      FileDemands source, FileDemands target, Set<String> changedPartitionColumns) {
    this.source = source;
    this.target = target;
    this.changedPartitionColumns = Set.copyOf(changedPartitionColumns);
    this.sourceByPhysicalPath = index(source, StoredField::physicalPath);
    this.targetByPath = index(target, StoredField::path);
    Map<List<String>, StoredField> sourceByPath = index(source, StoredField::path);
    this.filledDifferently =
        target.fields().stream()
            .filter(field -> !target.isPartitionColumn(field))
            .filter(
                field ->
                    !field
                        .valueIfAbsent()
                        .equals(
                            Optional.ofNullable(sourceByPath.get(field.path()))
                                .map(StoredField::valueIfAbsent)
                                .orElse("")))
            .toList();
    this.tableObstacle = tableObstacle(sourceByPath);
    this.settledByLogs =
        source.fields().size() == target.fields().size()
            && source.fields().stream().allMatch(f -> fieldObstacle(f, f.type()).isEmpty())
            && filledDifferently.isEmpty()
            && !target.needsPartitionValuesInFiles()
            && Stream.of(source, target).noneMatch(FileCompatibility::filesMayDifferFromSchema);
  }

  private static Map<List<String>, StoredField> index(
      FileDemands table, Function<StoredField, List<String>> key) {
    return table.fields().stream().collect(Collectors.toMap(key, field -> field));
  }

  private static boolean filesMayDifferFromSchema(FileDemands table) {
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
    boolean suitsIceberg =
        target
            .icebergVersion()
            .map(
                version ->
                    source.icebergVersion().equals(target.icebergVersion())
                        && version.equals(file.tags().getOrDefault(ICEBERG_TAG, "1")))
            .orElse(true);
    return suitsIceberg ? tableObstacle : Optional.of("the target's files must suit Iceberg");
  }

  /**
   * Why the file must be rewritten, given its footer.
   *
   * @param fileSchemaJson the footer's columns as a struct type, in the JSON form of Spark
   */
  public Optional<String> obstacleInFooter(String fileSchemaJson) {
    return obstacleByFileSchema.computeIfAbsent(
        fileSchemaJson, json -> obstacle(StoredField.leavesOf(json, false)));
  }

  private Optional<String> tableObstacle(Map<List<String>, StoredField> sourceByPath) {
    if (source.supports("variantShredding") && !target.supports("variantShredding")) {
      return Optional.of("the target does not allow shredded variants");
    }
    if (source.mayEncrypt() || target.mayEncrypt()) {
      return Optional.of("Parquet encryption is set up");
    }
    List<Optional<String>> ofColumns =
        source.fields().stream()
            .filter(field -> !source.isPartitionColumn(field))
            .map(
                field ->
                    fieldObstacle(field, field.type())
                        .filter(unused -> field.earlierTypes().isEmpty()))
            .toList();
    // Every file holds some column, so then no footer can help.
    if (!ofColumns.isEmpty() && ofColumns.stream().allMatch(Optional::isPresent)) {
      return ofColumns.get(0);
    }
    return target.fields().stream()
        .filter(field -> field.filledOnWrite() && !sourceByPath.containsKey(field.path()))
        .findFirst()
        .map(field -> "the target computes column " + field.name());
  }

  private Optional<String> obstacle(List<StoredField> held) {
    Set<List<String>> heldPaths =
        held.stream().map(StoredField::physicalPath).collect(Collectors.toSet());
    if (target.needsPartitionValuesInFiles()
        && !target.fields().stream()
            .filter(target::isPartitionColumn)
            .allMatch(field -> heldPaths.contains(field.physicalPath()))) {
      return Optional.of("the target keeps partition values in its files");
    }
    return Stream.concat(
            held.stream().flatMap(field -> heldObstacle(field).stream()),
            filledDifferently.stream()
                .filter(field -> !heldPaths.contains(field.physicalPath()))
                .map(
                    field ->
                        "a file lacks column %s, which has another default in the target"
                            .formatted(field.name())))
        .findFirst();
  }

  private Optional<String> heldObstacle(StoredField held) {
    // One value of the schema, such as a variant, may take several in the file.
    for (int length = held.physicalPath().size(); length > 0; length--) {
      StoredField field = sourceByPhysicalPath.get(held.physicalPath().subList(0, length));
      if (field != null) {
        boolean narrower = field.earlierTypes().contains(held.type());
        return fieldObstacle(field, narrower ? held.type() : field.type());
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

  private Optional<String> fieldObstacle(StoredField field, String typeInFile) {
    StoredField wanted = targetByPath.get(field.path());
    if (wanted == null) {
      return Optional.of("the target lacks column " + field.name());
    }
    if (source.isPartitionColumn(field) != target.isPartitionColumn(wanted)
        || changedPartitionColumns.contains(wanted.name())) {
      return Optional.of("a file holds the old value of partition column " + field.name());
    }
    if (!field.physicalPath().equals(wanted.physicalPath())
        || source.readsByFieldId() != target.readsByFieldId()
        || (target.readsByFieldId() && !field.fieldIds().equals(wanted.fieldIds()))) {
      return Optional.of("the target stores column %s under another name".formatted(field.name()));
    }
    // A FLOAT's bounds are printed with too few digits to bound it as a DOUBLE.
    boolean widensAlike =
        !typeInFile.equals("float")
            && target.supports("typeWidening")
            && wanted.earlierTypes().contains(typeInFile)
            && (field.type().equals(typeInFile) || field.type().equals(wanted.type()));
    boolean sameType = field.type().equals(typeInFile) && readsAs(typeInFile, wanted.type());
    return sameType || widensAlike
        ? Optional.empty()
        : Optional.of(
            "column %s is %s in a file and %s in the target"
                .formatted(field.name(), typeInFile, wanted.type()));
  }

  private static boolean readsAs(String held, String wanted) {
    return held.equals(wanted)
        || (wanted.equals("string") && held.matches("string varchar\\(\\d+\\)"));
  }
}
