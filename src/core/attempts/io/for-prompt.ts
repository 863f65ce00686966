import fs from "node:fs";
import path from "node:path";
import { worktreeOf, type Run } from "../../history/events";
import { homeOfRun, patchPath } from "../../history/evidence-paths";
import type { StoredPatch } from "../../prompt/options";
import { readTaskFile } from "../../task/io/task-file";
import { identityOf, reflow } from "../../task/model";
import type { Snapshot } from "../../verdict/snapshot";
import type { JudgedAttempt } from "../list";
import { fileOfHunk } from "../wording";

/** A prompt shows a few lines of a patch, and a hook has little time. */
const BYTES_READ = 512 * 1024;

/** Its first whole lines, since half a line could hold half a secret. Undefined if it is gone, or is a link or a pipe. */
function startOf(file: string, bytes: number): string | undefined {
  try {
    const stats = fs.lstatSync(file);
    if (!stats.isFile()) return undefined;
    const buffer = Buffer.alloc(Math.min(stats.size, bytes));
    const descriptor = fs.openSync(file, "r");
    try {
      const text = buffer.toString("utf8", 0, fs.readSync(descriptor, buffer));
      return text.slice(0, text.lastIndexOf("\n") + 1);
    } finally {
      fs.closeSync(descriptor);
    }
  } catch {
    return undefined;
  }
}

function hunksSince(previous: Run | undefined, run: Run): StoredPatch["hunks"] {
  const known = new Set(previous?.hunks);
  return run.hunks.map((hunk) => ({ file: fileOfHunk(hunk), isNew: !known.has(hunk) }));
}

/** The patches of failed attempts, by run. `home` is the folder that holds `.taskstate`. */
export function attemptPatches(home: string, attempts: JudgedAttempt[], runs: Run[]): Map<number, StoredPatch> {
  const read = (run: Run, bytes: number): string | undefined =>
    startOf(path.resolve(home, patchPath(run.id, homeOfRun(run))), bytes);
  const patches = new Map<number, StoredPatch>();
  for (const { run, origin } of attempts) {
    // An attempt that was written up says what it changed, so its patch only has to be there.
    const text = run?.hasPatch ? read(run, origin === "unwritten" ? BYTES_READ : 0) : undefined;
    if (!run || text === undefined) continue;
    // Each check of one attempt is a run of its own, with the same patch.
    const earlier = runs.filter(
      (other) =>
        other.id < run.id && worktreeOf(other) === worktreeOf(run) && other.version.program !== run.version.program,
    );
    const withPatch = text ? earlier.findLast(({ hasPatch }) => hasPatch) : undefined;
    const previous = (withPatch && read(withPatch, BYTES_READ)) ?? "";
    patches.set(run.id, { text, previous, hunks: hunksSince(earlier.at(-1), run) });
  }
  return patches;
}

/** The failed attempts that agents typed straight into other worktrees' copies of the task file. No history has those. */
export function attemptsInCopies(copies: string[], { task, failedAttempts }: Snapshot): JudgedAttempt[] {
  const known = new Set(failedAttempts.flatMap((attempt) => ("change" in attempt ? reflow(attempt.change) : [])));
  return copies
    .flatMap((file) => readTaskFile(file)?.task ?? [])
    .filter((copy) => identityOf(copy) === identityOf(task))
    .flatMap((copy) => copy.failedAttempts)
    .filter(({ change }) => !known.has(reflow(change)) && known.add(reflow(change)))
    .map(({ change, result }) => ({ origin: "elsewhere", change, result, run: null }));
}
