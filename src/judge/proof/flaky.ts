import { isRun, type Run, type TaskEvent } from "../events";
import { isPresent, type Code } from "../states";

export const PASSES_NEEDED = 3;

export interface Flake {
  failure: Run;
  /** How many times it has passed since. */
  passes: number;
}

/** The commands, by key, that failed and then passed on the present code, and have not yet passed often enough. */
export function flakesIn(events: TaskEvent[], code: Code): Map<string, Flake> {
  const flakes = new Map<string, Flake>();
  // Outside git, a fix cannot be told from a rerun.
  for (const run of code.tracked ? events.filter(isRun) : []) {
    if (!isPresent(code, run.fingerprint) || run.changedDuring.length > 0) continue;
    const flake = flakes.get(run.key);
    if (run.outcome === "failed" || run.outcome === "timed_out") flakes.set(run.key, { failure: run, passes: 0 });
    else if (run.outcome === "passed" && flake) flake.passes++;
  }
  return new Map([...flakes].filter(([, { passes }]) => passes > 0 && passes < PASSES_NEEDED));
}
