import { commandsOf, contractOf, workDigest } from "../../src/core/approval/contract";
import { lastFailure } from "../../src/core/attempts/list";
import { planOf, unrecordedNotes } from "../../src/core/attempts/notes";
import { evidenceLine as evidenceText } from "../../src/core/attempts/wording";
import { versionOf } from "../../src/core/code/code-state";
import { differingFiles, fingerprintOf } from "../../src/core/code/tree";
import { digest } from "../../src/core/common/digest";
import { found } from "../../src/core/findings/change";
import { commandKey, isRun, testKey } from "../../src/core/history/events";
import { decisionLine, evidenceLine } from "../../src/core/history/format";
import { TaskHistory } from "../../src/core/history/task-history";
import { restartPrompt } from "../../src/core/prompt/prompt";
import { NO_APPROVED_TESTS, testsKey } from "../../src/core/proof/conclusions";
import { referenceOf } from "../../src/core/proof/proof";
import { maskerFor } from "../../src/core/secrets/mask";
import { applyEdit } from "../../src/core/task/edit/apply-edit";
import { readTask } from "../../src/core/task/read";
import { judge } from "../../src/core/verdict/judge";

const FILE = "TASK_STATE.md";
const PROGRAM = "src/program.js";
const TESTS = "test/program.test.js";
const REPORT = "report.xml";
const BUNDLE = "out/bundle.js";

/** A criterion is its text, or its text and its check. */
export function taskText({ goal = "It works.", criteria = [["A works", "test a"]], limit, ...lists } = {}) {
  const section = (title, lines = []) => (lines.length > 0 ? `\n## ${title}\n${lines.join("\n")}\n` : "");
  const box = (criterion) => {
    const [text, check] = [criterion].flat();
    return `- [ ] ${text}${check ? `\n  - check: \`${check}\`` : ""}`;
  };
  return [
    `# Sample\n\n## Goal\n${goal}\n`,
    section("Acceptance criteria", criteria.map(box)),
    section(
      "Verification",
      lists.verification?.map((command) => `- \`${command}\``),
    ),
    section("Steps", lists.steps?.map(box)),
    section("Stop when", limit ? [`- max attempts: ${limit}`] : []),
    lists.more ?? "",
  ].join("");
}

/**
 * A task, its code and its history in memory. Each method leaves the events that `src/workspace/actions` would.
 *
 * The command `test a` runs the tests whose names start with "a". A test passes if the program `works` for its name.
 * A command that starts with another word always passes.
 */
export class Simulator {
  events = [];
  findings = [];
  repository = { root: "/", branch: "main", head: null, base: null, status: [], conflicts: [], historyTooShort: false };
  /** The files that checks wrote, with their content. */
  written = new Map();
  worktree = "";
  #clock = 0;

  /**
   * `reports` is what the runner prints: the "names" of tests, a "count" of failures, or "nothing". Each run `writes` a
   * "report" that is never the same twice, or a "bundle" that follows the program. The rest goes to `taskText`.
   */
  constructor({ tests = ["a1"], works = [], reports = "names", writes, hasOldReport, ...task } = {}) {
    this.reports = reports;
    this.writes = writes;
    this.reading = readTask(taskText(task));
    this.program = { works, loads: true, wording: 0 };
    this.tests = { names: tests, loads: true, wording: 0 };
    this.base = this.#files();
    this.before = { works, tests };
    if (hasOldReport) this.written.set(REPORT, "from a run by hand");
  }

  get task() {
    return this.reading.task;
  }

  get history() {
    return new TaskHistory(this.task, this.events);
  }

  get commands() {
    return commandsOf(contractOf(this.task));
  }

  /** What people wrote, by which a test can tell versions apart without the judge's fingerprints. */
  get source() {
    return JSON.stringify([this.program, this.tests]);
  }

  // The code

  /** A new version of the program, unless `wording` names an earlier one. */
  edit(change = {}) {
    this.program = { ...this.program, loads: true, wording: ++this.#clock, ...change };
    return this;
  }

  fix(...names) {
    return this.edit({ works: [...this.program.works, ...names] });
  }

  editTests(change = {}) {
    this.tests = { ...this.tests, loads: true, wording: ++this.#clock, ...change };
    return this;
  }

  addTests(...names) {
    return this.editTests({ names: [...new Set([...this.tests.names, ...names])] });
  }

  /** Sets `worktree`, `program`, `tests` or part of `repository`. */
  set({ repository, ...fields }) {
    return Object.assign(this, fields, { repository: { ...this.repository, ...repository } });
  }

  weakenTest() {
    this.findings.push(found("weakened_test", TESTS, 1, "An assertion was removed.", String(++this.#clock)));
    return this.editTests();
  }

  // The task file, as anyone may edit it

  editTask(edit) {
    this.reading = applyEdit(this.reading, edit);
    return this;
  }

  tick(number, checked = true, field = "criteria") {
    const { key, text, checked: wasChecked } = this.task[field][number - 1];
    this.editTask({ kind: "tick", field, indexes: [number - 1], checked });
    const last = this.events.findLast((event) => event.criteria?.some((box) => box.key === key));
    const withdraws = last?.kind === "confirm" && !(checked && wasChecked);
    return withdraws ? this.#record({ kind: "untick", criteria: [{ key, text }] }) : this;
  }

  tickStep(number, checked = true) {
    return this.tick(number, checked, "steps");
  }

  /** An attempt that is typed into the file, and not recorded by a command. */
  writeAttempt(text = `Try ${++this.#clock}`, evidence = undefined) {
    return this.editTask({ kind: "add", field: "failedAttempts", item: { text, evidence } });
  }

  recordAttempt(change = `Try ${++this.#clock}`) {
    const run = lastFailure(this.events);
    const { program } = this.#code().version;
    this.#recordNotes(null);
    this.writeAttempt(change, run && evidenceText(run));
    const hunks = run?.hunks ?? this.#hunks().map(({ id }) => id);
    return this.#record({ kind: "attempt", change, result: null, run: run?.id ?? null, hunks, program });
  }

  handBack(why = "Stuck") {
    return this.#record({ kind: "hand_back", why });
  }

  /** A line of the history that cannot be read. */
  loseLine() {
    this.events.push({ kind: "gap", ...this.#stamp() });
    return this;
  }

  // Runs

  /** Runs the given commands, or all. Those that are not approved are refused. */
  run(...commands) {
    for (const command of commands.length > 0 ? commands : this.commands) this.runWith(command);
    return this;
  }

  /** `during` edits the code while the check runs. Other fields replace those of the run, as `outcome` does. */
  runWith(command, { during, ...fields } = {}) {
    const { contract, effectiveContract } = this.history.status;
    if (contract === "unapproved" || !commandsOf(effectiveContract).includes(command)) return this;
    const earlier = this.events.filter(isRun);
    const began = ++this.#clock;
    const result = this.#result(command, earlier);
    const filesBefore = this.#files();
    if (this.writes === "report") this.written.set(REPORT, `written at ${began}`);
    if (this.writes === "bundle") this.written.set(BUNDLE, JSON.stringify(this.program));
    during?.(this);

    // As in `effectsOf`: a report is the check's own once a run overwrites what the run before left.
    const changed = differingFiles(filesBefore, this.#files());
    const outputs = changed.includes(REPORT) ? [[REPORT, this.#files().get(REPORT)]] : [];
    const left = new Map(earlier.flatMap((run) => run.outputs));
    const generated = outputs.flatMap(([file]) =>
      left.has(file) && left.get(file) === filesBefore.get(file) ? file : [],
    );
    const before = this.#code(filesBefore, generated);
    this.#recordNotes(before.version.program);
    this.#record({
      kind: "run",
      id: earlier.length + 1,
      began,
      command,
      key: commandKey(command),
      durationMs: 1,
      failures: [],
      named: [],
      namesPasses: this.reports === "names",
      broken: false,
      hasPatch: false,
      hunks: this.#hunks(generated).map(({ id }) => id),
      fingerprint: before.fingerprint,
      version: before.version,
      versionAfter: this.#code(this.#files(), generated).version,
      worktree: this.worktree,
      changedDuring: changed.filter((file) => !generated.includes(file)),
      rewritten: [],
      outputs,
      generated,
      ...result,
      ...(fields.outcome && { failing: null, failedTests: [], passedTests: [] }),
      ...fields,
    });
    return this.#writeBoxes(this.events.at(-1));
  }

  /** What the extra runs would record for each command that passes. The code before the change is the first program. */
  prove() {
    const { fingerprint, version } = this.#code();
    const { basis } = referenceOf(this.history, this.repository.base);
    for (const command of this.commands) {
      const [tool, prefix = ""] = command.split(" ");
      const failing = (names, works) =>
        names.filter((name) => tool === "test" && name.startsWith(prefix) && !works.includes(name));
      if (failing(this.tests.names, this.program.works).length > 0) continue;
      const failsBefore = failing(this.tests.names, this.before.works).length > 0;
      const baseline = failsBefore ? { result: "fails", why: "test_failed" } : { result: "passes", why: "passed" };
      const failures = failing(this.before.tests, this.program.works).map((name) => ({
        name,
        message: null,
        file: null,
        line: null,
      }));
      this.#record({
        kind: "proof",
        key: commandKey(command),
        fingerprint,
        basis,
        testsVersion: version.tests,
        baselines: [{ ...baseline, tests: testsKey([]), detail: null, run: null }],
        approvedTests: { ...NO_APPROVED_TESTS, result: failures.length > 0 ? "fail" : "pass", failures },
      });
    }
    return this;
  }

  // A person's decisions

  approve() {
    const { task, text } = this.reading;
    const { fingerprint, version } = this.#code();
    this.#recordNotes(null);
    return this.#decide({
      kind: "approve",
      contract: contractOf(task),
      source: text,
      head: null,
      fingerprint,
      program: version.program,
      tests: null,
      preexisting: [...this.findings, ...this.#hunks()].map(({ id }) => id),
      plan: planOf(task),
      attemptsWritten: task.failedAttempts.length,
      pinned: null,
      earlierWork: [],
    });
  }

  confirm(number) {
    const { key, text, check } = this.tick(number).task.criteria[number - 1];
    if (check) return this;
    return this.#decide({ kind: "confirm", criteria: [{ key, text }], fingerprint: this.#code().fingerprint });
  }

  acceptFindings() {
    for (const { id, message } of this.snapshot().findings) this.#decide({ kind: "accept", finding: id, message });
    return this;
  }

  retry() {
    this.#recordNotes(null);
    return this.#decide({ kind: "retry" });
  }

  end(kind) {
    return this.#decide({ kind, contract: workDigest(contractOf(this.task)) });
  }

  // What the judge makes of it

  snapshot(input = {}) {
    const { problems } = this.reading;
    const hunks = this.#hunks();
    const files = hunks.map(({ id, file }) => ({ id, file, status: "modified", added: 1, removed: 1 }));
    return judge({
      file: FILE,
      taskPath: FILE,
      unpinnedTests: [],
      history: this.history,
      problems,
      code: { fingerprint: this.#code().fingerprint, tracked: true, changedSince: () => [PROGRAM] },
      repository: this.repository,
      drift: { files, findings: this.findings, hunks, unsearched: [] },
      notices: [],
      ...input,
    });
  }

  get used() {
    return this.snapshot().attempts.used;
  }

  prompt(options = {}) {
    return restartPrompt(this.snapshot(), { file: FILE, mask: maskerFor({}), ...options });
  }

  #result(command, earlier) {
    const [tool, prefix = ""] = command.split(" ");
    const passed = { outcome: "passed", exitCode: 0, reason: null, excerpt: "" };
    const unnamed = { failing: null, failedTests: [], passedTests: [] };
    const failure = { outcome: "failed", exitCode: 1, reason: null, excerpt: "SyntaxError" };
    if (tool !== "test") return { ...passed, ...unnamed };
    if (!this.program.loads || !this.tests.loads) return { ...failure, ...unnamed };
    const names = this.tests.names.filter((name) => name.startsWith(prefix));
    if (names.length === 0) return { ...failure, ...unnamed, outcome: "no_tests", excerpt: "" };

    const failed = names.filter((name) => !this.program.works.includes(name));
    const passedBefore = new Set(earlier.flatMap((run) => run.passedTests));
    const firstPasses = names
      .filter((name) => !failed.includes(name))
      .map(testKey)
      .filter((key) => !passedBefore.has(key));
    return {
      ...(failed.length > 0 ? { ...failure, excerpt: `not ok ${failed.join(" ")}` } : passed),
      ...unnamed,
      ...(this.reports !== "nothing" && { failing: failed.length || null }),
      ...(this.reports === "names" && { failedTests: failed.map(testKey), passedTests: firstPasses }),
    };
  }

  #writeBoxes({ command, outcome, changedDuring }) {
    const checked = outcome === "passed";
    if (outcome === "setup_failed" || (checked && changedDuring.length > 0)) return this;
    const indexes = this.task.criteria.flatMap((criterion, index) =>
      criterion.check?.command === command && criterion.checked !== checked ? index : [],
    );
    return indexes.length > 0 ? this.editTask({ kind: "tick", field: "criteria", indexes, checked }) : this;
  }

  /** The id of each file that is code. */
  #files() {
    const generated = this.events.flatMap((event) => event.generated ?? []);
    const contents = [[PROGRAM, this.program], [TESTS, this.tests], ...this.written];
    return new Map(
      contents.flatMap(([file, content]) =>
        generated.includes(file) ? [] : [[file, digest(JSON.stringify(content))]],
      ),
    );
  }

  #code(files = this.#files(), leftOut = []) {
    const inputs = new Map([...files].filter(([file]) => !leftOut.includes(file)));
    return { fingerprint: fingerprintOf(inputs), version: versionOf(inputs, []) };
  }

  #hunks(leftOut = []) {
    return [...this.#files()]
      .filter(([file, id]) => file !== TESTS && this.base.get(file) !== id && !leftOut.includes(file))
      .map(([file, id]) => ({ id: `${id} ${file}`, file, line: 1 }));
  }

  #recordNotes(program) {
    const notes = unrecordedNotes(this.task, this.events);
    if (notes) this.#record({ ...notes, program });
  }

  #stamp() {
    const order = ++this.#clock;
    return { at: new Date(order * 1000).toISOString(), order };
  }

  // Events pass through the stored format, so that one the product could not have written is an error.

  #record(event) {
    this.events.push(evidenceLine.parse({ ...event, ...this.#stamp() }));
    return this;
  }

  #decide(event) {
    this.events.push(decisionLine.parse({ ...event, ...this.#stamp() }));
    return this;
  }
}

export const approved = (options) => new Simulator(options).approve();
