import * as vscode from "vscode";
import { reflow } from "../task/model";
import { clip } from "../task/text";

/** Notifications turn `[text](command:...)` into a link, which users' text must never become. */
export const asNotification = (text: string): string => clip(text, 600).replaceAll("](", "]\u200b(");

/** Labels turn `$(name)` into an icon. */
export const asLabel = (text: string): string => clip(reflow(text), 300).replaceAll("$(", "\\$(");

export const settings = (): vscode.WorkspaceConfiguration => vscode.workspace.getConfiguration("taskState");

export const disposeAll = (...parts: { dispose(): unknown }[]): vscode.Disposable => vscode.Disposable.from(...parts);

export function askText(options: vscode.InputBoxOptions & { title: string }): Thenable<string | undefined> {
  const prompt = options.prompt && asNotification(options.prompt);
  return vscode.window.showInputBox({
    ignoreFocusOut: true,
    validateInput: (text) => (text.trim() ? undefined : "Type something, or press Escape."),
    ...options,
    prompt,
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
  { value = "", completes = false }: { value?: string; completes?: boolean } = {},
): Promise<string | undefined> {
  const picker = vscode.window.createQuickPick<Suggestion>();
  const offered = (typed: string): Suggestion[] =>
    suggestions.filter(
      (item) => typed === value || item.value === typed.trim() || hasLettersInOrder(item.label, typed.trim()),
    );
  const completed = (typed: string): string =>
    (completes && typed && suggestions.find((item) => item.value.startsWith(typed.toLowerCase()))?.value) || typed;
  const fill = (typed: string): void => {
    const isNew = typed.trim() !== "" && !suggestions.some((item) => item.value === completed(typed.trim()));
    picker.items = isNew
      ? [{ label: asLabel(typed), value: typed.trim(), alwaysShow: true }, ...offered(typed)]
      : offered(typed);
  };
  Object.assign(picker, { title, placeholder, value, ignoreFocusOut: true });
  fill(value);
  return new Promise((resolve) => {
    picker.onDidChangeValue(fill);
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

export const copyActions = (copy: string | undefined): Record<string, () => unknown> =>
  copy ? { "Open What It Replaced": () => vscode.window.showTextDocument(vscode.Uri.file(copy)) } : {};

/** Speaks only if an edit replaced someone's words, which were then kept in a copy. */
export function tellOfCopy(message: string, copy: string | undefined): void {
  if (copy) tell(`${message} The words it replaced are kept in a copy.`, copyActions(copy));
}
