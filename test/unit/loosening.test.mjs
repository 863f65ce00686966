import { expect, test } from "vitest";
import { differencesBetween, definitionOf } from "../../src/core/approval/definition";
import { loosens } from "../../src/core/ci/loosening";
import { readTask } from "../../src/core/task/read";

const contract = (text) => definitionOf(readTask(`# A task\n\n${text}\n`).task);
const box = (...lines) => ["## Acceptance criteria\n- [ ] It works", ...lines].join("\n  - ");
const scope = (key, ...globs) => `## Scope\n${globs.map((glob) => `- ${key}: \`${glob}\``).join("\n")}`;
const CHECK = "check: `npm test`";

function isLooser(before, after) {
  const from = contract(before);
  const to = contract(after);
  const differences = differencesBetween(from, to);
  expect(differences).not.toEqual([]);
  return differences.some((difference) => loosens(difference, from, to));
}

test.each([
  ["## Goal\nIt is fast.", ""],
  ["## Constraints\n- No new packages", ""],
  ["## Stop when\n- max attempts: 2", "## Stop when\n- max attempts: 3"],
  ["## Stop when\n- max attempts: 2", ""],
  ["## Verification\n- `npm test`", ""],
  ["", "- Proof: off"],
  ["- Kind: fix", "- Kind: chore"],
  [box(), ""],
  [box(CHECK), box()],
  [box(CHECK), box(CHECK, "guard: yes")],
  [box(CHECK, "tests: `a`, `b`"), box(CHECK, "tests: `a`")],
  [scope("allow", "src"), ""],
  [scope("allow", "src"), scope("allow", "src", "lib")],
  [scope("allow", "src", "!src/a"), scope("allow", "src")],
  [scope("forbid", "src"), ""],
  [scope("forbid", "src"), scope("forbid", "src", "!src/a")],
  ["", scope("inputs", "src")],
  [scope("inputs", "src", "lib"), scope("inputs", "src")],
])("%j to %j loosens a task, and the way back does not", (strict, loose) => {
  expect([isLooser(strict, loose), isLooser(loose, strict)]).toEqual([true, false]);
});

test.each([
  ["## Goal\nIt is fast.", "## Goal\nIt runs."],
  [box(CHECK), box("check: `npm test -- a`")],
  [box(CHECK, "tests: `a`"), box(CHECK, "tests: `b`")],
  ["", scope("test files", "qa")],
  ["", scope("junit", "out.xml")],
])("between %j and %j, neither way is known to be safe", (one, other) => {
  expect([isLooser(one, other), isLooser(other, one)]).toEqual([true, true]);
});

test("a check of the whole task may become a criterion's", () => {
  expect(isLooser(`${box()}\n\n## Verification\n- \`npm test\``, box(CHECK))).toBe(false);
});

test("taking a criterion's tests away loosens a task, and naming them is no difference", () => {
  const [named, whole] = [box(CHECK, "tests: `a`"), box(CHECK)];
  expect([isLooser(named, whole), differencesBetween(contract(whole), contract(named))]).toEqual([true, []]);
});
