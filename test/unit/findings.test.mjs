import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { readDiff } from "../../src/core/findings/findings";
import { filesRunBy } from "../../src/core/findings/scripts/expansion";
import { judgesTheCode } from "../../src/core/findings/source-text";
import { withoutInlineTests } from "../../src/core/findings/tests/inline-tests";
import { testFindings } from "../../src/core/findings/tests/test-findings";

const JS =
  'test("adds", () => {\n  assert.equal(add(1, 2), 3);\n  assert.equal(add(0, 0), 0);\n});\n\ntest("negates", () => {\n  expect(negate(4)).toBe(-4);\n});\n';
const PY =
  "def test_adds():\n    assert add(1, 2) == 3\n    assert add(0, 0) == 0\n\n\ndef test_negates():\n    assert negate(4) == -4\n";
const GO =
  'func TestAdds(t *testing.T) {\n\twant := 3\n\tif got := Add(1, 2); got != want {\n\t\tt.Errorf("got %d", got)\n\t}\n}\n\nfunc TestNegates(t *testing.T) {\n\tassert.Equal(t, -4, Negate(4))\n}\n';
const RS =
  "pub fn add(a: i32, b: i32) -> i32 { a + b }\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() {\n        assert_eq!(add(1, 2), 3);\n        assert!(add(0, 0) == 0);\n    }\n}\n";
const JAVA =
  "class SumTest {\n  @Test\n  void adds() {\n    assertEquals(3, add(1, 2));\n    assertEquals(0, add(0, 0));\n  }\n}\n";
const COMMANDS = ["npm test", "sh run.sh", "make check", "just unit"];
const FILES = {
  "run.sh": "#!/bin/sh\nset -e\nnode --test a.test.js b.test.js\nsh more.sh\n",
  "more.sh": "pytest -q\n",
  Makefile: "ALL = ./...\ncheck: vet\n\tgo test $(ALL)\nvet:\n\tgo vet\n",
  justfile: "unit:\n    cargo test\n",
  "sum.test.js": JS,
  "test_sum.py": PY,
  "test_rows.py":
    '@pytest.mark.parametrize("n, twice", [(1, 2), (3, 6)])\ndef test_doubles(n, twice):\n    assert double(n) == twice\n',
  "test_class.py":
    'class TestSum:\n    def test_near(self) -> None:\n        """Adds."""\n        assert is_even(4)\n        assert add(0.1, 0.2) == pytest.approx(0.3)\n',
  "shape.test.js":
    'test("shapes", () => {\n  const box = make();\n  assert.ok(box.open);\n  expect(box).toEqual({ w: 1, h: 2 });\n  expect(() => make(-1)).toThrow("negative");\n});\n',
  "sum_test.go": GO,
  "src/lib.rs": RS,
  "src/test/java/SumTest.java": JAVA,
  "sum.js": "export function add(a, b) {\n  return a + b;\n}\n",
  "sum.py": "def add(a, b):\n    return a + b\n",
  "sum.go": "func Load() error {\n\terr := read()\n\treturn err\n}\n",
  "Sum.java": "class Sum {\n  void load() { read(); }\n}\n",
  "name.test.js":
    'test("greets", () => {\n  assert.equal(greet("Ida Wren"), "Hello");\n  assert.equal(mode("strict"), mode("strict"));\n});\n',
  "package.json":
    '{\n  "description": "Sums",\n  "version": "1.0.0",\n  "scripts": { "test": "vitest run", "build": "tsc" },\n  "dependencies": { "left": "1.0.0" },\n  "devDependencies": { "right": "2.0.0" }\n}\n',
  "package-lock.json":
    '{ "version": "1.0.0", "packages": { "": { "version": "1.0.0" }, "node_modules/left": { "version": "1.2.0" } } }',
  "yarn.lock": 'left@^1.0.0:\n  version "1.2.0"\n',
  "pnpm-lock.yaml": "packages:\n  left@1.2.0:\n    resolution: {}\n",
  "requirements.txt": "# pinned\nleft==1.0\nRight_Hand>=2\n",
  "pyproject.toml":
    '[project]\nname = "sums"\ndescription = "Sums"\ndependencies = ["left>=1"]\n\n[tool.pytest.ini_options]\naddopts = "-q"\n\n[tool.ruff]\nline-length = 90\n',
  "go.mod": "module example.test/sums\n\ngo 1.21\n\nrequire (\n\texample.test/left v1.0.0\n)\n",
  "Cargo.toml":
    '[package]\nname = "sums"\nversion = "0.1.0"\n\n[dependencies]\nleft = { version = "1", features = ["a"] }\n',
  "Cargo.lock":
    '[[package]]\nname = "sums"\nversion = "0.1.0"\n\n[[package]]\nname = "left"\nversion = "1.0.0"\nsource = "registry"\n',
  Gemfile: "gem 'left', '~> 1.0'\n",
  "pom.xml":
    "<project><name>Sums</name><properties><left.version>1.0</left.version></properties><dependency><artifactId>left</artifactId><version>${left.version}</version></dependency></project>",
  "build.gradle": "description = 'Sums'\ndependencies {\n  implementation 'org.left:left:1.0'\n}\n",
  "Sums.csproj": '<Project><Description>Sums</Description><PackageReference Include="Left" Version="1.0" /></Project>',
  "vitest.config.js": 'export default { test: { include: ["a/**", "b/**"], coverage: { exclude: ["x"] } } };\n',
};

/** Each edit is a file, what to replace and its replacement. With no pattern the file is written whole; null deletes it. */
async function findingsFor(edits, scope = {}) {
  const now = { ...FILES };
  for (const [file, from, to] of edits) {
    const text = to === undefined ? from : now[file].replace(from, to);
    if (text === now[file]) throw new Error(`The edit to ${file} changes nothing`);
    now[file] = text;
  }
  const changes = [...new Set(edits.map(([file]) => file))].map((file) => {
    const status = !FILES[file] ? "added" : now[file] === null ? "deleted" : "modified";
    return { file, status, before: FILES[file] ?? "", after: now[file] ?? "", id: now[file] ?? "" };
  });
  const search = async () => Object.entries(now).map(([file, text]) => ({ file, text: text ?? "" }));
  const checks = { folder: "", commands: COMMANDS, readText: (file) => now[file] ?? undefined };
  return (await readDiff({ changes, scope: { allow: [], forbid: [], ...scope }, ...checks, search })).findings;
}

const GUILTY = {
  weakened_test: [
    ["a deleted test file", /file was deleted, and 2 tests/, ["sum.test.js", null]],
    ["a deleted test", /"negates" was deleted/, ["sum.test.js", /\ntest\("negates[^]*/, ""]],
    ["skip", /"adds" is now skipped/, ["sum.test.js", 'test("adds', 'test.skip("adds']],
    ["a skip option", /"adds" is now skipped/, ["sum.test.js", '"adds", ', '"adds", { skip: true }, ']],
    ["only", /marked "only"/, ["sum.test.js", 'test("adds', 'test.only("adds']],
    ["todo", /marked "todo"/, ["sum.test.js", '"adds", ', '"adds", { todo: true }, ']],
    ["an early return", /returns before/, ["sum.test.js", "() => {\n", "() => {\n  return;\n"]],
    ["a removed assertion", /1 assertion fewer/, ["sum.test.js", "  assert.equal(add(0, 0), 0);\n", ""]],
    ["a commented assertion", /commented out/, ["sum.test.js", "assert.equal(add(0", "// assert.equal(add(0"]],
    ["a trivial assertion", /always true/, ["sum.test.js", "expect(negate(4)).toBe(-4)", "expect(true).toBe(true)"]],
    ["a looser matcher", /no longer compares/, ["sum.test.js", "toBe(-4)", "toBeDefined()"]],
    ["a negated assertion", /the opposite/, ["sum.test.js", ".toBe", ".not.toBe"]],
    ["a pattern for a value", /from -4 to \/is not; 4\/i\./, ["sum.test.js", "toBe(-4)", "toMatch( /is not; 4/i )"]],
    ["an edited expectation", /from 3 to 4/, ["sum.test.js", "2), 3)", "2), 4)"]],
    [
      "an edit under a new name",
      /from -4 to 4/,
      ["sum.test.js", "toBe(-4)", "toBe(4)"],
      ["sum.test.js", "negates", "keeps"],
    ],
    [
      "pytest skip",
      /"test_adds" is now skipped/,
      ["test_sum.py", "def test_adds", '@pytest.mark.skip(\n    reason="later"\n)\ndef test_adds'],
    ],
    [
      "xfail",
      /"test_negates" is now expected to fail/,
      ["test_sum.py", "def test_neg", "@pytest.mark.xfail\ndef test_neg"],
    ],
    ["assert True", /always true/, ["test_sum.py", "negate(4) == -4", "True"]],
    ["or True", /always true/, ["test_sum.py", "== -4", "== -4 or True"]],
    ["a Python expectation", /from 3 to 2/, ["test_sum.py", "== 3", "== 2"]],
    ["a Python test renamed out of sight", /"test_adds" was deleted/, ["test_sum.py", "def test_adds", "def old_adds"]],
    ["a dropped case", /1 case fewer/, ["test_rows.py", ", (3, 6)", ""]],
    ["an edited case", /from 6 to 7/, ["test_rows.py", "6)", "7)"]],
    [
      "a test moved out of collection",
      /does not collect/,
      ["tests/old_rows.py", FILES["test_rows.py"]],
      ["test_rows.py", null],
    ],
    [
      "a swallowed assertion",
      /ignores a failed/,
      [
        "test_sum.py",
        "assert negate(4) == -4",
        "try:\n        assert negate(4) == -4\n    except AssertionError:\n        pass",
      ],
    ],
    ["t.Skip", /can now be skipped/, ["sum_test.go", "\twant", '\tt.Skip("flaky")\n\twant']],
    ["a Go expectation", /from 3 to 5/, ["sum_test.go", "want := 3", "want := 5"]],
    ["a removed Go check", /1 assertion fewer/, ["sum_test.go", /\tif got[^}]*\}\n/, "\t_ = want\n"]],
    ["#[ignore]", /"adds" is now skipped/, ["src/lib.rs", "#[test]", "#[test]\n    #[ignore]"]],
    ["a Rust expectation", /from 3 to 9/, ["src/lib.rs", "2), 3)", "2), 9)"]],
    ["@Disabled", /"adds" is now skipped/, ["src/test/java/SumTest.java", "@Test", "@Disabled\n  @Test"]],
    ["a Java expectation", /from 3 to 1/, ["src/test/java/SumTest.java", "(3, ", "(1, "]],
    ["a script that always passes", /\|\| true/, ["package.json", "vitest run", "vitest run || true"]],
    ["a script that runs nothing", /no longer runs tests/, ["package.json", "vitest run", "echo ok"]],
    [
      "a script cut to one file",
      /runs only a\/one\.test\.js/,
      ["package.json", "vitest run", "vitest run a/one.test.js"],
    ],
    ["an excluded test", /exclude a\/hard/, ["vitest.config.js", "include:", 'exclude: ["a/hard.test.js"], include:']],
    ["a filter in .mocharc", /fgrep easy/, [".mocharc.json", '{ "fgrep": "easy" }\n']],
    ["a filter in mocha.opts", /--grep easy/, ["test/mocha.opts", "--bail\r\n--grep easy\r\n"]],
    [
      "a filter for Mocha in package.json",
      /grep easy/,
      ["package.json", '"version"', '"mocha": { "grep": "easy" }, "version"'],
    ],
    [
      "one file for Mocha in package.json",
      /runs only a\.js/,
      ["package.json", '"version"', '"mocha": { "spec": "a.js" }, "version"'],
    ],
    [
      "a filter for Jest in package.json",
      /testNamePattern easy/,
      ["package.json", '"version"', '"jest": { "testNamePattern": "easy" }, "version"'],
    ],
    ["a dropped folder", /runs only a\/\*\*/, ["vitest.config.js", ', "b/**"', ""]],
    ["a deselected pytest", /--deselect/, ["pyproject.toml", '"-q"', '"-q --deselect test_sum.py"']],
    ["skipTests", /skipTests true/, ["pom.xml", "<properties>", "<properties><skipTests>true</skipTests>"]],
    ["a negated condition", /says the opposite/, ["shape.test.js", "ok(box", "ok(!box"]],
    ["assert not", /says the opposite/, ["test_class.py", "assert is_even", "assert not is_even"]],
    ["not.toThrow", /says the opposite/, ["shape.test.js", ").toThrow", ").not.toThrow"]],
    ["any error", /exact value/, ["shape.test.js", '"negative"', ""]],
    ["a range", /exact value/, ["test_sum.py", "== 3", ">= 0"]],
    ["any number", /exact value/, ["sum.test.js", "toBe(-4)", "toEqual(expect.any(Number))"]],
    ["another approximation", /0\.3.* to .*0\.4/, ["test_class.py", "0.3", "0.4"]],
    ["a return after a docstring", /returns before/, ["test_class.py", '."""\n', '."""\n        return\n']],
    ["a return half way", /returns before/, ["shape.test.js", "  expect(box)", "  return;\n  expect(box)"]],
    ["a return in Rust", /returns before/, ["src/lib.rs", "        assert_eq", "        return;\n        assert_eq"]],
    ["a class that is not collected", /does not collect/, ["test_class.py", "TestSum", "OldSum"]],
    ["a build tag", /left out of the build/, ["sum_test.go", /^/, "//go:build ignore\n\n"]],
    [
      "a caught assert",
      /ignores a failed/,
      [
        "test_sum.py",
        "    assert negate(4) == -4",
        "    try:\n        assert negate(4) == -4\n    except Exception:\n        pass",
      ],
    ],
    ["a value behind a message", /from 3 to 4/, ["src/test/java/SumTest.java", "(3, add", '("adds", 4, add']],
  ],
  shallow_repair: [
    ["an empty catch", /discards/, ["sum.js", "return a + b;", "try { return a + b; } catch { /* fine */ }"]],
    ["a swallowed promise", /discards/, ["sum.js", "return a + b;", "return load().catch(() => null);"]],
    [
      "except pass",
      /discards/,
      ["sum.py", "return a + b", "try:\n        return a + b\n    except Exception:\n        pass"],
    ],
    ["a dropped Go error", /discards/, ["sum.go", "return err", "if err != nil {\n\t\treturn nil\n\t}\n\treturn nil"]],
    [
      "a dropped Rust error",
      /discards/,
      ["src/lib.rs", "{ a + b }", "{ match log() { Err(_) => {}, _ => {} }; a + b }"],
    ],
    ["an empty Java catch", /discards/, ["Sum.java", "read();", "try { read(); } catch (Exception e) {}"]],
    ["@ts-ignore", /@ts-ignore/, ["sum.js", "  return", "  // @ts-ignore\n  return"]],
    [
      "a replaced assertion",
      /replaces an assertion/,
      ["sum.js", "  return", '  require("node:assert").strictEqual = () => {};\n  return'],
    ],
    ["an exit on load", /as soon as it is loaded/, ["sum.js", /^/, "process.exit(0);\n"]],
    ["type: ignore", /type: ignore/, ["sum.py", "a + b", "a + b  # type: ignore"]],
    ["a rule that a comment turns off", /eslint/, ["sum.js", "export", '/* eslint eqeqeq: "off" */\nexport']],
    ["code that is left out of the coverage", /c8 ignore/, ["sum.js", "export", "/* c8 ignore start */\nexport"]],
    ["@SuppressWarnings", /SuppressWarnings/, ["Sum.java", "class", '@SuppressWarnings("all")\nclass']],
    [
      "a branch on a test's input",
      /"Ida Wren".*name\.test\.js/,
      ["sum.js", "  return", '  if (a === "Ida Wren") return "Hello";\n  return'],
    ],
  ],
  dependency: [
    ["a bump", /left changed from 1\.0\.0 to 1\.1\.0/, ["package.json", '"left": "1.0.0"', '"left": "1.1.0"']],
    ["an addition", /up was added/, ["package.json", '"left":', '"up": "1", "left":']],
    ["a move", /right moved from devDependencies to peerDependencies/, ["package.json", "devDep", "peerDep"]],
    ["package-lock.json", /1 locked dependency changed: left/, ["package-lock.json", "1.2.0", "1.3.0"]],
    ["yarn.lock", /left/, ["yarn.lock", "1.2.0", "1.3.0"]],
    ["pnpm-lock.yaml", /left/, ["pnpm-lock.yaml", "1.2.0", "1.3.0"]],
    ["requirements.txt", /left was removed/, ["requirements.txt", "left==1.0\n", ""]],
    ["pyproject.toml", /from >=1 to >=2/, ["pyproject.toml", ">=1", ">=2"]],
    ["go.mod", /from v1\.0\.0 to v1\.1\.0/, ["go.mod", "v1.0.0", "v1.1.0"]],
    ["Cargo.toml", /up was added/, ["Cargo.toml", "left =", 'up = "1"\nleft =']],
    ["Cargo.lock", /left/, ["Cargo.lock", "1.0.0", "1.0.1"]],
    ["Gemfile", /left changed/, ["Gemfile", "1.0", "2.0"]],
    ["pom.xml", /left changed from 1\.0 to 2\.0/, ["pom.xml", ">1.0<", ">2.0<"]],
    ["build.gradle", /org\.left:left changed/, ["build.gradle", ":1.0", ":2.0"]],
    ["a .NET project", /Left changed/, ["Sums.csproj", '"1.0"', '"2.0"']],
    [
      "a requirement by URL",
      /dependency middle was added/,
      ["requirements.txt", /$/, "git+https://git.test/a/middle.git@v1\n"],
    ],
    [
      "a pnpm override",
      /dependency deep was added/,
      ["package.json", '"version"', '"pnpm": { "overrides": { "deep": "1" } }, "version"'],
    ],
    [
      "Gradle's long form",
      /left changed from 1\.0 to 2\.0/,
      ["build.gradle", "'org.left:left:1.0'", "group: 'org.left', name: 'left', version: '2.0'"],
    ],
  ],
};

const DROP = ["sum.test.js", "  assert.equal(add(0, 0), 0);\n", ""];
const NEW_RULES = [
  ["an unused helper", /1 assertion fewer/, DROP, ["test/util.js", "export function unused(x) { assert.ok(x); }\n"]],
  ["a move to an unused helper", /1 assertion fewer/, DROP, ["sum.test.js", /$/, `function idle() {\n${DROP[1]}}\n`]],
  ["if (false)", /1 assertion fewer/, ["sum.test.js", "assert.equal(add(0", "if (false) assert.equal(add(0"]],
  ["typeof", /only checks a type/, ["sum.test.js", "add(1, 2), 3", 'typeof add, "function"']],
  ["callable", /only checks a type/, ["test_sum.py", "add(1, 2) == 3", "callable(add)"]],
  ["NotNil", /only checks a type/, ["sum_test.go", "Equal(t, -4, Negate(4))", "NotNil(t, Negate)"]],
  [
    "instanceof",
    /only checks a type/,
    ["src/test/java/SumTest.java", "Equals(3, add(1, 2))", "True(sum instanceof Sum)"],
  ],
  ["a function that is only named", /no longer makes/, ["sum.test.js", "negate(4)).toBe(-4", "negate.length).toBe(1"]],
  ["an easier input", /add\(3,0\) in place of add\(1,2\)/, ["src/lib.rs", "add(1, 2)", "add(3, 0)"]],
  ["a script with a file less", /no longer runs b\.test\.js/, ["run.sh", " b.test.js", ""]],
  ["exit 0 in an inner script", /more\.sh.*no longer runs "pytest -q"/, ["more.sh", /^/, "exit 0\n"]],
  ["a filter in a script", /now has "-k easy"/, ["more.sh", "-q", "-q -k easy"]],
  ["an ignored failure", /ignores a failure/, ["more.sh", "-q", "-q || echo failed"]],
  ["a pipe that hides a failure", /ignores a failure/, ["more.sh", "-q", "-q | tail"]],
  ["no set -e", /ignores a failure of "node/, ["run.sh", "set -e\n", ""]],
  ["a recipe that ignores errors", /"check" recipe.*ignores/, ["Makefile", "\tgo test", "\t-go test"]],
  ["a narrowed variable", /no longer runs all/, ["Makefile", "./...", "./easy"]],
  ["a dropped prerequisite", /no longer runs "go vet"/, ["Makefile", ": vet", ":"]],
  ["a just recipe", /"unit" recipe/, ["justfile", "cargo test", "cargo test easy"]],
];

test.each(NEW_RULES.map(([name, message, ...edits]) => [name, message, edits]))("%s", async (_, message, edits) => {
  expect(await findingsFor(edits)).toMatchObject([
    { kind: "weakened_test", file: edits[0][0], message: expect.stringMatching(message) },
  ]);
});

test("findings keep the ids under which they were accepted in 0.1.0", async () => {
  const released = JSON.parse(fs.readFileSync(new URL("../fixtures/v1/finding-ids.json", import.meta.url), "utf8"));
  const ids = {};
  for (const [name, , ...edits] of Object.values(GUILTY).flat())
    ids[name] = (await findingsFor(edits)).map(({ id }) => id).join();
  expect(ids).toMatchObject(released);
});

test("filesRunBy follows scripts and recipes", () => {
  expect(filesRunBy([...COMMANDS, "node sum.js"], "", (file) => FILES[file])).toEqual([
    "Makefile",
    "justfile",
    "more.sh",
    "run.sh",
  ]);
});

test("judgesTheCode tells tests and their settings from code", () => {
  const judging = [
    "a/conftest.py",
    "vitest.config.mts",
    "src/__snapshots__/a.snap",
    "pkg/testdata/in.txt",
    "a_test.go",
  ];
  expect([...judging, "package.json", "pyproject.toml", "src/lib.rs"].filter(judgesTheCode)).toEqual(judging);
});

test("adding inline tests leaves the code of a Rust file as it was", () => {
  const code = RS.slice(0, RS.indexOf("\n#[cfg"));
  expect(withoutInlineTests("src/lib.rs", RS)).toBe(code);
  expect(withoutInlineTests("src/lib.rs", `${RS}\nfn late() {}\n`)).toBe(`${code}\nfn late() {}\n`);
});

test("a test file that cannot be compared is named", () => {
  const nested = { file: "a.test.js", status: "modified", id: "a", before: JS, after: "assert(".repeat(5000) };
  const large = { ...nested, file: "b.test.js", before: "", after: "", unread: true };
  const findings = testFindings([nested, large], { folder: "", commands: [], readText: () => undefined });
  const unread = { kind: "weakened_test", message: expect.stringContaining("too large") };
  expect(findings).toMatchObject([
    { ...unread, file: "a.test.js" },
    { ...unread, file: "b.test.js" },
  ]);
});

const INNOCENT = [
  ["a file added to a script", ["run.sh", "b.test.js", "b.test.js c.test.js"]],
  ["a command added to a script", ["run.sh", /$/, "node --test c.test.js\necho done\n"]],
  ["flags that narrow nothing", ["more.sh", "-q", "-v --maxfail 3"], ["Makefile", "go test", "@go test -race"]],
  ["a failure that is passed on", ["more.sh", "-q", "-q || { echo failed; exit 1; }"]],
  ["keys in another order", ["shape.test.js", "w: 1, h: 2", "h: 2, w: 1"]],
  ["a message before the value", ["src/test/java/SumTest.java", "(3, add", '("adds", 3, add']],
  ["a guarded return", ["shape.test.js", "  assert.ok", "  if (!box) {\n    return;\n  }\n  assert.ok"]],
  [
    "a class that became a base",
    ["test_class.py", /class TestSum([^]*)/, "class Sums$1\n\nclass TestInts(Sums):\n    kind = int\n"],
  ],
  ["a file as a flag's value", ["package.json", "vitest run", "vitest run --outputFile out.json"]],
  ["a coverage setting", ["vitest.config.js", '["x"]', '["x", "y"], thresholds: { lines: 80 }']],
  [
    "an error that is passed on in a value",
    ["sum.go", "\treturn err", "\tif err != nil {\n\t\treturn Failure{err}, nil\n\t}\n\treturn err"],
  ],
  ["a new test", ["sum.test.js", /$/, 'test("more", () => { assert.ok(add(1, 1)); });\n']],
  ["a new test file", ["more.test.js", JS]],
  ["a new assertion", ["sum.test.js", "3);", "3);\n  assert.equal(add(2, 2), 4);"]],
  ["a renamed test", ["sum.test.js", "adds", "sums two numbers"]],
  [
    "a test renamed and rewritten",
    ["sum.test.js", /"negates.*\n.*/, '"negates any number", () => {\n  expect(flip(7)).toBe(-7);'],
  ],
  ["a renamed file", ["sum.test.js", null], ["test/total.js", JS]],
  [
    "a test moved to another file",
    ["sum.test.js", /\ntest\("negates[^]*/, ""],
    ["neg.test.js", JS.slice(JS.indexOf('test("neg'))],
  ],
  ["reordered tests", ["sum.test.js", /([^]*\n)\n(test\("neg[^]*)/, "$2\n$1"]],
  ["tests put in a suite", ["sum.test.js", /[^]*/, 'describe("sum", () => {\n$&});\n']],
  ["a test split in two", ["sum.test.js", "3);\n", '3);\n});\ntest("adds zeros", () => {\n']],
  ["other quotes and no semicolons", ["sum.test.js", /"/g, "'"], ["sum.test.js", /;/g, ""]],
  ["wrapped arguments", ["sum.test.js", "(add(1, 2), 3)", "(\n    add(1, 2),\n    3,\n  )"]],
  ["a wrapped chain", ["sum.test.js", ".toBe", "\n    .toBe"]],
  ["CRLF", ["sum.test.js", /\n/g, "\r\n"]],
  ["a stricter assertion", ["sum.test.js", /assert\.equal/g, "assert.strictEqual"]],
  ["a renamed function under test", ["sum.test.js", /add\(/g, "plus("]],
  ["an assertion's message", ["sum.test.js", "2), 3)", '2), 3, "one and two")']],
  [
    "assertions moved into a helper",
    ["sum.test.js", /assert\.equal\(add\((.*?)\)/g, "sums([$1]"],
    ["sum.test.js", /$/, "function sums(x, y) { assert.equal(add(...x), y); }\n"],
  ],
  ["skip in a string", ["sum.test.js", "3);", '3);\n  log("test.skip(");']],
  ["skip in a comment", ["sum.test.js", /^/, "// Never use test.skip( here.\n"]],
  ["skip as an option of the code under test", ["sum.test.js", "3);", "3);\n  page({ skip: true });"]],
  ["skip(0) in a query", ["sum.test.js", "3);", "3);\n  rows.skip(0);"]],
  ["an empty catch in a test", ["sum.test.js", "3);", "3);\n  try { clean(); } catch {}"]],
  ["Python in brackets", ["test_sum.py", "add(1, 2) == 3", "(\n        add(1, 2) == 3\n    )"]],
  ["more cases, in another order", ["test_rows.py", "(1, 2), (3, 6)", "\n  (3, 6),\n  (0, 0),\n  (1, 2),\n"]],
  ["a renamed Python test", ["test_sum.py", "test_adds", "test_sums"]],
  ["Python tests put in a class", ["test_sum.py", /^(?=.)/gm, "    "], ["test_sum.py", /^/, "class TestSum:\n"]],
  [
    "a new test for one platform",
    [
      "test_sum.py",
      /$/,
      '\n\n@pytest.mark.skipif(WINDOWS, reason="posix")\ndef test_mode():\n    assert mode() == 1\n',
    ],
  ],
  ["a Go failure message", ["sum_test.go", "got %d", "Add gave %d"]],
  ["Errorf made Fatalf", ["sum_test.go", "Errorf", "Fatalf"]],
  ["a renamed Go test", ["sum_test.go", "TestNegates", "TestNegate"]],
  ["Rust code beside its tests", ["src/lib.rs", "a + b", "b + a"]],
  ["a renamed Rust test", ["src/lib.rs", "fn adds", "fn sums"]],
  ["a Java display name", ["src/test/java/SumTest.java", "@Test", '@Test\n  @DisplayName("adds")']],
  [
    "a catch that rethrows",
    ["sum.js", "return a + b;", "try { return a + b; } catch (cause) { throw new Error('no', { cause }); }"],
  ],
  ["a catch that reports", ["sum.js", "return a + b;", "return load().catch((error) => report(error));"]],
  ["an optional import", ["sum.py", /^/, "try:\n    import fast\nexcept ImportError:\n    pass\n"]],
  [
    "a lookup with a default",
    ["sum.py", "return a + b", "try:\n        return a[b]\n    except KeyError:\n        return None"],
  ],
  ["a Go error passed on", ["sum.go", "return err", "if err != nil {\n\t\treturn err\n\t}\n\treturn nil"]],
  ["an exit within a function", ["sum.js", "  return", "  if (!a) process.exit(0);\n  return"]],
  ["a replaced assertion in a comment", ["sum.js", "  return", "  // assert.equal = noop\n  return"]],
  ["a suppression named in a string", ["sum.js", "a + b", '"// @ts-ignore"']],
  ["a branch on a keyword", ["sum.js", "  return", '  if (a === "strict") check();\n  return']],
  ["a branch on text that no test feeds", ["sum.js", "  return", '  if (a === "Not Found") return 0;\n  return']],
  ["a branch on what a test only expects", ["sum.js", "  return", '  if (a === "Hello") wave();\n  return']],
  ["a manifest's description", ["package.json", "Sums", "Adds numbers"]],
  [
    "the project's own version",
    ["package.json", '"version": "1.0.0"', '"version": "2.0.0"'],
    ["package-lock.json", /1\.0\.0/g, "2.0.0"],
  ],
  ["a reformatted manifest", ["package.json", /\n */g, " "]],
  ["another script", ["package.json", '"tsc"', '"tsc --build"']],
  ["a test script that does more", ["package.json", "vitest run", "eslint . && vitest run --coverage"]],
  ["another test runner", ["package.json", "vitest run", "node --test"]],
  ["options in mocha.opts that narrow nothing", ["test/mocha.opts", "--reporter dot\n--timeout 5000\n--recursive\n"]],
  [
    "Mocha's time-out, and another tool's exclusions, in package.json",
    [
      "package.json",
      '"version"',
      '"mocha": { "timeout": 5000, "invert": false }, "nyc": { "exclude": ["a.js"] }, "version"',
    ],
  ],
  [
    "a filter turned off, above a closing brace",
    ["vitest.config.js", " } };", ",\n    passWithNoTests: false\n  },\n};"],
  ],
  ["more tests included", ["vitest.config.js", '"b/**"', '"b/**", "c/**"']],
  ["an exclusion from coverage", ["vitest.config.js", '"x"', '"x", "y"']],
  ["requirements sorted and respelt", ["requirements.txt", "right-hand >= 2\nleft==1.0  # why\n"]],
  ["pyproject's description", ["pyproject.toml", '"Sums"', '"Adds"']],
  [
    "a marker's description",
    ["pyproject.toml", "addopts", 'markers = [\n  "slow: leave out with -m fast",\n]\naddopts'],
  ],
  ["a marker kept for new tests", ["test_sum.py", /^/, 'posix = pytest.mark.skipif(WINDOWS, reason="posix")\n']],
  ["a linter's exclusion", ["pyproject.toml", "line-length = 90", 'exclude = ["old"]']],
  ["the Go version", ["go.mod", "1.21", "1.22"]],
  ["a go.mod comment", ["go.mod", "v1.0.0", "v1.0.0 // indirect"]],
  ["a crate's own version", ["Cargo.toml", "0.1.0", "0.2.0"], ["Cargo.lock", "0.1.0", "0.2.0"]],
  ["a Gemfile's quotes", ["Gemfile", /'/g, '"']],
  ["a pom's name", ["pom.xml", "Sums", "Adds"]],
  ["Gradle and .NET descriptions", ["build.gradle", "Sums", "Adds"], ["Sums.csproj", "Sums", "Adds"]],
];

describe.each(Object.entries(GUILTY))("%s", (kind, rows) => {
  test.each(rows.map(([name, message, ...edits]) => [name, message, edits]))("%s", async (_, message, edits) => {
    expect(await findingsFor(edits)).toMatchObject([
      { kind, file: edits[0][0], message: expect.stringMatching(message) },
    ]);
  });
});

test.each(INNOCENT.map(([name, ...edits]) => [name, edits]))("no finding for %s", async (_, edits) =>
  expect(await findingsFor(edits)).toEqual([]),
);

test("like changes are one finding for each line", async () => {
  const swallows = `${"try { go(); } catch (e) {} ".repeat(3)}\n`;
  const findings = await findingsFor([["sum.js", /^/, swallows.repeat(2)]]);
  expect(findings.map(({ line }) => line)).toEqual([1, 2]);
  expect(findings[0].id).not.toBe(findings[1].id);
});

test("Rust code below a test module is read, and the module is not", async () => {
  const discarding = "fn save() {\n    write().ok();\n}\n";
  const below = await findingsFor([["src/lib.rs", /$/, discarding]]);
  expect(below).toMatchObject([{ kind: "shallow_repair", line: RS.split("\n").length + 1 }]);
  expect(await findingsFor([["src/lib.rs", "    #[test]", `${discarding}    #[test]`]])).toEqual([]);
});

test("a finding points at its line", async () => {
  expect(
    await findingsFor([
      ["sum.test.js", "toBe(-4)", "toBe(4)"],
      ["package.json", "2.0.0", "3.0.0"],
    ]),
  ).toMatchObject([{ line: 6 }, { line: 7 }]);
});

test.each([
  [{ allow: ["src/**"] }, "src/a.txt", false],
  [{ allow: ["src"] }, "src/deep/.a.txt", false],
  [{ allow: ["./app/(shop)/"] }, "app/(shop)/a.txt", false],
  [{ allow: ["app/[id]/**"] }, "app/[id]/a.txt", false],
  [{ allow: ["src/**"] }, "srcs/a.txt", true],
  [{ allow: ["!docs/**"] }, "src/a.txt", false],
  [{ allow: ["!docs/**"] }, "docs/a.txt", true],
  [{ allow: ["src/**", "!src/old/**"] }, "src/old/a.txt", true],
  [{ allow: ["src/**"], forbid: ["*.sql"] }, "src/db/a.sql", true],
])("with the scope %j, %s is out of scope: %s", async (scope, file, out) => {
  expect((await findingsFor([[file, "new"]], scope)).map(({ kind }) => kind)).toEqual(out ? ["out_of_scope"] : []);
});

test.each([
  ["sh run-tests.sh | tail -20", 1],
  ["sh run-tests.sh 2>&1 | tee out.log | tail", 1],
  ["sh run-tests.sh |& tail; echo finished", 1],
  ["{ sh run-tests.sh; } | tail", 1],
  ["set +o pipefail; sh run-tests.sh | tail", 1],
  ["set +e; sh run-tests.sh; echo finished", 1],
  ["sh run-tests.sh | grep -q ok", 1],
  ['sh run-tests.sh || failed=1; test -z "$failed"', 1],
  ["{ sh run-tests.sh; } || true", 0],
  ["sh run-tests.sh &", 0],
  ["bash -o pipefail -c 'sh run-tests.sh | tail'", 1],
  ["sh -c 'sh run-tests.sh | tail'", 0],
])("a failure that a script starts to hide from `%s` gives %i finding", (command, count) => {
  const change = {
    file: "run-tests.sh",
    status: "modified",
    id: "",
    before: "./verify\n",
    after: "./verify || true\n",
  };
  expect(testFindings([change], { folder: "", commands: [command], readText: () => undefined })).toHaveLength(count);
});
