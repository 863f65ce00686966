import type { Action, FromPanel } from "./protocol";

/** What survives the view being hidden. */
interface Memory {
  folds?: Record<string, boolean>;
  scroll?: number;
}

const vscode = acquireVsCodeApi<Memory>();

export const send = (message: FromPanel): void => vscode.postMessage(message);

export const act = (action: Action): void => send({ type: "action", action });

export const recall = (): Memory => vscode.getState() ?? {};

export const remember = (change: Memory): void => void vscode.setState({ ...recall(), ...change });
