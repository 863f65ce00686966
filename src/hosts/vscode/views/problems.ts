import path from "node:path";
import * as vscode from "vscode";
import type { PanelState } from "../../../../webview/protocol";
import { readTask, withoutEarlyFindings, type Finding, type Problem, type Snapshot } from "../../../core";
import type { Session } from "../session/session";
import { disposeAll } from "../ui";

const SOURCE = "Task State";
const SEVERITIES = {
  error: vscode.DiagnosticSeverity.Error,
  warning: vscode.DiagnosticSeverity.Warning,
  info: vscode.DiagnosticSeverity.Information,
};

function diagnostic({ line, message, severity }: Problem, code?: string): vscode.Diagnostic {
  return Object.assign(
    new vscode.Diagnostic(new vscode.Range(line - 1, 0, line - 1, 1000), message, SEVERITIES[severity]),
    { source: SOURCE, code },
  );
}

/** A disputed test has not been added yet. */
const isInProject = ({ kind }: Finding): boolean => kind !== "disputed";

/** What the path of a finding starts from. */
const rootOf = (snapshot: Snapshot | null): string => snapshot?.repository?.root ?? path.dirname(snapshot?.file ?? "");

function quickFix(title: string, more: Partial<vscode.CodeAction>): vscode.CodeAction {
  return Object.assign(new vscode.CodeAction(title, vscode.CodeActionKind.QuickFix), more);
}

/** Problems of the task file with their quick fixes, and findings in the code, in the Problems view. */
export function registerProblems(session: Session): vscode.Disposable {
  const collection = vscode.languages.createDiagnosticCollection("taskState");
  let drawn = "";
  const draw = ({ snapshot, broken }: PanelState): void => {
    const file = session.service?.file ?? "";
    const problems = broken ? [{ ...broken, severity: "error" as const }] : (snapshot?.problems ?? []);
    const findings = broken || !snapshot ? [] : withoutEarlyFindings(snapshot).findings.filter(isInProject);
    const key = JSON.stringify([file, problems, findings]);
    if (key === drawn) return;
    drawn = key;
    collection.clear();
    collection.set([
      ...problems.map((problem): [vscode.Uri, vscode.Diagnostic[]] => [vscode.Uri.file(file), [diagnostic(problem)]]),
      ...findings.map((finding): [vscode.Uri, vscode.Diagnostic[]] => [
        vscode.Uri.file(path.join(rootOf(snapshot), finding.file)),
        [diagnostic({ ...finding, severity: "warning" }, finding.kind)],
      ]),
    ]);
  };

  function fixesFor(document: vscode.TextDocument, marker: vscode.Diagnostic): vscode.CodeAction[] {
    const isIt = ({ line, message }: { line: number; message: string }): boolean =>
      message === marker.message && line === marker.range.start.line + 1;
    // From the document itself, since its offsets may differ from the disk's.
    const fix = readTask(document.getText()).problems.find(isIt)?.fix;
    if (!fix) return [];
    const edit = new vscode.WorkspaceEdit();
    edit.replace(
      document.uri,
      new vscode.Range(document.positionAt(fix.start), document.positionAt(fix.end)),
      fix.text,
    );
    return [quickFix(fix.title, { diagnostics: [marker], edit, isPreferred: true })];
  }

  const provideCodeActions: vscode.CodeActionProvider["provideCodeActions"] = (document, _, { diagnostics }) =>
    diagnostics.filter(({ source }) => source === SOURCE).flatMap((marker) => fixesFor(document, marker));

  return disposeAll(
    collection,
    session.onDidChange(draw),
    vscode.languages.registerCodeActionsProvider(
      { scheme: "file" },
      { provideCodeActions },
      { providedCodeActionKinds: [vscode.CodeActionKind.QuickFix] },
    ),
  );
}
