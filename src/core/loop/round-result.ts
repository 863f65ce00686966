import { resultLine } from "../attempts/wording";
import { clip } from "../common/text";
import { failuresOf, failureText } from "../proof/wording";
import { codeSpan } from "../task/commands";
import type { Task } from "../task/model";
import type { Snapshot } from "../verdict/snapshot";
import { progressOf } from "../verdict/wording";
import type { RoundResult } from "./events";

/** A box with a check is ticked by its run, so a tick there is no work. */
export const ticksOf = ({ steps, criteria }: Task): number =>
  [...steps, ...criteria.filter(({ check }) => !check)].filter(({ checked }) => checked).length;

function scoreOf({ criteria, verification, task }: Snapshot): { met: number; failing: number } {
  const results = [...criteria, ...verification];
  const runs = [...new Set(results.flatMap(({ run }) => run ?? []))];
  return {
    met: results.filter(({ state }) => state === "verified").length + ticksOf(task),
    // A run that names no number, as when the code does not build, is worse than any that does.
    failing: runs.reduce((sum, run) => sum + (run.outcome === "passed" ? 0 : (run.failing ?? Infinity)), 0),
  };
}

function firstFailure({ criteria, verification }: Snapshot): RoundResult["failure"] {
  const failed = [...criteria, ...verification].find(({ state }) => state === "failed" || state === "setup_failed");
  if (!failed?.run) return null;
  const { run } = failed;
  const [test] = failuresOf(failed);
  const text = clip(test ? failureText(test) : `${codeSpan(clip(run.command, 60))} failed. ${resultLine(run)}`, 300);
  return { text, run: run.id, hasPatch: run.hasPatch };
}

/** What a round came to, from the task before it and after its checks. */
export function roundResult(before: Snapshot, after: Snapshot): RoundResult {
  const then = scoreOf(before);
  const now = scoreOf(after);
  return {
    verdict: after.verdict,
    progress: progressOf(after).label,
    isProgress: now.met > then.met || now.failing < then.failing,
    findings: after.findings.length,
    failure: firstFailure(after),
  };
}
