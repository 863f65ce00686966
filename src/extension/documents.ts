import * as vscode from "vscode";
import { digest } from "../task/digest";

const SCHEME = "taskstate";
const KEPT = 1000;

/** Read-only documents for what is in no file: a prompt, a contract, a file at the base. */
export class Documents implements vscode.Disposable {
  private readonly texts = new Map<string, string>();
  private readonly registration = vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    provideTextDocumentContent: ({ query }) => this.texts.get(query) ?? "",
  });

  uri(name: string, text: string): vscode.Uri {
    const query = digest(text);
    this.texts.delete(query);
    this.texts.set(query, text);
    for (const old of [...this.texts.keys()].slice(0, -KEPT)) this.texts.delete(old);
    return vscode.Uri.from({ scheme: SCHEME, path: `/${name}`, query });
  }

  async show(name: string, text: string): Promise<void> {
    await vscode.window.showTextDocument(this.uri(name, text));
  }

  /** Asks about a text. What would not fit a dialog opens in the editor, with a question that leaves it free to scroll. */
  async ask(question: string, name: string, text: string, buttons: string[]): Promise<string | undefined> {
    const height = text.split("\n").reduce((lines, line) => lines + 1 + Math.floor(line.length / 70), 0);
    if (height <= 32) return vscode.window.showInformationMessage(question, { modal: true, detail: text }, ...buttons);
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
