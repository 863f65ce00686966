import type * as vscode from "vscode";
import type { PanelState } from "../../../../webview/protocol";
import { passesInFull } from "../../../core/check/results/named-tests";
import { count } from "../../../core/common/text";
import type { Run } from "../../../core/history/events";
import { EXTRA_RUN_LABELS } from "../../../core/proof/wording";
import type { Snapshot } from "../../../core/verdict/snapshot";
import { progressOf, verdictLabel } from "../../../core/verdict/wording";

export type Activity = Pick<PanelState, "running" | "extraRun">;

export const IDLE: Activity = { running: [], extraRun: null };

export interface Output {
  text: string;
  /** The check that it is about. */
  command?: string;
}

/** The checks that one click or command runs, one after another. */
export interface Series {
  /** The `taskKeyOf` of the task that they belong to. */
  task: string;
  title: string;
  abort: AbortController;
  activity: Activity;
  /** All of it, so that a view that comes back to the task can show it again. */
  output: Output[];
  /** Set if the Testing view started it. */
  request?: vscode.TestRunRequest;
}

/** What to show in place of a check's result, while it runs or waits. */
export function busyStatus(
  command: string | undefined,
  { running, extraRun }: Activity,
): { isRunning: boolean; icon: string; label: string } | undefined {
  if (command === undefined || !running.includes(command)) return undefined;
  if (command !== running[0]) return { isRunning: false, icon: "watch", label: "Queued" };
  return { isRunning: true, icon: "loading~spin", label: extraRun ? `${EXTRA_RUN_LABELS[extraRun]}...` : "Running" };
}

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
