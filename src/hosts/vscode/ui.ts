import * as vscode from "vscode";
import { clip, reflow } from "../../core";
import type { TypedInBox } from "./session/typed";

/** Handlers by the part of their id after `taskState.`. */
export type Commands = Record<string, (...args: never[]) => unknown>;

/** Notifications turn `[text](command:...)` into a link, which users' text must never become. */
export const asNotification = (text: string): string => clip(text, 600).replaceAll("](", "]\u200b(");

/** Labels turn `$(name)` into an icon. */
export const asLabel = (text: string): string => clip(reflow(text), 300).replaceAll("$(", "\\$(");

export const settings = (): vscode.WorkspaceConfiguration => vscode.workspace.getConfiguration("taskState");

export const disposeAll = (...parts: { dispose(): unknown }[]): vscode.Disposable => vscode.Disposable.from(...parts);

interface TextQuestion {
  title: string;
  prompt: string;
  value?: string;
  isOptional?: boolean;
  /** Keeps what is typed until the caller has used it. The editor does not say whether a box was cancelled or pushed aside. */
  typed?: TypedInBox;
}

export function askText({ title, prompt, value = "", isOptional, typed }: TextQuestion): Promise<string | undefined> {
  const box = vscode.window.createInputBox();
  const earlier = typed?.text === value ? undefined : typed?.text;
  const inPlaceOf = value && `, in place of "${clip(reflow(value), 200)}"`;
  const fullPrompt = earlier ? `${prompt} You typed this last time${inPlaceOf}.` : prompt;
  Object.assign(box, { title, prompt: asNotification(fullPrompt), value: earlier ?? value, ignoreFocusOut: true });
  return new Promise((resolve) => {
    box.onDidChangeValue((text) => {
      box.validationMessage = undefined;
      typed?.keep(text.trim() && text !== value ? text : undefined);
    });
    box.onDidAccept(() => {
      if (!isOptional && !box.value.trim()) return void (box.validationMessage = "Type something, or press Escape.");
      resolve(box.value);
      box.hide();
    });
    box.onDidHide(() => {
      resolve(undefined);
      box.dispose();
    });
    box.show();
  });
}

type Suggestion = vscode.QuickPickItem & { value: string };

/** "npt" matches "npm test". The editor's own filter shows no label that fails this. */
function hasLettersInOrder(text: string, typed: string): boolean {
  let from = 0;
  for (const letter of typed.toLowerCase()) {
    const at = text.toLowerCase().indexOf(letter, from);
    if (at < 0) return false;
    from = at + 1;
  }
  return true;
}

/** A pick from suggestions that also takes whatever is typed. With `completes`, typing "act" picks "active". */
export function pickOrType(
  title: string,
  placeholder: string,
  suggestions: Suggestion[],
  { completes = false, typed: kept }: { completes?: boolean; typed: TypedInBox },
): Promise<string | undefined> {
  const picker = vscode.window.createQuickPick<Suggestion>();
  const offered = (typed: string): Suggestion[] =>
    suggestions.filter((item) => item.value === typed.trim() || hasLettersInOrder(item.label, typed.trim()));
  const completed = (typed: string): string =>
    (completes && typed && suggestions.find((item) => item.value.startsWith(typed.toLowerCase()))?.value) || typed;
  const fill = (typed: string): void => {
    const isNew = typed.trim() !== "" && !suggestions.some((item) => item.value === completed(typed.trim()));
    picker.items = isNew
      ? [{ label: asLabel(typed), value: typed.trim(), alwaysShow: true }, ...offered(typed)]
      : offered(typed);
  };
  Object.assign(picker, { title, placeholder, value: kept.text ?? "", ignoreFocusOut: true });
  fill(picker.value);
  return new Promise((resolve) => {
    picker.onDidChangeValue((text) => {
      fill(text);
      kept.keep(text.trim() ? text : undefined);
    });
    picker.onDidAccept(() => {
      // The list lags behind fast typing, so the row that Enter lands on may have nothing to do with the text.
      const chosen = offered(picker.value).find((item) => item === picker.selectedItems[0]);
      const text = chosen?.value ?? (completed(picker.value.trim()) || undefined);
      if (text === undefined) return;
      resolve(text);
      picker.hide();
    });
    picker.onDidHide(() => {
      resolve(undefined);
      picker.dispose();
    });
    picker.show();
  });
}

export async function confirm(message: string, detail: string, button: string): Promise<boolean> {
  return (await vscode.window.showInformationMessage(message, { modal: true, detail }, button)) === button;
}

/** Shows a notification without waiting for it to be dismissed. */
export function tell(message: string, actions: Record<string, () => unknown> = {}): void {
  void vscode.window
    .showInformationMessage(asNotification(message), ...Object.keys(actions))
    .then((choice) => choice && actions[choice]?.());
}

export const showError = (message: string): void => void vscode.window.showErrorMessage(asNotification(message));

export const copyActions = (copy: string | undefined): Record<string, () => unknown> =>
  copy ? { "Open What It Replaced": () => vscode.window.showTextDocument(vscode.Uri.file(copy)) } : {};

/** Speaks only if an edit replaced someone's words, which were then kept in a copy. */
export function tellOfCopy(message: string, copy: string | undefined): void {
  if (copy) tell(`${message} The words it replaced are kept in a copy.`, copyActions(copy));
}
