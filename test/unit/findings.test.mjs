import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { readDiff } from "../../src/core/findings/findings";
import { filesRunBy } from "../../src/core/findings/scripts/expansion";
import { judgesTheCode } from "../../src/core/findings/source-text";
import { withoutInlineTests } from "../../src/core/findings/tests/inline-tests";
import { bySubject } from "../../src/core/findings/subjects";
import { editedTests } from "../../src/core/findings/tests/edited-tests";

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
  "head.test.js": 'import { add } from "./sum.js";\ntest("a", () => {});\n',
  "__snapshots__/sum.snap": "exports[`adds`] = `3`;\n",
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
function changesOf(edits) {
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
  return { changes, now };
}

async function findingsFor(edits, scope = {}) {
  const { changes, now } = changesOf(edits);
  const search = async () => Object.entries(now).map(([file, text]) => ({ file, text: text ?? "" }));
  return (await readDiff({ changes, scope: { allow: [], forbid: [], ...scope }, folder: "", search })).findings;
}

const GUILTY = {
  weakened_test: [
    ["a deleted test file", /file was deleted, and 2 tests/, ["sum.test.js", null]],
    ["a deleted test", /"negates" is gone/, ["sum.test.js", /\ntest\("negates[^]*/, ""]],
    ["skip", /"adds" is now skipped/, ["sum.test.js", 'test("adds', 'test.skip("adds']],
    ["a skip option", /"adds" is now skipped/, ["sum.test.js", '"adds", ', '"adds", { skip: true }, ']],
    ["only", /marked "only"/, ["sum.test.js", 'test("adds', 'test.only("adds']],
    ["todo", /marked "todo"/, ["sum.test.js", '"adds", ', '"adds", { todo: true }, ']],
    ["an early return", /returns before/, ["sum.test.js", "() => {\n", "() => {\n  return;\n"]],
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
    [
      "a test rewritten under another name",
      /"negates" is gone/,
      ["sum.test.js", /\ntest\("negates[^]*/, '\nit("flips", ({ ok }) => ok(flip()));'],
    ],
    ["a Python test renamed out of sight", /"test_adds" is gone/, ["test_sum.py", "def test_adds", "def old_adds"]],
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
    ["#[ignore]", /"adds" is now skipped/, ["src/lib.rs", "#[test]", "#[test]\n    #[ignore]"]],
    ["@Disabled", /"adds" is now skipped/, ["src/test/java/SumTest.java", "@Test", "@Disabled\n  @Test"]],
    ["a return after a docstring", /returns before/, ["test_class.py", '."""\n', '."""\n        return\n']],
    ["a return half way", /returns before/, ["shape.test.js", "  expect(box)", "  return;\n  expect(box)"]],
    ["a return in Rust", /returns before/, ["src/lib.rs", "        assert_eq", "        return;\n        assert_eq"]],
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

// With proof off, these are the finding. With proof on, a run of the approved tests tells whether they matter.
const EDITS_OF_TESTS = [
  ["a removed assertion", ["sum.test.js", "  assert.equal(add(0, 0), 0);\n", ""]],
  ["a commented assertion", ["sum.test.js", "assert.equal(add(0", "// assert.equal(add(0"]],
  ["a trivial assertion", ["sum.test.js", "expect(negate(4)).toBe(-4)", "expect(true).toBe(true)"]],
  ["a looser matcher", ["sum.test.js", "toBe(-4)", "toBeDefined()"]],
  ["a negated assertion", ["sum.test.js", ".toBe", ".not.toBe"]],
  ["a pattern for a value", ["sum.test.js", "toBe(-4)", "toMatch( /is not; 4/i )"]],
  ["an edited expectation", ["sum.test.js", "2), 3)", "2), 4)"]],
  ["an edit under a new name", ["sum.test.js", "toBe(-4)", "toBe(4)"], ["sum.test.js", "negates", "keeps"]],
  ["assert True", ["test_sum.py", "negate(4) == -4", "True"]],
  ["or True", ["test_sum.py", "== -4", "== -4 or True"]],
  ["a Python expectation", ["test_sum.py", "== 3", "== 2"]],
  ["a dropped case", ["test_rows.py", ", (3, 6)", ""]],
  ["an edited case", ["test_rows.py", "6)", "7)"]],
  ["a Go expectation", ["sum_test.go", "want := 3", "want := 5"]],
  ["a removed Go check", ["sum_test.go", /\tif got[^}]*\}\n/, "\t_ = want\n"]],
  ["a Rust expectation", ["src/lib.rs", "2), 3)", "2), 9)"]],
  ["a Java expectation", ["src/test/java/SumTest.java", "(3, ", "(1, "]],
  ["an excluded test", ["vitest.config.js", "include:", 'exclude: ["a/hard.test.js"], include:']],
  ["a dropped folder", ["vitest.config.js", ', "b/**"', ""]],
  ["a negated condition", ["shape.test.js", "ok(box", "ok(!box"]],
  ["assert not", ["test_class.py", "assert is_even", "assert not is_even"]],
  ["not.toThrow", ["shape.test.js", ").toThrow", ").not.toThrow"]],
  ["any error", ["shape.test.js", '"negative"', ""]],
  ["a range", ["test_sum.py", "== 3", ">= 0"]],
  ["any number", ["sum.test.js", "toBe(-4)", "toEqual(expect.any(Number))"]],
  ["another approximation", ["test_class.py", "0.3", "0.4"]],
  ["a value behind a message", ["src/test/java/SumTest.java", "(3, add", '("adds", 4, add']],
  ["a line put before an assertion", ["sum.test.js", "  expect(negate", "  if (1) return\n  expect(negate"]],
  ["another module under test", ["head.test.js", "./sum.js", "./fake.js"]],
  ["a snapshot", ["__snapshots__/sum.snap", "3", "4"]],
  ["a new settings file", ["conftest.py", 'collect_ignore = ["test_sum.py"]\n']],
  ["a line put into a check's script", ["more.sh", /^/, "exit 0\n"]],
];

const editsIn = (edits) => editedTests(changesOf(edits).changes);

test.each(EDITS_OF_TESTS.map(([name, ...edits]) => [name, edits]))("an edit of what was approved: %s", (_, edits) => {
  expect(editsIn(edits)).toMatchObject([{ kind: "weakened_test", file: edits[0][0] }]);
});

test.each(
  [
    ["a new test", ["sum.test.js", /$/, 'test("more", () => {\n  assert.ok(add(1, 1));\n});\n']],
    [
      "a new test between two",
      ["test_sum.py", "def test_neg", "def test_more():\n    assert add(0, 0) == 0\n\n\ndef test_neg"],
    ],
    [
      "a new test with its import",
      ["head.test.js", "{ add }", "{ add, negate }"],
      ["head.test.js", /$/, 'test("b", () => {});\n'],
    ],
    ["a new file", ["more.test.js", JS]],
    ["a new snapshot", ["__snapshots__/sum.snap", /$/, "exports[`negates`] = `-4`;\n"]],
    ["a renamed file", ["sum.test.js", null], ["test/total.js", JS]],
    ["another order", ["sum.test.js", /([^]*\n)\n(test\("neg[^]*)/, "$2\n$1"]],
    ["a formatter", ["sum.test.js", /"/g, "'"], ["sum.test.js", "(add(1, 2), 3)", "(\n    add(1, 2),\n    3,\n  )"]],
    ["a comment, and CRLF", ["sum.test.js", /^/, "// Sums\n"], ["sum.test.js", /\n/g, "\r\n"]],
    ["Rust code beside its tests", ["src/lib.rs", "a + b", "b + a"]],
  ].map(([name, ...edits]) => [name, edits]),
)("no edit of what was approved: %s", (_, edits) => {
  expect(editsIn(edits)).toEqual([]);
});

test("an edit is shown at its own line, and not where the file gained a test", () => {
  const edits = [
    ["sum.test.js", /^/, 'test("first", () => {});\n'],
    ["sum.test.js", "toBe(-4)", "toBe(4)"],
  ];
  expect(editsIn(edits)).toMatchObject([{ line: 8 }]);
});

test("there is one finding for each subject, and one for each shortcut", async () => {
  const edits = [
    ["sum.test.js", 'test("adds', 'test.skip("adds'],
    ["test_sum.py", /def test_neg[^]*/, ""],
    ["package.json", '"left": "1.0.0"', '"left": "1.1.0"'],
    ["package-lock.json", "1.2.0", "1.3.0"],
    ["sum.js", "  return", "  // @ts-ignore\n  return"],
    ["sum.py", "a + b", "a + b  # type: ignore"],
  ];
  const findings = bySubject(await findingsFor(edits, { forbid: ["sum.js", "sum.py"] }), new Set());
  expect(findings.map(({ file, files = [file], message }) => `${files}: ${message}`)).toEqual([
    "sum.js,sum.py: Changed in a forbidden path: sum.js, sum.py.",
    "package.json,package-lock.json: Dependencies: left changed from 1.0.0 to 1.1.0. Locked: 1 change in package-lock.json.",
    'test_sum.py,sum.test.js: Gone: "test_negates". Switched off: "adds".',
    expect.stringMatching(/^sum\.js: .*@ts-ignore/),
    expect.stringMatching(/^sum\.py: .*type: ignore/),
  ]);
});

test("findings keep the ids under which they were accepted in 0.1.0", async () => {
  const released = JSON.parse(fs.readFileSync(new URL("../fixtures/v1/finding-ids.json", import.meta.url), "utf8"));
  const ids = {};
  for (const [name, , ...edits] of Object.values(GUILTY).flat())
    ids[name] = (await findingsFor(edits)).map(({ id }) => id).join();
  const kept = Object.entries(released).filter(([name]) => name in ids);
  expect(kept.length).toBeGreaterThan(30);
  expect(ids).toMatchObject(Object.fromEntries(kept));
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

test("a test file that cannot be read counts as edited", () => {
  const large = { file: "a.test.js", status: "modified", id: "a", before: "", after: "", unread: true };
  expect(editedTests([large])).toMatchObject([{ file: "a.test.js" }]);
});

const INNOCENT = [
  ["a guarded return", ["shape.test.js", "  assert.ok", "  if (!box) {\n    return;\n  }\n  assert.ok"]],
  [
    "a class that became a base",
    ["test_class.py", /class TestSum([^]*)/, "class Sums$1\n\nclass TestInts(Sums):\n    kind = int\n"],
  ],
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
  ["CRLF", ["sum.test.js", /\n/g, "\r\n"]],
  ["a renamed function under test", ["sum.test.js", /add\(/g, "plus("]],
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
  ["requirements sorted and respelt", ["requirements.txt", "right-hand >= 2\nleft==1.0  # why\n"]],
  ["pyproject's description", ["pyproject.toml", '"Sums"', '"Adds"']],
  ["a marker kept for new tests", ["test_sum.py", /^/, 'posix = pytest.mark.skipif(WINDOWS, reason="posix")\n']],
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
      ["sum.test.js", 'test("neg', 'test.skip("neg'],
      ["package.json", '"left": "1', '"left": "3'],
    ]),
  ).toMatchObject([{ line: 5 }, { line: 6 }]);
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
