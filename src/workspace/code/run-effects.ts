import fs from "node:fs";
import path from "node:path";
import type { Run } from "../../judge/events";
import { gitFolderOf } from "../files/worktrees";
import { untrackedFiles, type CodeState } from "./code-state";
import { diskPath } from "./file-names";
import { differingFiles } from "./working-tree";

const FILES_NAMED = 50;

/** The kinds of file that checks write about the code, as opposed to the code. */
const OUTPUT = /\.(?:xml|jsonl?|html|txt|log|out|csv|tap|trx|lcov|cov|info|prof|sarif|db|sqlite3?|pid|png|svg)$/i;

/** A file that was there before any run may be someone's data, unless its name says otherwise. */
const REPORT = /\.(?:log|out|tap|trx|lcov|cov|prof|sarif|pid)$|report|result|output|coverage|junit|xunit|^TEST-/i;

/** Up to this many files, each one's modification time is read. Beyond it, only of those that git lists as changed. */
const MOST_FILES_TO_STAT = 20_000;

export type RunEffects = Pick<Run, "changedDuring" | "rewritten" | "outputs" | "generated"> & {
  /** Only the check's own writes can have made it stale, and a second run would show that. */
  isWorthRerun: boolean;
};

export interface RunSpan {
  before: CodeState;
  after: CodeState;
  startedMs: number;
  endedMs: number;
}

/** What happened to the code while a check ran. `earlier` are the task's runs, and `key` is this run's command. */
export function effectsOf({ before, after, startedMs, endedMs }: RunSpan, earlier: Run[], key: string): RunEffects {
  if (!before.git || !after.git)
    return { changedDuring: [], rewritten: [], outputs: [], generated: [], isWorthRerun: false };
  const { root, tree } = after.git;
  const wasWritten = (file: string | Buffer): boolean => {
    try {
      const { mtimeMs } = fs.lstatSync(file);
      return mtimeMs > startedMs && mtimeMs < endedMs + 1;
    } catch {
      return false;
    }
  };

  const changed = differingFiles(before.inputs, after.inputs);
  const untracked = untrackedFiles(tree);
  const leftByRuns = new Map(earlier.flatMap((run) => run.outputs));
  const mayBeOutput = (file: string): boolean =>
    !before.inputs.has(file) || leftByRuns.has(file) || REPORT.test(path.posix.basename(file));
  const outputs = changed
    .filter((file) => untracked.has(file) && OUTPUT.test(file) && mayBeOutput(file))
    .map((file): [string, string] => [file, after.inputs.get(file) ?? ""]);
  // One run cannot tell its own output from someone's edit. Two can: nobody else touched the file in between.
  const generated = outputs
    .map(([file]) => file)
    .filter((file) => leftByRuns.has(file) && leftByRuns.get(file) === before.inputs.get(file));

  // An edit that is undone, or a stash and its pop, leaves the same content, though the check saw other code.
  const gitMoved = wasWritten(path.join(gitFolderOf(root), "logs", "HEAD"));
  const statsAll = gitMoved || after.inputs.size <= MOST_FILES_TO_STAT;
  const suspects = statsAll ? [...after.inputs.keys()] : tree.status.map((line) => line.slice(3));
  const rewritten = suspects.filter(
    (file) =>
      after.inputs.has(file) && before.inputs.get(file) === after.inputs.get(file) && wasWritten(diskPath(root, file)),
  );
  // A check that builds or formats writes the same files every time.
  const last = earlier.findLast((run) => run.key === key);
  const habitual = new Set(gitMoved || !last ? [] : [...last.rewritten, ...last.changedDuring]);
  const isGenerated = new Set(generated);
  const changedDuring = [
    ...changed.filter((file) => !isGenerated.has(file)),
    ...rewritten.filter((file) => !habitual.has(file)),
  ];
  return {
    changedDuring: changedDuring.slice(0, FILES_NAMED),
    rewritten,
    outputs,
    generated,
    isWorthRerun: !gitMoved && outputs.length === changed.length && changedDuring.length + generated.length > 0,
  };
}
