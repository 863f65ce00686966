import { havePassed, passesInFull } from "../check/results/named-tests";
import type { Run } from "../history/events";
import type { Verdict } from "../history/stamp";
import type { Snapshot } from "./snapshot";

/** No run can settle a criterion that has no check. A run of a few checks answers only for those, and for what they found. */
function isHeldUp({ findings, reasons, verdict }: Snapshot, ranAll: boolean): boolean {
  if (!ranAll) return findings.length > 0 && verdict === "needs_review";
  return findings.length > 0 || reasons.some(({ code }) => !["open", "claimed", "no_criteria"].includes(code));
}

/** The verdict as far as these runs can give it. `numbers` are the criteria that were asked for, if not all were. */
export function verdictOfRun(runs: Run[], numbers: number[], snapshot: Snapshot | undefined): Verdict {
  // A criterion that names its tests does not depend on the rest of a shared run.
  const asked = numbers.flatMap((number) => snapshot?.criteria[number - 1] ?? []);
  const unpassed =
    asked.length > 0
      ? asked.filter(({ run, ownTests }) => !run || !havePassed(run, ownTests)).map(({ run }) => run)
      : runs.filter((run) => !passesInFull(run));
  if (unpassed.length > 0)
    return unpassed.every((run) => run?.outcome === "setup_failed") ? "hand_back" : "in_progress";
  return snapshot && isHeldUp(snapshot, asked.length === 0) ? snapshot.verdict : "done";
}
