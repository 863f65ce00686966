import { broken, failed, noTests, passed, within } from "./expected.mjs";

const REPORT = '"$TASKSTATE_JUNIT"';

const goFile = (body) => `package cart\nimport "testing"\n${body}\n`;
const GO_MIXED = within("shop.test/mixed", [
  "+ TestAdds",
  "+ TestTotals > sums",
  "- TestTotals > rounds_up",
  "~ TestShips",
]);

export const go = {
  version: "go version",
  files: {
    "go.mod": "module shop.test\ngo 1.20\n",
    "pass/a_test.go": goFile('func TestTable(t *testing.T) { t.Run("adds", func(t *testing.T) {}) }'),
    "mixed/a_test.go": goFile(`func TestAdds(t *testing.T) {}
func TestTotals(t *testing.T) {
  t.Run("sums", func(t *testing.T) {})
  t.Run("rounds up", func(t *testing.T) { t.Error("1 is not 2") })
}
func TestShips(t *testing.T) { t.Skip() }`),
    "skipped/a_test.go": goFile('func TestTable(t *testing.T) { t.Run("ships", func(t *testing.T) { t.Skip() }) }'),
    "broken/a_test.go": goFile("func TestAdds(t *testing.T) { nothing() }"),
    "panics/a_test.go": goFile('func TestAdds(t *testing.T) { panic("no") }\nfunc TestNext(t *testing.T) {}'),
    "none/a.go": "package cart\n",
  },
  runs: [
    ["go test ./pass ./none", passed()],
    ["go test ./mixed", failed(1, ["- shop.test/mixed > TestTotals > rounds_up"])],
    ["go test -run Nomatch ./pass", noTests],
    ["go test -cover ./none", noTests],
    ["go test ./broken ./pass", broken],
    ["go test ./panics", broken],
    ...["-v", "-json"].flatMap((flag) => [
      [`go test ${flag} ./pass ./none`, passed(["+ shop.test/pass > TestTable > adds"])],
      [`go test ${flag} ./mixed`, failed(1, GO_MIXED)],
      [`go test ${flag} ./skipped`, noTests],
      [`go test ${flag} -run Nomatch ./pass`, noTests],
      [`go test ${flag} -run TestTable/nomatch ./pass`, noTests],
      [`go test ${flag} ./broken ./pass`, broken],
    ]),
  ],
};

export const cargo = {
  version: "cargo --version",
  files: {
    "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n[workspace]\n',
    "src/lib.rs": "/// ```\n/// shop::add();\n/// ```\npub fn add() {}\n#[test] fn adds() {}\n",
    "tests/mixed.rs": `mod cart {
  #[test] fn adds() {}
  #[test] #[should_panic] fn refuses() { panic!() }
  #[test] fn rounds() { assert_eq!(1, 2) }
  #[test] #[ignore = "not yet"] fn ships() {}
}`,
    "tests/broken.rs": "#[test] fn adds() { nothing() }\n",
    "tests/aborts.rs": "#[test] fn adds() { std::process::abort() }\n",
  },
  runs: [
    ["cargo test --lib", passed(["+ adds"])],
    ["cargo test --doc", passed(["+ src/lib.rs - add"])],
    ["cargo test --test mixed", failed(1, within("cart", ["+ adds", "+ refuses", "- rounds", "~ ships"]))],
    ["cargo test -q --test mixed", failed(1, ["- cart > rounds"])],
    ["cargo test --test mixed ships", noTests],
    ["cargo test --lib nomatch", noTests],
    ["cargo test --lib --no-run", noTests],
    ["cargo test -q --lib --no-run", noTests],
    ["cargo test --lib -- --list", noTests],
    ["cargo test --lib --no-run && cargo test --lib", passed()],
    ["cargo test --test broken", broken],
    ["cargo test --lib --test aborts", broken],
  ],
};

export const ctest = {
  version: "ctest --version",
  files: {
    "CMakeLists.txt": `cmake_minimum_required(VERSION 3.21)
project(shop NONE)
enable_testing()
add_test(NAME adds COMMAND true)
add_test(NAME rounds COMMAND false)
add_test(NAME ships COMMAND false)
set_tests_properties(ships PROPERTIES SKIP_RETURN_CODE 1)
add_test(NAME unbuilt COMMAND no-such-program)
`,
  },
  prepare: "cmake -B build",
  runs: [
    ["ctest --test-dir build -R adds", passed(["+ adds"])],
    ["ctest --test-dir build -E unbuilt", failed(1, ["+ adds", "- rounds", "~ ships"])],
    ["ctest --test-dir build -R ships", noTests],
    ["ctest --test-dir build -R nomatch", noTests],
    ["ctest --test-dir build -N", noTests],
    ["ctest", noTests],
    ["ctest --test-dir build -R unbuilt", broken],
    [`ctest --test-dir build -Q -E unbuilt --output-junit ${REPORT}`, failed(1, ["+ adds", "- rounds", "~ ships"])],
  ],
};

const javaFile = (name, body) => `package shop;\nimport org.junit.*;\npublic class ${name} {\n${body}\n}\n`;
const JAVA_ADDS = "@Test public void adds() {}";
const JAVA_SHIPS = "@Ignore @Test public void ships() {}";
const JAVA_MIXED = within("shop.MixedTest", ["+ adds", "- rounds", "~ ships"]);

/** A project at the top, and three that differ from it in folders of their own. */
const javaProjects = (buildFiles) => ({
  ...Object.fromEntries(
    ["", "broken/", "empty/", "helper/"].flatMap((folder) =>
      Object.entries(buildFiles).map(([name, text]) => [folder + name, text]),
    ),
  ),
  "src/test/java/shop/PassTest.java": javaFile("PassTest", JAVA_ADDS),
  "src/test/java/shop/MixedTest.java": javaFile(
    "MixedTest",
    `${JAVA_ADDS}\n${JAVA_SHIPS}\n@Test public void rounds() { Assert.assertEquals(1, 2); }`,
  ),
  "src/test/java/shop/SkippedTest.java": javaFile("SkippedTest", JAVA_SHIPS),
  "broken/src/test/java/shop/BrokenTest.java": javaFile("BrokenTest", "void adds() { nothing(); }"),
  "helper/src/test/java/shop/Helper.java": javaFile("Helper", ""),
});

// Both builds use Debian's jars, and so need no network.
const plugin = (name, version) =>
  `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${version}</version></plugin>`;

export const maven = {
  version: "mvn --version",
  files: javaProjects({
    "pom.xml": `<project>
  <modelVersion>4.0.0</modelVersion><groupId>shop</groupId><artifactId>shop</artifactId><version>1</version>
  <properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
  <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>
  <build><plugins>${plugin("resources", "3.3.0")}${plugin("compiler", "3.10.1")}${plugin("surefire", "2.22.3")}</plugins></build>
</project>`,
  }),
  prepare: "cp -rL /usr/share/maven-repo .jars || true",
  env: { MAVEN_OPTS: "-XX:TieredStopAtLevel=1" },
  runs: [
    ["test -Dtest=MixedTest", failed(1, JAVA_MIXED)],
    ["test -Dtest=PassTest", passed(["+ shop.PassTest > adds"])],
    ["test -q -Dtest=SkippedTest", noTests],
    ["test -Dtest=MixedTest -Dmaven.test.failure.ignore -DdisableXmlReport", failed(1, ["- MixedTest > rounds"])],
    ["test -Dtest=Nomatch", noTests],
    ["test -DskipTests", noTests],
    ["test -q -DskipTests", noTests],
    ["compile -DskipTests", passed([])],
    ["test -f empty", noTests],
    ["test -f helper", noTests],
    ["test -f broken", broken],
  ].map(([rest, expected]) => [`mvn -o -Dmaven.repo.local=.jars ${rest}`, expected]),
};

export const gradle = {
  version: "gradle --version",
  files: javaProjects({
    "settings.gradle": "",
    "build.gradle": `apply plugin: "java"
dependencies { testImplementation files("/usr/share/java/junit4.jar", "/usr/share/java/hamcrest.jar") }
`,
  }),
  runs: [
    ["test --tests '*MixedTest'", failed(1, JAVA_MIXED)],
    ["test --tests '*PassTest'", passed(["+ shop.PassTest > adds"])],
    ["test --tests '*PassTest' # up to date", passed([])],
    ["test --tests '*SkippedTest'", noTests],
    ["test --tests '*SkippedTest' # up to date", noTests],
    ["test --tests Nomatch", noTests],
    ["test -p empty", noTests],
    ["test -p helper", noTests],
    ["assemble -p empty", passed([])],
    ["test -p broken", broken],
  ].map(([rest, expected]) => [`gradle --offline --no-daemon ${rest}`, expected]),
};

// The SDK has the test platform but no framework, so this project is its own adapter. The platform does the printing.
const ADAPTER = `using System.Collections.Generic;
using System.Linq;
using Microsoft.VisualStudio.TestPlatform.ObjectModel;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Adapter;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Logging;

[FileExtension(".dll"), DefaultExecutorUri(Id), ExtensionUri(Id)]
public class Adapter : ITestDiscoverer, ITestExecutor {
  const string Id = "executor://shop";
  static Dictionary<string, TestOutcome> Tests = new() {
    ["Cart.Adds"] = TestOutcome.Passed, ["Cart.Rounds"] = TestOutcome.Failed, ["Cart.Ships"] = TestOutcome.Skipped,
  };
  static IEnumerable<TestCase> Cases(IEnumerable<string> files) =>
    Tests.Keys.Select(name => new TestCase(name, new System.Uri(Id), files.First()));
  public void DiscoverTests(IEnumerable<string> files, IDiscoveryContext context, IMessageLogger log, ITestCaseDiscoverySink sink) {
    foreach (var test in Cases(files)) sink.SendTestCase(test);
  }
  public void RunTests(IEnumerable<string> files, IRunContext context, IFrameworkHandle handle) => RunTests(Cases(files), context, handle);
  public void RunTests(IEnumerable<TestCase> tests, IRunContext context, IFrameworkHandle handle) {
    var filter = context.GetTestCaseFilter(["FullyQualifiedName"], _ => TestCaseProperties.FullyQualifiedName);
    foreach (var test in tests.Where(test => filter?.MatchTestCase(test, _ => test.FullyQualifiedName) ?? true))
      handle.RecordResult(new TestResult(test) { Outcome = Tests[test.FullyQualifiedName] });
  }
  public void Cancel() {}
}
#if BROKEN
class {
#endif
`;

export const dotnet = {
  version: "dotnet --version",
  files: {
    "Adapter.cs": ADAPTER,
    "nuget.config": "<configuration><packageSources><clear /></packageSources></configuration>",
    "Shop.TestAdapter.csproj": `<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <TargetFramework>net$(BundledNETCoreAppTargetFrameworkVersion)</TargetFramework>
    <IsTestProject>true</IsTestProject><UseSharedCompilation>false</UseSharedCompilation><NuGetAudit>false</NuGetAudit>
    <GenerateDependencyFile>false</GenerateDependencyFile><GenerateRuntimeConfigurationFiles>true</GenerateRuntimeConfigurationFiles>
  </PropertyGroup>
  <ItemGroup>
    <Reference Include="$(MSBuildExtensionsPath)/Microsoft.VisualStudio.TestPlatform.ObjectModel.dll" />
    <Reference Include="$(MSBuildExtensionsPath)/testhost.dll" />
  </ItemGroup>
</Project>`,
  },
  env: { DOTNET_CLI_TELEMETRY_OPTOUT: "1", DOTNET_NOLOGO: "1", DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE: "1" },
  runs: [
    ["dotnet test --filter Adds", passed()],
    ["dotnet test --no-build", failed(1, ["- Cart.Rounds", "~ Cart.Ships"])],
    [
      "dotnet test --no-build --logger 'console;verbosity=normal'",
      failed(1, ["+ Cart.Adds", "- Cart.Rounds", "~ Cart.Ships"]),
    ],
    ["dotnet test --no-build --tl:on", failed(1)],
    ["dotnet test --no-build --filter Ships", noTests],
    ["dotnet test --no-build --filter Nomatch", noTests],
    ["dotnet test --no-build --list-tests", noTests],
    ["dotnet test -p:IsTestProject=false", noTests],
    ["dotnet test -p:DefineConstants=BROKEN", broken],
  ],
};
