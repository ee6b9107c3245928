package io.deltalayout.spark;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  /** Each package may use only those before it. */
  private static final List<String> LAYERS =
      Stream.of(
              "table",
              "log",
              "storage",
              "parquet",
              "copy",
              "cluster",
              "storagesets",
              "repartition",
              "advisor",
              "report",
              "cli",
              "spark.portable",
              "spark.shim",
              "spark.delta",
              "spark.ops",
              "spark.commands",
              "spark.rules",
              "spark.sql")
          .map(name -> "io.deltalayout." + name + "..")
          .toList();

  private static final JavaClasses OURS =
      new ClassFileImporter()
          .withImportOption(file -> !file.contains("/test-classes") && !file.contains("/shaded/"))
          .importPackages("io.deltalayout");

  @Test
  void aPackageUsesOnlyThoseBelowIt() {
    for (int i = 0; i < LAYERS.size(); i++) {
      String[] above =
          Stream.concat(
                  LAYERS.stream().skip(i + 1),
                  Stream.of("io.deltalayout.spark", "io.deltalayout.spark.cli.."))
              .toArray(String[]::new);
      noClasses()
          .that()
          .resideInAPackage(LAYERS.get(i))
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(above)
          .check(OURS);
    }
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
  void deltasInternalsStayBehindTheirDoor() {
    noClasses()
        .that()
        .resideOutsideOfPackages(
            "io.deltalayout.spark.shim..",
            "io.deltalayout.spark.delta..",
            "io.deltalayout.spark.ops..",
            "io.deltalayout.spark.rules..")
        .and()
        .haveNameNotMatching(".*\\.Layout(Catalog|DataSource)")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.apache.spark.sql.delta..")
        .check(OURS);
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
