import { expect, test } from "vitest";
import { CLI, repository, TASK, task } from "../support/project.mjs";
import { IS_ON, BARE_LAMP } from "../support/shell-lamp.mjs";
import { addTotalTest, RUN, fixTotal, shop } from "../support/shell-shop.mjs";

const RETIRED = [
  /\b(?:contracts?|verdicts?|verified|verif(?:y|ies)|verification|stale|fresh|claim(?:s|ed)?|ceiling)\b/,
  /\b(?:base|baseline|control|pin(?:s|ned|ning)?|guards?|fingerprint|evidence|drift|snapshot)\b/,
  /\b(?:setup fail\w+|used up|extra runs?|scratch|hand(?:s|ed)?[ -](?:\w+ ){0,2}back)\b/,
  // A code from the JSON, such as weakened_test.
  /\b[a-z]+_[a-z_]+\b/,
];
const ANY_RETIRED = new RegExp(RETIRED.map(({ source }) => source).join("|"), "gi");

/** Flags, command names and the task file's name and keys are the interface, and stay as they are. */
const INTERFACE = /--[a-z-]+|taskstate [a-z-]+|^ {2}(?:verify|base) \[options\]|guard: yes|TASK_STATE|TASKSTATE_\w+/gm;

const retiredLines = (text) => text.split("\n").filter((line) => line.replace(INTERFACE, "").match(ANY_RETIRED));

function printed(project, ...args) {
  const { out, err } = project.cli(...args);
  // The prompt names the CLI by its path, whose words are not ours.
  return (out + err).replaceAll(CLI, "cli.js").replaceAll(process.execPath, "node");
}

/** Gives the text of `status`. `more` names further commands. The log only grows, so its last state has every word. */
function expectPlainWords(project, reasonCodes, ...more) {
  expect(project.status().reasonCodes).toEqual(reasonCodes);
  const texts = ["status", "resume", "report", ...more].map((command) => printed(project, command));
  expect(texts).not.toContain("");
  expect(texts.flatMap(retiredLines)).toEqual([]);
  return texts[0];
}

function run(project, ...args) {
  expect(retiredLines(printed(project, ...args))).toEqual([]);
  return project;
}

test("a task is told in plain words from its start to its finish", () => {
  const more =
    "\n## Verification\n- `ls lamp.txt`\n\n## Scope\n- allow: `lamp.txt`\n\n## Stop when\n- max attempts: 1\n";
  const project = repository({ ...BARE_LAMP, "lamp.txt": "off", [TASK]: task([["It is on", IS_ON]], more) });
  expect(expectPlainWords(run(project, "run"), ["not_run", "not_run"], "approve")).toContain(
    "Needs you: approve the task (0 of 1 met, 0 of 1 attempts used)",
  );
  run(project, "approve", "--yes");
  expectPlainWords(run(project, "run"), ["failed"]);
  expectPlainWords(run(project.write({ "lamp.txt": "dim" }), "run"), ["attempts_used"]);
  run(project, "retry", "--yes");
  expectPlainWords(run(project, "note", "--hand-back", "No bulb"), ["handed_back"]);
  run(project, "retry", "--yes");
  run(project, "base", "HEAD", "--yes");

  run(project.write({ "lamp.txt": "on" }), "run");
  expect(expectPlainWords(project.write({ "shade.txt": "" }), ["stale", "stale"])).toContain(
    "Criterion 1: passed, but `shade.txt` has changed since. Run it again.",
  );
  expect(expectPlainWords(run(project, "run"), ["findings"])).toContain("Out of scope, shade.txt:1:");
  run(project, "accept", project.status().findings[0].id, "--yes");

  project.replace(TASK, "attempts: 1", "attempts: 9").replace(TASK, "ls lamp.txt", "ls shade.txt");
  expectPlainWords(project, ["contract_changed"], "approve");
  run(project, "restore");
  expectPlainWords(run(project, "send-back", "Too bright", "--yes"), ["sent_back"]);
  run(project, "send-back", "--withdraw", "--yes");
  expect(expectPlainWords(run(project, "finish", "--yes"), [], "log", "approve")).toContain("Finished (1 of 1 met");
});

test("a check that could not run names what is missing", () => {
  const project = repository({ [TASK]: task([["It is on", "no-such-tool"]]) }).approve();
  expect(expectPlainWords(run(project, "run"), ["setup_failed"], "log")).toContain(
    "Needs you: no-such-tool was not found (0 of 1 met)",
  );
});

test("proof is told in plain words", () => {
  const project = shop([
    ["Totals add up", RUN],
    ["Labels stay", "grep label src/shop.sh", "guard: yes"],
  ]).approve();
  expectPlainWords(run(fixTotal(project), "run"), ["needs_test", "findings"]);
  expect(expectPlainWords(run(addTotalTest(project), "run"), [], "approve")).toContain("Proven by");
  run(project, "approve", "--pin-tests", "--yes");
  run(project, "log");
  run(project, "verify", "--base", "HEAD");
});

test("the help of every command is in plain words", () => {
  const project = repository(BARE_LAMP);
  const help = project.ok("--help");
  const commands = help.split("Exit codes")[0].match(/(?<=^ {2})(?!help)[a-z][a-z-]+/gm);
  expect(commands).toEqual(expect.arrayContaining(["init", "send-back", "hook"]));
  expect([help, ...commands.map((command) => project.ok(command, "--help"))].flatMap(retiredLines)).toEqual([]);
});
