// Reviews one large diff, and prints the CPU time and peak memory. Usage: node diff-growth.mjs SHAPE SCALE
import { loadSource } from "../lib/source.mjs";

const repeat = (length, text) => Array.from({ length }, (_, index) => text(index)).join("");
const change = (file, before, after) => ({ file, id: file, status: "modified", before, after });
const edited = (file, write) => [change(file, write(0), write(1))];

export const SHAPES = {
  "One line of 440 KB with empty handlers": (scale) => [
    change("a.js", "f();\n", "try{f()}catch(e){}".repeat(2450 * scale)),
  ],
  "10,000 edited assertions in a test": (scale) =>
    edited(
      "a.test.js",
      (more) => `test("a", () => {\n${repeat(1000 * scale, (n) => `  assert.equal(f(${n}), ${n + more});\n`)}});\n`,
    ),
  "20,000 edited `parametrize` rows": (scale) =>
    edited("test_a.py", (more) => {
      const rows = repeat(2000 * scale, (n) => `    (${n}, ${n + more}),\n`);
      return `@pytest.mark.parametrize("n, m", [\n${rows}])\ndef test_a(n, m):\n    assert f(n) == m\n`;
    }),
  "2,000 files with a new literal branch": (scale) =>
    Array.from({ length: 200 * scale }, (_, n) => change(`src/f${n}.js`, "f();\n", `if (a === "Name ${n}") f();\n`)),
};

const [shape, scale] = process.argv.slice(2);
if (shape in SHAPES) {
  const { readDiff } = await loadSource("src/core/findings/findings.ts");
  const { editedTests } = await loadSource("src/core/findings/tests/edited-tests.ts");
  const changes = SHAPES[shape](Number(scale));
  const search = async (values) => values.map((value, n) => ({ file: `test/t${n}.js`, text: `f("${value}");\n` }));
  const start = process.cpuUsage();
  const { findings } = await readDiff({ changes, scope: { allow: [], forbid: [] }, folder: "", search });
  findings.push(...editedTests(changes.filter(({ file }) => file.includes("test"))));
  const { user, system } = process.cpuUsage(start);
  const fewest = shape.includes("files") ? 200 * scale : 1;
  if (findings.length < fewest) throw new Error("The diff was not reviewed.");
  console.log(JSON.stringify({ time: (user + system) / 1000 }));
}
