package io.deltalayout.spark;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The boundaries that docs/architecture.md describes. */
class ArchitectureTest {
  private static final String INTERNAL = "io.deltalayout.spark.internal.";

  /** Each package may use only those before it. */
  private static final List<String> CORE =
      List.of(
          "table",
          "stats",
          "log",
          "storage",
          "parquet",
          "copy",
          "cluster",
          "storagesets",
          "plan",
          "advisor",
          "report",
          "cli",
          "spark");

  private static final JavaClasses OURS =
      new ClassFileImporter()
          .withImportOption(file -> !file.contains("/test-classes") && !file.contains("/shaded/"))
          .importPackages("io.deltalayout");

  @Test
  void aPackageOfTheCoreUsesOnlyThoseBelowIt() {
    for (int i = 0; i < CORE.size() - 1; i++) {
      String[] above =
          CORE.stream()
              .skip(i + 1)
              .map(name -> "io.deltalayout." + name + "..")
              .toArray(String[]::new);
      noClasses()
          .that()
          .resideInAPackage("io.deltalayout." + CORE.get(i) + "..")
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(above)
          .check(OURS);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "catalyst, ''",
    "portable, ''",
    "delta, catalyst",
    "sql, catalyst delta",
    "write, catalyst delta",
    "repartition, catalyst delta sql write",
    "optimize, catalyst delta sql write",
    "inspect, catalyst delta sql",
    "partitioning, catalyst delta sql write repartition",
    "copy, catalyst delta sql write partitioning",
    "maintenance, catalyst delta optimize partitioning",
    "dml, catalyst delta write maintenance"
  })
  void aFeatureUsesOnlyWhatItIsAllowed(String feature, String allowed) {
    Set<String> used =
        OURS.stream()
            .filter(type -> type.getPackageName().equals(INTERNAL + feature))
            .flatMap(type -> type.getDirectDependenciesFromSelf().stream())
            .map(use -> use.getTargetClass().getPackageName())
            .filter(name -> name.matches("io\\.deltalayout\\.spark(\\.cli|\\.internal\\..*)?"))
            .map(name -> name.replace(INTERNAL, ""))
            .collect(Collectors.toSet());

    assertThat(used).contains(feature).isSubsetOf((feature + " " + allowed).split(" "));
  }

  @Test
  void theCoreKnowsNothingOfSpark() {
    noClasses()
        .that()
        .resideOutsideOfPackage("io.deltalayout.spark..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.apache.spark..", "scala..")
        .check(OURS);
  }

  @Test
  void plannersAndProofsReadNoFile() {
    noClasses()
        .that()
        .resideInAnyPackage(
            "io.deltalayout.stats", "io.deltalayout.plan..", "io.deltalayout.cluster")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.apache.hadoop..", "java.nio.file..", "io.delta..")
        .check(OURS);
  }

  @Test
  void whatMustRunOnAnyDeltaOrWithNoneUsesNoneOfItsInternals() {
    noClasses()
        .that()
        .resideInAnyPackage(
            INTERNAL + "portable",
            INTERNAL + "sql",
            "io.deltalayout.spark.ops..",
            "io.deltalayout.spark.cli")
        .or()
        .haveNameMatching("io\\.deltalayout\\.spark\\.(DeltaLayout|\\w+Builder)")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.apache.spark.sql.delta..")
        .check(OURS);
  }

  /** Each of Delta's doors, and of ours, with the only classes that may open it. */
  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "(Optimistic|Layout|Ordered)Transaction\\w*\\.commit(IfNeeded|Large)?; Committer",
        "(DeltaLog|DeltaTableV2)\\.(startTransaction|withNewTransaction); TableRef",
        "\\w*Transaction\\w*\\.write(Files|AsGiven); LayoutTransaction OrderedTransaction StockWriter",
        "DeltaLog\\.store; CommitFiles",
        "DeltaShim\\.addFile; Committer FileRows",
        "FileSystem\\.delete; TaskWorkspace Manifests",
        "(JavaSparkContext\\.broadcast|Utils\\.serialize); ExecutorJob",
        "(Stitcher\\.stitch|Reorderer\\.<init>); FileTask Stitcher",
        "(RowWriter\\.<init>|FileTransfer\\.copy|FileTask\\$Work\\.run); Shredder FileMover TableWriter",
        "StatsFormat\\.json; EncodedFile Stitcher"
      })
  void eachJobIsDoneInOnePlace(String call, String callers) {
    Set<String> found =
        OURS.stream()
            .flatMap(type -> type.getAccessesFromSelf().stream())
            .filter(access -> nameOf(access).matches(call))
            .map(access -> access.getOriginOwner().getName().replaceAll(".*\\.|\\$.*", ""))
            .collect(Collectors.toSet());

    assertThat(found).containsExactlyInAnyOrder(callers.split(" "));
  }

  private static String nameOf(JavaAccess<?> access) {
    return access.getTargetOwner().getName().replaceAll(".*\\.", "") + "." + access.getName();
  }

  /** Delta 3.3 itself goes by the call stack in one place, and its shim must agree with it. */
  @Test
  void noHookLooksAtTheCallStack() {
    noClasses()
        .that()
        .doNotHaveSimpleName("DeltaShim")
        .should()
        .accessTargetWhere(
            describe(
                "reads the stack",
                access -> nameOf(access).matches("StackWalker\\..*|.*\\.getStackTrace")))
        .check(OURS);
  }

  @Test
  void noTwoClassesShareAName() {
    List<String> names =
        OURS.stream()
            .filter(JavaClass::isTopLevelClass)
            .map(JavaClass::getSimpleName)
            .filter(name -> !name.equals("package-info"))
            .toList();

    assertThat(names).doesNotHaveDuplicates();
  }

  @Test
  void noRelocatedTypeCrossesIntoSpark() {
    noClasses()
        .that()
        .resideInAPackage("io.deltalayout.spark..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "io.delta.kernel..", "..shaded.kernel..", "..shaded.parquet..", "..shaded.jackson..")
        .check(OURS);
  }
}
