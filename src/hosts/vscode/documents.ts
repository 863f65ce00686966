import * as vscode from "vscode";
import { digest, type FileChange } from "../../core";
import type { Session, Subscription } from "./session/session";

const SCHEME = "taskstate";
const TEXTS_KEPT = 1000;
const DIALOG_COLUMNS = 70;
const DIALOG_LINES = 32;

/** Starts the title of each multi-file diff, whose tab tells nothing else about what it shows. */
const REVIEW = "Review: ";

const isReview = ({ input, label }: vscode.Tab): boolean =>
  input instanceof Object && "textDiffs" in input && label.startsWith(REVIEW);

function showsOurText(tab: vscode.Tab): boolean {
  const { input } = tab;
  if (input instanceof vscode.TabInputText) return input.uri.scheme === SCHEME;
  if (input instanceof vscode.TabInputTextDiff) return input.original.scheme === SCHEME;
  return isReview(tab);
}

async function closeTabs(which: (tab: vscode.Tab) => boolean): Promise<void> {
  const open = vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs);
  await vscode.window.tabGroups.close(
    open.filter((tab) => which(tab) && !tab.isDirty),
    true,
  );
}

/** A diff that stayed after its review would fill with the next task's edits. */
export function closeReviewsWithScreen(session: Session): Subscription {
  let wasOpen = false;
  return session.onDidChange(({ screen }) => {
    const isOpen = screen !== null && screen.name !== "form";
    if (wasOpen && !isOpen) void closeTabs(isReview);
    wasOpen = isOpen;
  });
}

/** The texts do not outlive a reload, and a tab that came back empty would pass for "nothing has changed". */
export const closeRestoredTabs = (): Promise<void> => closeTabs(showsOurText);

/** Read-only documents for what is in no file: a prompt, an approved task, a file at the base. */
export class Documents implements vscode.Disposable {
  private readonly texts = new Map<string, string>();
  private readonly registration = vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    provideTextDocumentContent: ({ query }) => this.texts.get(query) ?? "",
  });

  uri(name: string, text: string): vscode.Uri {
    const query = digest(text);
    this.texts.delete(query);
    this.texts.set(query, text);
    for (const old of [...this.texts.keys()].slice(0, -TEXTS_KEPT)) this.texts.delete(old);
    return vscode.Uri.from({ scheme: SCHEME, path: `/${name}`, query });
  }

  async show(name: string, text: string): Promise<void> {
    await vscode.window.showTextDocument(this.uri(name, text));
  }

  /** Each row is the file, and its text before and after. A side is left out where the file did not exist. */
  async review(title: string, rows: (vscode.Uri | undefined)[][]): Promise<void> {
    await closeTabs(isReview);
    await vscode.commands.executeCommand("vscode.changes", REVIEW + title, rows);
  }

  /** A review of texts that are not on disk. */
  compare(title: string, changes: FileChange[]): Promise<void> {
    const rows = changes.map(({ file, status, before, after }) => {
      const uri = this.uri(file, after);
      return [uri, status === "added" ? undefined : this.uri(file, before), status === "deleted" ? undefined : uri];
    });
    return this.review(title, rows);
  }

  /** Asks about a text. What would not fit a dialog opens in the editor, with a question that leaves it free to scroll. */
  async ask(question: string, name: string, text: string, buttons: string[]): Promise<string | undefined> {
    const height = text.split("\n").reduce((lines, line) => lines + 1 + Math.floor(line.length / DIALOG_COLUMNS), 0);
    if (height <= DIALOG_LINES)
      return vscode.window.showInformationMessage(question, { modal: true, detail: text }, ...buttons);
    await this.show(name, text);
    return vscode.window.showQuickPick(buttons, {
      title: question,
      placeHolder: "Read it in the editor, then choose. Escape cancels.",
      ignoreFocusOut: true,
    });
  }

  dispose(): void {
    this.registration.dispose();
  }
}
