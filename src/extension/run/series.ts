import type * as vscode from "vscode";
import type { PanelState } from "../../../webview/protocol";
import { EXTRA_RUN_LABELS } from "../../present/proof";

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
