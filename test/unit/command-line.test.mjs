import { expect, test } from "vitest";
import { outcomeOf } from "../../src/core/check/results/outcome";
import { RUNNERS, runnerStartedBy } from "../../src/core/check/runners/table";
import { endsInHead, mayExpectFailure, soleCommandOf } from "../../src/core/check/shell/command-line";
import { parseShell } from "../../src/core/check/shell/parse";
import { cannotFail, planCheck } from "../../src/core/check/shell/plan";
import { withoutWrappers } from "../../src/core/check/shell/programs";

test.each([
  ["x | tail", "fails"],
  ["set +o pipefail; x | tail", "fails"],
  ["x; echo finished", "fails"],
  ["x || exit 1", "fails"],
  ["x | grep -q ok", "handled"],
  ["x || y", "handled"],
  ["x > out || true; grep -q ok out", "handled"],
  ["x & wait $!", "handled"],
  ["x || true", "ignored"],
  ["(x | tail) || echo failed", "ignored"],
  ["x &", "ignored"],
])("in `%s`, what a failure of x does: %s", (text, effect) => {
  const { effects } = planCheck(text, parseShell(text));
  expect([...effects].find(([{ name }]) => name === "x")[1]).toBe(effect);
});

test.each([
  ["CI=1 timeout 5s npx --yes vitest run", "Vitest"],
  ["env -u DEBUG uv run python3 -m pytest -k 'a | b'", "pytest"],
  ["node --import tsx --test", "node:test"],
  ["vendor/bin/phpunit", "PHPUnit"],
  ["go vet", undefined],
  ["command -v jest", undefined],
  ["jest && mocha", undefined],
  ["jest $(cat list)", undefined],
  ["jest > log", undefined],
])("the one runner of `%s` is %s", (text, name) =>
  expect(runnerStartedBy(withoutWrappers(soleCommandOf(text) ?? []))?.name).toBe(name),
);

test("no two runners have one command", () => {
  const commands = RUNNERS.flatMap((runner) => runner.commands ?? []);
  expect(commands).toEqual([...new Set(commands)]);
});

test("what only looks like an operator is none", () => {
  expect(["x | head -1", "echo 'x | head'", "x | head | wc"].map(endsInHead)).toEqual([true, false, false]);
  expect(["! x", "sh -c 'x | grep a'", "[ ! -f a ] && x"].map(mayExpectFailure)).toEqual([true, true, false]);
});

test.each([
  ["absent; x", "setup_failed"],
  ["sh -c 'x; absent; x'", "setup_failed"],
  ["(absent || x)", "passed"],
])("where the shell says that a program of `%s` is missing, it has %s", (text, outcome) => {
  const exit = { code: 0, timedOut: false, output: "sh: 1: absent: not found\n" };
  expect(outcomeOf(text, exit, { isFile: () => false, owns: () => false }).outcome).toBe(outcome);
});

test.each([
  ["brackets", `${"( ".repeat(5000)}x${" )".repeat(5000)}`],
  ["substitutions", `${"$(".repeat(2000)}x${")".repeat(2000)}`],
  ["unclosed quotes", '"$('.repeat(50_000)],
  ["sums", `((${"$n+".repeat(20_000)}1))`],
  ["pipes", `${"x | ".repeat(2000)}x`],
  ["lines", "true\n".repeat(6000)],
  ["errors", ") ".repeat(50_000)],
])("a text with endless %s is not read, and nothing is assumed of it", (_, text) => {
  expect([parseShell(text), cannotFail(text)]).toEqual([undefined, false]);
});
