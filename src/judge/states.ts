import { reflow, type Criterion } from "../task/model";
import { commandKey, type Decision, type Run } from "./events";
import type { Result } from "./snapshot";

/** The code as it is now. */
export interface Code {
  fingerprint: string;
  /** False outside git, where a result cannot be seen to go stale. */
  tracked: boolean;
  changedSince(fingerprint: string): string[];
}

/** Gives the result of any command: by its newest run on the present code, else by its newest run. */
export function commandResults(runs: Run[], code: Code): (command: string) => Result | undefined {
  const [newest, present] = [new Map<string, Run>(), new Map<string, Run>()];
  for (const run of runs) {
    newest.set(run.key, run);
    if (!code.tracked || run.fingerprint === code.fingerprint) present.set(run.key, run);
  }
  return (command) => {
    const key = runs.length > 0 ? commandKey(command) : "";
    const run = present.get(key) ?? newest.get(key);
    if (!run) return undefined;
    if (run.outcome !== "passed")
      return { state: run.outcome === "setup_failed" ? "setup_failed" : "failed", run, changed: [] };
    if (run.changedDuring.length > 0) return { state: "stale", run, changed: run.changedDuring };
    return present.has(key)
      ? { state: "verified", run, changed: [] }
      : { state: "stale", run, changed: code.changedSince(run.fingerprint) };
  };
}

/** The texts of the criteria that a person confirmed on the present code. */
export function confirmedTexts(decisions: Decision[], code: Code): Set<string> {
  const confirmed = new Set<string>();
  for (const decision of decisions) {
    if (decision.kind === "unconfirm") decision.criteria.forEach((text) => confirmed.delete(text));
    if (decision.kind === "confirm" && (!code.tracked || decision.fingerprint === code.fingerprint)) {
      decision.criteria.forEach((text) => confirmed.add(text));
    }
  }
  return confirmed;
}

export function resultWithoutRun(criterion: Criterion, confirmed: Set<string>): Result {
  const isConfirmed = criterion.checked && !criterion.check && confirmed.has(reflow(criterion.text));
  return { state: isConfirmed ? "confirmed" : criterion.checked ? "claimed" : "open", run: null, changed: [] };
}
