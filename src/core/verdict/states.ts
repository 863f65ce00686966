import { havePassed, ownTestsOf, type OwnTests } from "../check/results/named-tests";
import { isPresent, type Code } from "../code/present-code";
import { commandKey, worktreeOf, type Run, type TaskEvent } from "../history/events";
import type { Criterion } from "../task/model";

export type State = "open" | "claimed" | "confirmed" | "verified" | "stale" | "failed" | "setup_failed";

export interface Result {
  state: State;
  /** The run that decides the state. */
  run: Run | null;
  /** For a criterion that names its tests. */
  ownTests: OwnTests | null;
  /** The run was on the code as it is now. */
  isCurrent: boolean;
  /** For a result or a confirmation that was on other code, the files that changed since. */
  changed: string[];
  /** A person confirmed it, but on other code. */
  wasConfirmed?: boolean;
}

/** Each worktree has `.env` files of its own, so they bear only on the runs that were made here. */
function changedEnvFiles(run: Run, { envFiles: now, worktree = "" }: Code): string[] {
  const then = run.envFiles;
  if (!then || !now || worktreeOf(run) !== worktree) return [];
  return Object.keys({ ...then, ...now }).filter((file) => then[file] !== now[file]);
}

/** A later run replaces an earlier one, except that a pass does not replace a failure that ended while it was running. */
const replaces = (run: Run, earlier: Run | undefined): boolean =>
  !earlier || run.outcome !== "passed" || earlier.outcome === "passed" || run.began > earlier.order;

/**
 * Gives the result of any command, or of some of its tests: by its newest run on the present code, else by its newest run.
 * A run of a program that was `givenUp` says nothing of what is left.
 */
export function commandResults(
  events: TaskEvent[],
  code: Code,
  givenUp = new Set<string>(),
): (command: string, tests?: string[]) => Result | undefined {
  const newest = new Map<string, Run>();
  const onPresentCode = new Map<string, Run>();
  for (const event of events) {
    // What is missing may have been a failure, so the passes before it no longer decide.
    if (event.kind === "gap") {
      for (const [key, run] of onPresentCode) if (run.outcome === "passed") onPresentCode.delete(key);
    }
    if (event.kind !== "run") continue;
    // How other code fared in another worktree says nothing about this one.
    const isTelling = !givenUp.has(event.version.program) || !newest.has(event.key);
    if (worktreeOf(event) === (code.worktree ?? "") && isTelling) newest.set(event.key, event);
    if (isPresent(code, event.fingerprint) && replaces(event, onPresentCode.get(event.key)))
      onPresentCode.set(event.key, event);
  }
  return (command, patterns = []) => {
    const key = newest.size + onPresentCode.size > 0 ? commandKey(command) : "";
    const run = onPresentCode.get(key) ?? newest.get(key);
    const ownTests = run && patterns.length > 0 ? ownTestsOf(run, patterns) : null;
    if (!run || ownTests === undefined) return undefined;
    const result = { run, ownTests, isCurrent: onPresentCode.has(key), changed: [] };
    if (run.outcome === "setup_failed") return { ...result, state: "setup_failed", ownTests: null };
    // A test that is yet to be written has not failed.
    if (ownTests?.code === "no_match") return { ...result, state: "open" };
    if (!havePassed(run, ownTests)) return { ...result, state: "failed" };
    if (run.changedDuring.length > 0)
      return { ...result, state: "stale", isCurrent: false, changed: run.changedDuring };
    if (!result.isCurrent) return { ...result, state: "stale", changed: code.changedSince(run.fingerprint) };
    const changed = changedEnvFiles(run, code);
    return { ...result, state: changed.length > 0 ? "stale" : "verified", isCurrent: changed.length === 0, changed };
  };
}

export const NOT_RUN: Result = { state: "open", run: null, ownTests: null, isCurrent: false, changed: [] };

export function resultWithoutRun({ checked, check }: Criterion, confirmedOn: string[], code: Code): Result {
  if (!checked) return NOT_RUN;
  const last = confirmedOn.at(-1);
  if (check || last === undefined) return { ...NOT_RUN, state: "claimed" };
  if (confirmedOn.some((fingerprint) => isPresent(code, fingerprint) || code.isOfContent?.(fingerprint)))
    return { ...NOT_RUN, state: "confirmed" };
  return { ...NOT_RUN, state: "claimed", wasConfirmed: true, changed: code.changedSince(last) };
}
