import type { Run } from "../../judge/events";
import { passesInFull } from "../../judge/results/named-tests";
import type { Snapshot } from "../../judge/snapshot";
import { progressOf, verdictLabel } from "../../present/wording";
import { count } from "../../task/text";

export const CANCELLED = "Cancelled.";

/** "1 check passed, 2 failed, 1 could not run." */
function countsText(runs: Run[]): string {
  if (runs.length === 0) return "";
  const passed = runs.filter(passesInFull).length;
  const notStarted = runs.filter(({ outcome }) => outcome === "setup_failed").length;
  const failed = runs.length - passed - notStarted;
  const parts = [`${count(passed, "check")} passed`];
  if (failed > 0) parts.push(`${failed} failed`);
  if (notStarted > 0) parts.push(`${notStarted} could not run`);
  return `${parts.join(", ")}.`;
}

/** How a series ended. */
export interface Ending {
  runs: Run[];
  wasCancelled: boolean;
}

/** The line that closes a series. `snapshot` is of the task that was run, if it can still be read. */
export function summaryOf({ runs, wasCancelled }: Ending, snapshot: Snapshot | undefined): string {
  if (wasCancelled) return CANCELLED;
  const verdict = snapshot ? `${verdictLabel(snapshot)}, ${progressOf(snapshot).label}.` : "";
  return `${countsText(runs)} ${verdict}`.trim();
}
