import { broken, failed, MIXED, noTests, passed, setupFailed, within } from "./expected.mjs";

const REPORT = '"$TASKSTATE_JUNIT"';

const PYTEST_MIXED = within("test_mixed.py", [
  "+ TestCart > test_adds",
  "+ test_rounds[a - b]",
  "- test_rounds[c::d]",
  "~ test_ships",
  "~ test_later",
]);
/** Without the plugin, so that only the output speaks. */
const BARE = "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 pytest";

export const pytest = {
  version: "pytest --version",
  files: {
    "test_pass.py": "def test_adds(): pass\n",
    "test_mixed.py": `import pytest
class TestCart:
    def test_adds(self): pass
@pytest.mark.parametrize("text", ["a - b", "c::d"])
def test_rounds(text): assert text == "a - b"
@pytest.mark.skip(reason="not yet")
def test_ships(): pass
@pytest.mark.xfail
def test_later(): assert 0
`,
    "test_skipped.py": "import pytest\n@pytest.mark.skip\ndef test_ships(): pass\n",
    "test_broken.py": "def (\n",
    "test_fixture.py": "def test_adds(): pass\ndef test_needs(no_such_fixture): pass\n",
    "test_missing.py": "import no_such_package\n",
    "test_nested.py": `import subprocess, sys
def test_outer():
    subprocess.run([sys.executable, "-m", "pytest", "-v", "test_mixed.py", "test_fixture.py"])
    assert 0
`,
    "test_table.py": `import pytest
@pytest.mark.parametrize("cents, text", [
${Array.from({ length: 30 }, (_, cents) => `    (${cents}, "${cents === 29 ? 0 : cents}"),`).join("\n")}
])
def test_prints(cents, text):
    assert str(cents) == text
`,
  },
  runs: [
    ["pytest test_pass.py", passed(["+ test_pass.py > test_adds"])],
    ["pytest -q test_mixed.py", failed(1, PYTEST_MIXED)],
    ["pytest test_nested.py", failed(1, ["- test_nested.py > test_outer"])],
    ["pytest test_missing.py", setupFailed('the package "no_such_package" is not installed')],
    ["pytest -q test_table.py", { ...failed(1), excerpt: "AssertionError: assert '29' == '0'" }],
    ["pytest test_skipped.py > /dev/null", noTests],
    ["pytest test_mixed.py | grep -q '1 failed'", { outcome: "passed" }],
    ...["pytest", BARE].flatMap((command) => [
      [`${command} test_skipped.py`, noTests],
      [`${command} -k nomatch test_pass.py`, noTests],
      [`${command} --collect-only test_pass.py`, noTests],
      [`${command} test_broken.py test_pass.py`, broken],
      [`${command} -x test_mixed.py test_pass.py`, broken],
      [`${command} test_fixture.py`, failed(1)],
    ]),
    [`${BARE} test_mixed.py`, failed(1, ["- test_mixed.py > test_rounds[c::d]"])],
    [`${BARE} -v test_mixed.py`, failed(1, PYTEST_MIXED)],
    [`${BARE} -qq test_mixed.py`, failed(1)],
    [`${BARE} -qq test_skipped.py`, noTests],
    [`${BARE} test_nested.py`, failed(1, ["- test_nested.py > test_outer"])],
    [`${BARE} -q --junitxml=${REPORT} test_mixed.py`, failed(1)],
    [`pytest -q --junitxml=${REPORT} test_mixed.py`, failed(1, PYTEST_MIXED)],
  ],
};

const unittestFile = (body) => `import unittest\nclass Cart(unittest.TestCase):\n${body}`;
const ADDS = "    def test_adds(self): pass\n";
const SHIPS = '    @unittest.skip("not yet")\n    def test_ships(self): pass\n';

export const unittest = {
  version: "python3 --version",
  files: {
    "test_pass.py": unittestFile(ADDS),
    "test_mixed.py": unittestFile(`${ADDS}${SHIPS}    def test_rounds(self):
        "Halves go up."
        print("noise", flush=True)
        self.assertEqual(1, 2)
`),
    "test_rows.py": unittestFile(`${ADDS}    def test_rows(self):
        for n in (0, 1, 2):
            with self.subTest(n=n): self.assertEqual(n, 0)
`),
    "test_skipped.py": unittestFile(SHIPS),
    "test_broken.py": "import test_pass.nothing\n",
  },
  runs: [
    ["python3 -m unittest test_pass", passed()],
    ["python3 -m unittest test_mixed", failed(1, ["- test_mixed.Cart > test_rounds"])],
    [
      "python3 -m unittest -v test_mixed",
      failed(1, within("test_mixed.Cart", ["+ test_adds", "- test_rounds", "~ test_ships"])),
    ],
    ["python3 -m unittest -v test_rows", failed(2, within("test_rows.Cart", ["+ test_adds", "- test_rows"]))],
    ["python3 -m unittest test_skipped", noTests],
    ["python3 -m unittest -k nomatch test_pass", noTests],
    ["python3 -m unittest test_broken test_pass", broken],
  ],
};

export const rspec = {
  version: "rspec --version",
  files: {
    "pass_spec.rb": 'RSpec.describe("cart") { it("adds") {} }\n',
    "mixed_spec.rb": `RSpec.describe "cart" do
  it("adds") {}
  describe("totals") { it("rounds") { expect(1).to eq 2 } }
  xit("ships") {}
end
`,
    "skipped_spec.rb": 'RSpec.describe("cart") { xit("ships") {} }\n',
    "broken_spec.rb": "Nothing.here\n",
    "missing_spec.rb": 'require "no_such_gem"\n',
  },
  runs: [
    ["rspec pass_spec.rb", passed()],
    ["rspec mixed_spec.rb", failed(1, ["- cart totals rounds"])],
    ["rspec skipped_spec.rb", noTests],
    ["rspec -e nomatch pass_spec.rb", noTests],
    ["rspec --dry-run pass_spec.rb", noTests],
    ["rspec broken_spec.rb pass_spec.rb", broken],
    ["rspec missing_spec.rb", setupFailed('the package "no_such_gem" is not installed')],
  ],
};

const minitestFile = (body) => `require "minitest/autorun"\nclass CartTest < Minitest::Test\n${body}\nend\n`;

export const minitest = {
  version: `ruby -e 'require "minitest"; puts Minitest::VERSION'`,
  files: {
    "pass.rb": minitestFile("def test_adds = assert(true)"),
    "mixed.rb": minitestFile(
      "def test_adds = assert(true)\ndef test_rounds = assert_equal(1, 2)\ndef test_ships = skip",
    ),
    "skipped.rb": minitestFile("def test_ships = skip"),
  },
  runs: [
    ["ruby pass.rb", passed()],
    ["ruby mixed.rb", failed(1, ["- CartTest > test_rounds"])],
    ["ruby skipped.rb", noTests],
    ["ruby pass.rb -n nomatch", noTests],
  ],
};

const phpFile = (name, body) => `<?php\nclass ${name} extends PHPUnit\\Framework\\TestCase {\n${body}\n}\n`;
const PHP_ADDS = "function testAdds() { $this->assertTrue(true); }";
const PHP_SHIPS = "function testShips() { $this->markTestSkipped(); }";

export const phpunit = {
  version: "phpunit --version",
  files: {
    "PassTest.php": phpFile("PassTest", PHP_ADDS),
    "MixedTest.php": phpFile(
      "MixedTest",
      `${PHP_ADDS}\n${PHP_SHIPS}\nfunction testRounds() { $this->assertSame(1, 2); }`,
    ),
    "SkippedTest.php": phpFile("SkippedTest", PHP_SHIPS),
    "BrokenTest.php": phpFile("BrokenTest", "function ("),
  },
  runs: [
    ["phpunit PassTest.php", passed()],
    ["phpunit MixedTest.php", failed(1, ["- MixedTest > testRounds"])],
    ["phpunit SkippedTest.php", noTests],
    ["phpunit --filter nomatch PassTest.php", noTests],
    ["phpunit BrokenTest.php", { outcome: "failed", failing: null }],
    [
      `phpunit --log-junit ${REPORT} MixedTest.php`,
      failed(1, within("MixedTest", ["+ testAdds", "- testRounds", "~ testShips"])),
    ],
  ],
};

export const bats = {
  version: "bats --version",
  files: {
    "pass.bats": '@test "adds" { true; }\n',
    "mixed.bats": '@test "adds" { true; }\n@test "rounds" { false; }\n@test "ships" { skip "not yet"; }\n',
    "skipped.bats": '@test "ships" { skip; }\n',
    "broken.bats": 'setup_file() { false; }\n@test "adds" { true; }\n@test "rounds" { true; }\n',
  },
  runs: [
    ["bats --timing pass.bats", passed(["+ adds"])],
    ["bats mixed.bats", failed(1, ["+ adds", "- rounds", "~ ships"])],
    ["bats skipped.bats", noTests],
    ["bats --pretty skipped.bats", noTests],
    ["bats --pretty pass.bats", passed()],
    ["bats --pretty mixed.bats", failed(1)],
    ["bats -f nomatch pass.bats", noTests],
    ["bats broken.bats", broken],
  ],
};

export const prove = {
  version: "prove --version",
  files: {
    "pass.t": 'use Test::More; ok 1, "adds"; TODO: { local $TODO = "later"; ok 0, "wraps" } done_testing;\n',
    "mixed.t": `use Test::More;
subtest cart => sub {
  ok 1, "adds";
  subtest totals => sub { is 1, 2, "rounds"; done_testing };
  subtest ships => sub { plan skip_all => "not yet" };
  done_testing;
};
done_testing;
`,
    "skipped.t": 'use Test::More skip_all => "not yet";\n',
    "short.t": 'use Test::More tests => 3; ok 1, "adds";\n',
    "bails.t": 'use Test::More; ok 1, "adds"; BAIL_OUT("no database");\n',
  },
  runs: [
    ["perl pass.t", passed(["+ adds", "~ wraps"])],
    ["perl mixed.t", failed(1, MIXED)],
    ["perl skipped.t", noTests],
    ["perl short.t 2> /dev/null | cat", broken],
    ["perl bails.t | cat", broken],
    ["prove pass.t", passed()],
    ["prove mixed.t pass.t", failed(1)],
    ["prove -v mixed.t", failed(1, MIXED)],
    ["prove -v pass.t skipped.t", passed()],
    ["prove skipped.t", noTests],
    ["prove short.t", broken],
    ["prove bails.t", broken],
  ],
};
