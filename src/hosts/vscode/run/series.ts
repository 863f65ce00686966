import * as vscode from "vscode";
import type { PanelState } from "../../../../webview/protocol";
import {
  count,
  EXTRA_RUN_LABELS,
  extraRunLine,
  passesInFull,
  progressOf,
  runColour,
  runLine,
  verdictLabel,
  visible,
  type ProofOptions,
  type ProvenResult,
  type Run,
  type Snapshot,
  type TaskService,
} from "../../../core";
import { asNotification, settings } from "../ui";
import { environmentFor } from "../workspace";
import { styled } from "./terminal";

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

/** What the panel says below a state, short enough for one line of CodeLens or the Testing view. */
export function resultNote({ run, state, isCurrent, proof }: ProvenResult): string | undefined {
  if (run && !isCurrent && state !== "stale") return "the code has changed since";
  return proof?.baseline?.result === "fails" ? "fails without the change" : undefined;
}

interface Listener {
  write(output: Output): void;
  advance(activity: Activity): void;
  log(line: string): void;
}

/** How checks run in the editor. What the service reports of them becomes output, and what is running now. */
export function runOptions(service: TaskService, signal: AbortSignal, listener: Listener): ProofOptions {
  let command: string | undefined;
  const write = (text: string): void => listener.write({ text, command });
  return {
    signal,
    timeoutSeconds: settings().get<number>("timeoutSeconds"),
    env: environmentFor(service.file),
    onStart: (label, queue) => {
      command = queue[0];
      write(styled("bold", `$ ${label}`));
      listener.advance({ running: queue, extraRun: null });
    },
    onOutput: write,
    onRun: (run) => {
      write(`\n${styled(runColour(run), runLine(run))}\n`);
      listener.log(`${run.command}: ${runLine(run)}`);
    },
    onExtraStart: (purpose, started) => {
      command = started;
      write(styled("bold", `${EXTRA_RUN_LABELS[purpose]}: ${service.mask(visible(started))}`));
      listener.advance({ running: [started], extraRun: purpose });
    },
    onExtraRun: (run) => write(`${extraRunLine(run)}\n\n`),
    onWarning: (message) => void vscode.window.showWarningMessage(asNotification(message)),
  };
}
