import type * as vscode from "vscode";
import type { Runs } from "./run/runs";
import type { Session } from "./session";
import { TestingView } from "./test-view/view";
import { disposeAll } from "./ui";

/** The view exists only while there are checks to run, so that a checklist does not add a Testing icon to the activity bar. */
export function registerTesting(session: Session, runs: Runs): vscode.Disposable {
  let view: TestingView | undefined;
  const draw = (): void => {
    const { snapshot } = session.state;
    if (snapshot?.hasCommands && !snapshot.ended) {
      view ??= new TestingView(runs, snapshot);
      view.show(snapshot);
    } else {
      view?.dispose();
      view = undefined;
    }
  };
  return disposeAll(
    session.onDidChange(draw),
    runs.onDidChange(() => view?.showSeries()),
    { dispose: () => view?.dispose() },
  );
}
