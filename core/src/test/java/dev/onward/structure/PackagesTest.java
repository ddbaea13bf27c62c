package dev.onward.structure;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.onward.Onward;
import dev.onward.OnwardBuilder;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PackagesTest {
  /** Each may use the API and those before it. */
  private static final List<String> INTERNAL =
      Stream.of(
              "model",
              "store",
              "shared",
              "transaction",
              "append",
              "work",
              "dispatch",
              "engine",
              "node")
          .map(name -> "dev.onward." + name)
          .toList();

  private static final List<String> EXPORTED =
      List.of("dev.onward", "dev.onward.jta", "dev.onward.observe");
  private static final JavaClasses CORE =
      new ClassFileImporter()
          .importUrl(Onward.class.getProtectionDomain().getCodeSource().getLocation());

  @Test
  void everyPackageHasItsPlace() {
    assertThat(CORE)
        .allMatch(type ->
            INTERNAL.contains(type.getPackageName()) || EXPORTED.contains(type.getPackageName()));
  }

  @Test
  void internalPackagesDependInOneDirection() {
    for (int i = 1; i < INTERNAL.size(); i++) {
      noClasses()
          .that()
          .resideInAPackage(INTERNAL.get(i - 1))
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(names(INTERNAL.subList(i, INTERNAL.size())))
          .check(CORE);
    }
  }

  @Test
  void onlyTheBuilderReachesIntoTheInternals() {
    noClasses()
        .that()
        .resideInAnyPackage(names(EXPORTED))
        .and()
        .doNotBelongToAnyOf(OnwardBuilder.class)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(names(INTERNAL))
        .check(CORE);
  }

  @Test
  void onlyTheIntegrationsNeedTheOptionalLibraries() {
    noClasses()
        .that()
        .resideOutsideOfPackages("dev.onward.jta", "dev.onward.observe")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "dev.onward.jta",
            "dev.onward.observe",
            "jakarta..",
            "io.micrometer..",
            "io.opentelemetry..")
        .check(CORE);
  }

  @Test
  void decisionsKnowNothingOfTheDatabase() {
    noClasses()
        .that()
        .resideInAPackage("dev.onward.model")
        .should()
        .dependOnClassesThat()
        .haveNameMatching("java\\.sql\\.(Connection|\\w*Statement|ResultSet)")
        .check(CORE);
  }

  private static String[] names(List<String> packages) {
    return packages.toArray(String[]::new);
  }
}
