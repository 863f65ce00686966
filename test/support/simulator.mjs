import { commandsOf, definitionOf, workDigest } from "../../src/core/approval/definition";
import { newApproval } from "../../src/core/approval/own-edit";
import { failureBehind, newAttempt } from "../../src/core/attempts/attempt-event";
import { unrecordedNotes } from "../../src/core/attempts/notes";
import { judgeExit } from "../../src/core/check/results/command-result";
import { effectsOf } from "../../src/core/check/run-effects";
import { runEvent, ticksAfter } from "../../src/core/check/run-event";
import { versionOf, withoutFiles } from "../../src/core/code/code-state";
import { fingerprintOf } from "../../src/core/code/tree";
import { digest } from "../../src/core/common/digest";
import { found } from "../../src/core/findings/change";
import { commandKey } from "../../src/core/history/events";
import { decisionLine, evidenceLine } from "../../src/core/history/format";
import { TaskHistory } from "../../src/core/history/task-history";
import { restartPrompt } from "../../src/core/prompt/prompt";
import { approvedTestsOf, baselineOf } from "../../src/core/proof/conclusions";
import { referenceOf } from "../../src/core/proof/proof";
import { namedBox, untickAfter } from "../../src/core/review/confirmations";
import { maskerFor } from "../../src/core/secrets/mask";
import { applyEdit } from "../../src/core/task/edit/apply-edit";
import { readTask } from "../../src/core/task/read";
import { judge } from "../../src/core/verdict/judge";

const FILE = "TASK_STATE.md";
const PROGRAM = "src/program.js";
const TESTS = "test/program.test.js";
const REPORT = "report.xml";
const BUNDLE = "out/bundle.js";
const PROJECT = { isFile: (file) => file === TESTS || file === PROGRAM, owns: () => true };
const versionIn = ({ inputs }) => versionOf(inputs, []);
const unmasked = (text) => text;

/** How a command may end, whatever the code does. */
export const EXITS = {
  failed: { code: 1, output: "" },
  timedOut: { code: null, timedOut: true, output: "" },
  notInstalled: { code: 127, output: "" },
};

/** What a runner prints, by how much it `reports`. */
const PRINTERS = {
  names: (names, failed) => [
    "TAP version 13",
    ...names.map((name, index) => `${failed.includes(name) ? "not ok" : "ok"} ${index + 1} - ${name}`),
    `1..${names.length}`,
  ],
  count: (names, failed) => [
    `Tests:       ${failed.length} failed, ${names.length - failed.length} passed, ${names.length} total`,
  ],
  nothing: (names, failed) => (failed.length > 0 ? [`wrong: ${failed.join(" ")}`] : []),
};

/** A criterion is its text, or its text and its check. */
export function taskText({
  goal = "It works.",
  criteria = [["A works", "test a"]],
  limit,
  proof = false,
  kind,
  ...lists
} = {}) {
  const section = (title, lines = []) => (lines.length > 0 ? `\n## ${title}\n${lines.join("\n")}\n` : "");
  const box = (criterion) => {
    const [text, check] = [criterion].flat();
    return `- [ ] ${text}${check ? `\n  - check: \`${check}\`` : ""}`;
  };
  return [
    `# Sample\n${proof ? "" : "Proof: off"}${kind ? `\n\nKind: ${kind}` : ""}\n## Goal\n${goal}\n`,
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
 * A task, its code and its history in memory. Only the disk and the processes are made up: what the product makes of them is its own.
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
  #history;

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
    this.before = { program: this.program, tests: this.tests };
    if (hasOldReport) this.written.set(REPORT, "from a run by hand");
  }

  get task() {
    return this.reading.task;
  }

  get history() {
    const last = this.#history;
    if (last?.task !== this.task || last.events !== this.events)
      this.#history = new TaskHistory(this.task, this.events);
    return this.#history;
  }

  get commands() {
    return commandsOf(definitionOf(this.task));
  }

  /** What people wrote, by which a test can tell versions apart without the judge's fingerprints. */
  get source() {
    return JSON.stringify([this.program, this.tests]);
  }

  // The code

  /** A new version of the program, unless `wording` names an earlier one. */
  edit(change = {}) {
    this.program = { ...this.program, parts: undefined, loads: true, wording: ++this.#clock, ...change };
    return this;
  }

  /** The same, but it adds to what is there and takes nothing out. */
  grow(change = {}) {
    const parts = this.#hunks().flatMap(({ file, lines }) => (file === PROGRAM ? lines[0].slice(1) : []));
    this.edit(change).program.parts = [...parts, `part-${this.#clock}`];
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
    const wasChecked = this.task[field][number - 1].checked;
    this.editTask({ kind: "tick", field, indexes: [number - 1], checked });
    const untick = field === "criteria" && untickAfter(this.history, number - 1, checked && wasChecked);
    return untick ? this.#record(untick) : this;
  }

  tickStep(number, checked = true) {
    return this.tick(number, checked, "steps");
  }

  /** An attempt that is typed into the file, and not recorded by a command. */
  writeAttempt(text = `Try ${++this.#clock}`, evidence = undefined) {
    return this.editTask({ kind: "add", field: "failedAttempts", item: { text, evidence } });
  }

  recordAttempt(change = `Try ${++this.#clock}`) {
    const { program } = versionIn(this.#code());
    const run = failureBehind(this.history, program);
    const { edit, event } = newAttempt(this.task, { change }, { run, program, hunks: this.#hunks() });
    this.#recordNotes(null);
    return this.editTask(edit).#record(event);
  }

  handBack(why = "Stuck") {
    return this.#record({ kind: "hand_back", why });
  }

  /** A person stops a loop. */
  stopAgent() {
    return this.#record({ kind: "loop_end", stopped: "cancelled", cause: null });
  }

  /** A line of the history that cannot be read. */
  loseLine() {
    this.events = [...this.events, { kind: "gap", ...this.#stamp() }];
    return this;
  }

  // Runs

  /** Runs the given commands, or all. Those that are not approved are refused. */
  run(...commands) {
    for (const command of commands.length > 0 ? commands : this.commands) this.runWith(command);
    return this;
  }

  /** `during` edits the code while the check runs, `exit` is how it ends, and `began` is when it started. */
  runWith(command, { during, exit = this.#exit(command), began = ++this.#clock } = {}) {
    const { approvedCommands, runs, definition } = this.history;
    if (!approvedCommands.includes(command)) return this;
    const atStart = this.#code();
    if (this.writes === "report") this.written.set(REPORT, `written at ${began}`);
    if (this.writes === "bundle") this.written.set(BUNDLE, JSON.stringify(this.program));
    during?.(this);
    const seen = { before: atStart, after: this.#code(), wasWritten: () => false, gitMoved: false };

    const effects = effectsOf(seen, runs, commandKey(command));
    const [before, after] = [seen.before, seen.after].map((code) => withoutFiles(code, effects.generated));
    const judged = judgeExit(command, exit, definition, PROJECT, unmasked);
    const event = runEvent(
      { judged, effects, before, after, versionOf: versionIn, hunks: this.#hunks(after) },
      { id: runs.length + 1, began, durationMs: 1, hasPatch: false, worktree: this.worktree, failedBefore: [] },
      runs,
    );
    this.#recordNotes(event.version.program);
    this.#record(event);
    for (const edit of ticksAfter(this.events.at(-1), command, this.history)) this.editTask(edit);
    return this;
  }

  /** Makes the extra runs for each command that passes. The code before the change is the first program. */
  prove() {
    const code = this.#code();
    for (const command of this.commands) {
      const resultOf = (program, tests) => {
        const { result } = judgeExit(
          command,
          this.#exit(command, program, tests),
          this.history.definition,
          PROJECT,
          unmasked,
        );
        return { ...result, id: null };
      };
      if (resultOf(this.program, this.tests).outcome !== "passed") continue;
      this.#record({
        kind: "proof",
        key: commandKey(command),
        fingerprint: code.fingerprint,
        basis: this.#basis(),
        testsVersion: versionIn(code).tests,
        baselines: [baselineOf(resultOf(this.before.program, this.tests), [], { inseparable: [] })],
        approvedTests: { ...approvedTestsOf(resultOf(this.program, this.before.tests), [], ""), edited: [] },
        runsTests: true,
        writtenNames: [],
        droppedTests: [],
        ignoredCode: [],
      });
    }
    return this;
  }

  // A person's decisions

  approve() {
    const code = this.#code();
    const atStart = this.history.approval ? undefined : { findings: this.findings, hunks: this.#hunks() };
    this.#recordNotes(null);
    return this.#decide(newApproval(this.reading, code, versionIn(code), atStart));
  }

  confirm(number) {
    const criterion = this.tick(number).task.criteria[number - 1];
    if (criterion.check) return this;
    return this.#decide({ kind: "confirm", criteria: [namedBox(criterion)], fingerprint: this.#code().fingerprint });
  }

  acceptFindings() {
    for (const { id, parts, message } of this.snapshot().findings)
      this.#decide({ kind: "accept", finding: id, parts, message });
    return this;
  }

  retry() {
    this.#recordNotes(null);
    return this.#decide({ kind: "retry" });
  }

  end(kind) {
    return this.#decide({ kind, contract: workDigest(definitionOf(this.task)) });
  }

  // What the judge makes of it

  snapshot(input = {}) {
    const { problems } = this.reading;
    const hunks = this.#hunks();
    const files = hunks.map(({ id, file }) => ({ id, file, status: "modified", added: 1, removed: 1 }));
    return judge({
      file: FILE,
      taskPath: FILE,
      unapprovedTests: [],
      proofBasis: this.#basis(),
      // A test may have changed the task in place.
      history: new TaskHistory(this.task, this.events),
      problems,
      code: { fingerprint: this.#code().fingerprint, tracked: true, changedSince: () => [PROGRAM] },
      repository: this.repository,
      diffReading: { files, findings: this.findings, hunks, unsearched: [] },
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

  #basis() {
    return referenceOf(this.history.definition, { repository: this.repository, othersWork: [], approvedFiles: [] })
      .basis;
  }

  #exit(command, program = this.program, tests = this.tests) {
    const [tool, prefix = ""] = command.split(" ");
    // A type checker gives the program's `errors`.
    const errors = (tool === "types" && program.errors) || [];
    if (errors.length > 0)
      return { code: 2, output: errors.map((error) => `${PROGRAM}(${program.wording},1): error: ${error}\n`).join("") };
    if (tool !== "test") return { code: 0, output: "" };
    if (!program.loads || !tests.loads) return { code: 1, output: "SyntaxError: Unexpected token\n" };
    const names = tests.names.filter((name) => name.startsWith(prefix));
    if (names.length === 0) return { code: 1, output: "No tests found, exiting with code 1\n" };
    const failed = names.filter((name) => !program.works.includes(name));
    return { code: Math.sign(failed.length), output: `${PRINTERS[this.reports](names, failed).join("\n")}\n` };
  }

  /** The id of each file that is code. */
  #files() {
    const generated = this.history.generatedFiles;
    const contents = [[PROGRAM, this.program], [TESTS, this.tests], ...this.written];
    return new Map(
      contents.flatMap(([file, content]) => (generated.has(file) ? [] : [[file, digest(JSON.stringify(content))]])),
    );
  }

  #code() {
    const inputs = this.#files();
    const tree = { files: inputs, head: null, status: [...this.written.keys()].map((file) => `?? ${file}`) };
    return { fingerprint: fingerprintOf(inputs), tracked: true, inputs, contents: inputs, git: { root: "/", tree } };
  }

  #hunks({ inputs } = this.#code()) {
    return [...inputs]
      .filter(([file, id]) => file !== TESTS && this.base.get(file) !== id)
      .flatMap(([file, id]) => {
        const parts = file === PROGRAM && this.program.parts ? this.program.parts : [id];
        return parts.map((part) => ({ id: `${part} ${file}`, file, line: 1, lines: [`+${part}`] }));
      });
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
    this.events = [...this.events, evidenceLine.parse({ ...event, ...this.#stamp() })];
    return this;
  }

  #decide(event) {
    this.events = [...this.events, decisionLine.parse({ ...event, ...this.#stamp() })];
    return this;
  }
}

export const approved = (options) => new Simulator(options).approve();
