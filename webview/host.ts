import type { Action, Answer, FromPanel, Request, TypedInPanel } from "./protocol";

/** What survives the view being hidden. */
interface Memory {
  folds?: Record<string, boolean>;
  scroll?: number;
  typed?: TypedInPanel;
}

const vscode = acquireVsCodeApi<Memory>();
const waiting = new Map<number, (answer: Answer) => void>();
let lastId = 0;
let shownTask = "";
let typedSoFar: TypedInPanel | undefined;

export const send = (message: FromPanel): void => vscode.postMessage(message);

export const act = (action: Action): void => send({ type: "action", action });

/** Requests are about the task that is on show. */
export const setShownTask = (task: string): void => void (shownTask = task);

/** Resolves once the state on show has the outcome. */
export function ask(request: Request): Promise<Answer> {
  send({ type: "request", id: ++lastId, task: shownTask, request });
  return new Promise((resolve) => waiting.set(lastId, resolve));
}

export function settle(id: number, answer: Answer): void {
  waiting.get(id)?.(answer);
  waiting.delete(id);
}

export const recall = (): Memory => vscode.getState() ?? {};

export const remember = (change: Memory): void => void vscode.setState({ ...recall(), ...change });

export const typed = (): TypedInPanel => typedSoFar ?? {};

/**
 * The extension's copy outlasts a reload, but a message that was on its way when the view was hidden has an old one. Once
 * the page has started, it knows best.
 */
export function startWithTyped(kept: TypedInPanel): void {
  const own = recall().typed;
  typedSoFar ??= own && (own.version ?? 0) > (kept.version ?? 0) ? own : kept;
}

export function keepTyped(change: TypedInPanel): void {
  typedSoFar = { ...typedSoFar, ...change, version: (typedSoFar?.version ?? 0) + 1 };
  remember({ typed: typedSoFar });
  send({ type: "typed", typed: typedSoFar });
}
