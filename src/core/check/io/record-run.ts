import fs from "node:fs";
import path from "node:path";
import { definitionOf, type Definition } from "../../approval/definition";
import { definitionText } from "../../approval/wording";
import { withoutFiles, type CodeState } from "../../code/code-state";
import { diskPath } from "../../code/file-names";
import type { Codebase, Diff } from "../../code/io/codebase";
import { envFilesOf } from "../../code/io/ignored-files";
import { messageOf } from "../../common/errors";
import type { FileChange } from "../../findings/change";
import { unifiedDiff } from "../../findings/hunks";
import { commandKey, type Run, type Version } from "../../history/events";
import type { TestFailure } from "../results/test-failure";
import type { Histories } from "../../history/io/histories";
import { gitFolderOf } from "../../history/io/worktrees";
import { projectAt } from "../../project/io/project";
import { needsWholeRun, withoutFailures } from "../../proof/old-failures";
import { isEnvFile } from "../../secrets/known-secrets";
import type { Mask } from "../../secrets/mask";
import type { Task } from "../../task/model";
import { judgeExit, type JudgedExit } from "../results/command-result";
import type { Exit } from "../results/outcome";
import { effectsOf, type CodeAroundRun } from "../run-effects";
import { runEvent } from "../run-event";

export interface FinishedCheck {
  command: string;
  exit: Exit;
  /** The history's next order when the check started. */
  began: number;
  startedMs: number;
  endedMs: number;
  before: CodeState;
  after: CodeState;
}

/** Gives a run's failures if each failed before the task too, and else none. */
export type FailedBefore = (
  command: string,
  result: JudgedExit["result"],
  code: { state: CodeState; diff: Diff },
) => Promise<TestFailure[]>;

export interface Recorded {
  command: string;
  run: Run;
  /** The code as the check left it. */
  after: CodeState;
  isWorthRerun: boolean;
  /** The result is recorded, but something else could not be written. */
  warning?: string;
}

/** The project's files, with those that the task deleted, and those that the definition names before they are written. */
export function knownFiles(task: Task, state: CodeState, diff: Diff | undefined): string[] {
  const planned = definitionText(definitionOf(task)).match(/[\w./-]+(?:\.(?:py|rb|[jt]s)\b|\/)/g) ?? [];
  const changed = diff?.changes.map(({ file }) => file) ?? [];
  return [...(state.git?.tree.files ?? state.inputs).keys(), ...changed, ...planned];
}

/** Any value of a `.env` file may be a secret, however short or plain. */
function patchOf(changes: FileChange[]): string {
  const leftOut = changes.filter(({ file }) => isEnvFile(file));
  const notes = leftOut.map(({ file, status }) => `# ${file} was ${status}; it may hold secrets, and is not shown\n`);
  return unifiedDiff(changes.filter((change) => !leftOut.includes(change))) + notes.join("");
}

function codeAround({ before, after, startedMs, endedMs }: FinishedCheck, folder: string): CodeAroundRun {
  const root = after.git?.root ?? folder;
  const isFromRun = (file: string | Buffer): boolean => {
    try {
      const { mtimeMs } = fs.lstatSync(file);
      return mtimeMs > startedMs && mtimeMs < endedMs + 1;
    } catch {
      return false;
    }
  };
  const gitMoved = after.git !== undefined && isFromRun(path.join(gitFolderOf(root), "logs", "HEAD"));
  return { before, after, gitMoved, wasWritten: (file) => isFromRun(diskPath(root, file)) };
}

/** Judges a finished check, and writes it into the history with its log and patch. */
export class RunRecorder {
  constructor(
    private readonly histories: Histories,
    private readonly codebase: Codebase,
    private readonly mask: Mask,
    private readonly failedBefore?: FailedBefore,
  ) {}

  async record(task: Task, definition: Definition, check: FinishedCheck): Promise<Recorded> {
    const { histories, codebase, mask } = this;
    const { command, exit } = check;
    const journals = histories.journalsOf(task);
    const history = journals.history(task);
    const earlier = history.runs;
    const key = commandKey(command);
    const effects = effectsOf(codeAround(check, codebase.folder), earlier, key);
    const envFiles = envFilesOf(codebase.folder);
    const before = withoutFiles(check.before, effects.generated);
    const after = withoutFiles(check.after, effects.generated);
    const diff = await codebase.diff(after, history, { definition }).catch(() => undefined);
    const project = projectAt(codebase.folder, knownFiles(task, after, diff));
    const asPrinted = judgeExit(command, exit, definition, project, mask);
    const isSteady = diff && effects.changedDuring.length === 0;
    const failedBefore =
      (isSteady && (await this.failedBefore?.(command, asPrinted.result, { state: after, diff }))) || [];
    const isExcused = failedBefore.length > 0 && !needsWholeRun(definition, command);
    const judged = isExcused ? { ...asPrinted, result: withoutFailures(asPrinted.result, failedBefore) } : asPrinted;
    const { result, log, tests } = judged;
    const passed = result.outcome === "passed";
    const patch = diff && !passed ? mask(patchOf(diff.changes)) : "";

    // A failure must reach the history even when its log cannot be written, or an older pass would go on deciding.
    const lastId = journals.lastLogId(task);
    let id = lastId + 1;
    let warning;
    try {
      id = histories.folder.saveRun(lastId, log, patch);
      const names = tests.map(({ name, status }) => ({ name: mask(name), status }));
      histories.folder.saveTestList(key, { fingerprint: before.fingerprint, passing: result.passing, tests: names });
      if ((passed || result.named.length > 0) && before.inputs.size > 0)
        histories.folder.saveFileList(before.fingerprint, before.inputs);
    } catch (error) {
      warning = `The result is recorded, but its log is not. ${messageOf(error)}`;
    }
    const versionOf = (state: CodeState): Version => codebase.version(state, definition);
    const facts = {
      id,
      at: new Date(check.startedMs).toISOString(),
      began: check.began,
      durationMs: check.endedMs - check.startedMs,
      hasPatch: patch !== "" && !warning,
      worktree: codebase.worktree,
      envFiles,
      failedBefore,
    };
    const event = runEvent(
      { judged, effects, before, after, versionOf, hunks: diff?.diffReading.hunks ?? [] },
      facts,
      earlier,
    );
    journals.recordNotes(task, event.version.program);
    return { command, run: journals.record<Run>(task, event), after, isWorthRerun: effects.isWorthRerun, warning };
  }
}
