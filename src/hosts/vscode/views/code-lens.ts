import * as vscode from "vscode";
import { STATE_ICONS, stateLabel, type ProvenResult, type Snapshot } from "../../../core";
import { targetOf } from "../commands/pickers";
import { busyStatus, resultNote, type Activity } from "../run/series";
import { debounce } from "../session/pacing";
import type { Session } from "../session/session";
import { disposeAll, settings } from "../ui";
import { isDocumentOf } from "../workspace";

/** The editor drops a pending redraw when the file loses the focus, which would leave Running there. So it is asked twice. */
const SECOND_REDRAW_MS = 1500;

const CANCEL: vscode.Command = { title: "$(debug-stop) Cancel Run", command: "taskState.cancelRun" };

function resultLens(result: ProvenResult): vscode.Command {
  const { state, run, isProven } = result;
  const icon = state === "verified" && !isProven ? "pass" : STATE_ICONS[state];
  const title = `$(${icon}) ${[stateLabel(result), resultNote(result)].filter(Boolean).join(", ")}`;
  if (!run) return { title, command: "" };
  return { title, tooltip: "Open the log", command: "taskState.openLog", arguments: [run.id] };
}

/** As in the panel, no check can be started while others run. */
function checkLenses(result: ProvenResult, command: string, run: vscode.Command, activity: Activity): vscode.Command[] {
  const busy = busyStatus(command, activity);
  if (busy) return [{ title: `$(${busy.icon}) ${busy.label}`, command: "" }, CANCEL];
  return activity.running.length > 0 ? [resultLens(result)] : [resultLens(result), run];
}

function lensesAt(line: number, commands: vscode.Command[]): vscode.CodeLens[] {
  const range = new vscode.Range(line - 1, 0, line - 1, 0);
  return commands.map((command) => new vscode.CodeLens(range, command));
}

function lensesOf(snapshot: Snapshot, activity: Activity): vscode.CodeLens[] {
  if (snapshot.ended)
    return [...snapshot.criteria, ...snapshot.verification].flatMap((item) => lensesAt(item.line, [resultLens(item)]));
  const title = "$(play) Run";
  const ofCriteria = snapshot.criteria.flatMap((criterion, index) => {
    const target = [targetOf(snapshot, "criteria", index)];
    if (!criterion.check) return lensesAt(criterion.line, [resultLens(criterion)]);
    const run = { title, command: "taskState.runCheck", arguments: target };
    return lensesAt(criterion.line, checkLenses(criterion, criterion.check.command, run, activity));
  });
  const ofCommands = snapshot.verification.flatMap((item) => {
    const run = { title, command: "taskState.runCommand", arguments: [item.command] };
    return lensesAt(item.line, checkLenses(item, item.command, run, activity));
  });
  return [...ofCriteria, ...ofCommands];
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
    return lensesOf(snapshot, session.state);
  };
  const redrawLater = debounce(() => changed.fire(), SECOND_REDRAW_MS, Infinity);
  const redraw = (): void => {
    changed.fire();
    redrawLater();
  };
  return disposeAll(
    changed,
    redrawLater,
    session.onDidChange(redraw),
    vscode.languages.registerCodeLensProvider(
      { scheme: "file", pattern: "**/*.{md,MD,markdown,yaml,yml,json,txt}" },
      { provideCodeLenses, onDidChangeCodeLenses: changed.event },
    ),
  );
}
