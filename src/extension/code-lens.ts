import * as vscode from "vscode";
import type { ProvenResult } from "../judge/snapshot";
import { STATE_ICONS, stateLabel } from "../present/wording";
import { isDocumentOf } from "./buffer";
import { targetOf } from "./commands/pickers";
import type { Session } from "./session";
import { disposeAll, settings } from "./ui";

function lenses(line: number, result: ProvenResult, action: vscode.Command): vscode.CodeLens[] {
  const { state, run, isProven, proof } = result;
  const range = new vscode.Range(line - 1, 0, line - 1, 0);
  const icon = state === "verified" && !isProven ? "pass" : STATE_ICONS[state];
  const title = `$(${icon}) ${stateLabel(result)}${proof?.baseline?.result === "fails" ? ", fails without the change" : ""}`;
  const shown = run
    ? { title, tooltip: "Open the log", command: "taskState.openLog", arguments: [run.id] }
    : { title, command: "" };
  return [new vscode.CodeLens(range, shown), new vscode.CodeLens(range, action)];
}

export function registerCodeLens(session: Session): vscode.Disposable {
  const changed = new vscode.EventEmitter<void>();
  const provideCodeLenses = (document: vscode.TextDocument): vscode.CodeLens[] => {
    const { snapshot, broken } = session.state;
    if (
      !snapshot ||
      broken ||
      snapshot.checklist ||
      !settings().get<boolean>("codeLens") ||
      !isDocumentOf(document, snapshot.file)
    )
      return [];
    const run = "$(play) Run";
    return [
      ...snapshot.criteria.flatMap((criterion, index) => {
        const [title, command] = criterion.check ? [run, "taskState.runCheck"] : ["Set Check", "taskState.setCheck"];
        return lenses(criterion.line, criterion, {
          title,
          command,
          arguments: [targetOf(snapshot, "criteria", index)],
        });
      }),
      ...snapshot.verification.flatMap((item) =>
        lenses(item.line, item, { title: run, command: "taskState.runCommand", arguments: [item.command] }),
      ),
    ];
  };
  return disposeAll(
    changed,
    session.onDidChange(() => changed.fire()),
    vscode.languages.registerCodeLensProvider(
      { scheme: "file", pattern: "**/*.{md,MD,markdown,yaml,yml,json,txt}" },
      { provideCodeLenses, onDidChangeCodeLenses: changed.event },
    ),
  );
}
