import * as vscode from "vscode";
import type { Run } from "../judge/events";
import type { Result, Snapshot } from "../judge/snapshot";
import { runResult } from "../present/wording";
import { messageOf } from "../task/errors";
import type { Runs } from "./runs";
import type { Session } from "./session";
import { disposeAll, label, notice } from "./ui";

function report(testRun: vscode.TestRun, item: vscode.TestItem, run: Run): void {
  const message = new vscode.TestMessage(`${run.command} ${runResult(run)}\n\n${run.excerpt}`);
  if (run.outcome === "passed") testRun.passed(item, run.durationMs);
  else testRun[run.outcome === "setup_failed" ? "errored" : "failed"](item, message, run.durationMs);
}

/** A criterion's check, or a verification command. */
interface Test extends Result {
  key: string;
  text: string;
  line: number;
  command: string;
}

function testsOf({ criteria, verification }: Snapshot): Test[] {
  return [
    ...criteria.flatMap((criterion) => (criterion.check ? { ...criterion, command: criterion.check.command } : [])),
    ...verification.map((item) => ({ ...item, key: "verification", text: item.command })),
  ];
}

/** The view only dims an outdated result, so it is said in words too. A screen reader would say a description alone. */
function nameOf({ text, run, isCurrent }: Test): string {
  return `${label(text)}${run && !isCurrent ? " (stale)" : ""}`;
}

/** The task's commands in the Testing view. It mirrors the snapshot, so runs from the CLI or an agent show too. */
class TestingView implements vscode.Disposable {
  private readonly controller = vscode.tests.createTestController("taskState", "Task State");
  private readonly profile = this.controller.createRunProfile(
    "Run Checks",
    vscode.TestRunProfileKind.Run,
    (request, token) => this.run(request, token),
    true,
  );
  private tests = new Map<vscode.TestItem, Test>();
  /** The result that the view last got for each item. */
  private readonly shown = new Map<string, Pick<Result, "run" | "isCurrent">>();
  private isRunning = false;

  constructor(
    private readonly session: Session,
    private readonly runs: Runs,
  ) {}

  show(snapshot: Snapshot): void {
    const { controller } = this;
    const uri = vscode.Uri.file(snapshot.file);
    const entries = testsOf(snapshot).map((test) => {
      const id = JSON.stringify([snapshot.file, snapshot.revision.split(".")[0], test.key, test.command]);
      const item = controller.items.get(id) ?? controller.createTestItem(id, "", uri);
      const range = new vscode.Range(test.line - 1, 0, test.line - 1, 0);
      Object.assign(item, { label: nameOf(test), range });
      return [item, test] as const;
    });
    this.tests = new Map(entries);
    controller.items.replace([...this.tests.keys()]);
    if (this.isRunning) return;
    const news = entries.filter(([item, { run, isCurrent }]) => {
      const shown = this.shown.get(item.id);
      return shown?.run?.id !== run?.id || Boolean(shown?.isCurrent) !== isCurrent;
    });
    const unreported = news.filter(
      ([item, { run, isCurrent }]) => run && (isCurrent || this.shown.get(item.id)?.run?.id !== run.id),
    );
    if (unreported.length > 0) {
      const testRun = controller.createTestRun(
        new vscode.TestRunRequest(
          unreported.map(([item]) => item),
          undefined,
          this.profile,
          false,
          true,
        ),
        undefined,
        false,
      );
      for (const [item, { run }] of unreported) if (run) report(testRun, item, run);
      testRun.end();
    }
    // A failure on older code is outdated too, and so is a result whose evidence was deleted.
    const outdated = news.filter(([, { isCurrent }]) => !isCurrent).map(([item]) => item);
    if (outdated.length > 0) controller.invalidateTestResults(outdated);
    for (const [item, { run, isCurrent }] of news) this.shown.set(item.id, { run, isCurrent });
  }

  dispose(): void {
    this.controller.dispose();
  }

  private async run(request: vscode.TestRunRequest, token: vscode.CancellationToken): Promise<void> {
    const wanted = [...this.tests].filter(
      ([item]) => (request.include?.includes(item) ?? true) && !request.exclude?.includes(item),
    );
    const testRun = this.controller.createTestRun(request, undefined, false);
    const cancel = token.onCancellationRequested(() => this.runs.cancel());
    this.isRunning = true;
    for (const [item] of wanted) testRun.started(item);
    try {
      await this.runs.run([...new Set(wanted.map(([, { command }]) => command))], {
        onOutput: (text) => testRun.appendOutput(text.replaceAll("\n", "\r\n")),
        onRun: (run, command) =>
          wanted.filter(([, test]) => test.command === command).forEach(([item]) => report(testRun, item, run)),
      });
    } catch (error) {
      void vscode.window.showErrorMessage(notice(messageOf(error)));
    } finally {
      cancel.dispose();
      testRun.end();
      this.isRunning = false;
      await this.session.refresh();
    }
  }
}

/** The view exists only while there are checks, so that a checklist does not add a Testing icon to the activity bar. */
export function registerTesting(session: Session, runs: Runs): vscode.Disposable {
  let view: TestingView | undefined;
  const listener = session.onDidChange(({ snapshot }) => {
    if (snapshot?.hasCommands) return (view ??= new TestingView(session, runs)).show(snapshot);
    view?.dispose();
    view = undefined;
  });
  return disposeAll(listener, { dispose: () => view?.dispose() });
}
