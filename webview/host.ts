import type { Action, Answer, FromPanel, Request, TypedInPanel } from "./protocol";

/** What survives the view being hidden. */
interface Memory {
  folds?: Record<string, boolean>;
  scroll?: number;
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

/** Once the page has started, it knows better than the extension what is typed. */
export const startWithTyped = (kept: TypedInPanel): void => void (typedSoFar ??= kept);

export function keepTyped(change: TypedInPanel): void {
  typedSoFar = { ...typedSoFar, ...change };
  send({ type: "typed", typed: typedSoFar });
}
