import path from "node:path";
import * as vscode from "vscode";
import type { Run } from "../judge/events";
import type { ProvenResult, Snapshot } from "../judge/snapshot";
import { failuresOf, ownTestsText, proofLines } from "../present/proof";
import { runResult, stateLabel } from "../present/wording";
import { messageOf } from "../task/errors";
import type { Runs } from "./runs";
import type { Session } from "./session";
import { disposeAll, label, notice } from "./ui";

function failureMessages(test: Test, run: Run, folder: string): vscode.TestMessage[] {
  const { ownTests } = test;
  const ofTests = failuresOf(test).map(({ name, message, file, line }) => {
    const place = file ? vscode.Uri.file(path.resolve(folder, file)) : undefined;
    const location = place && new vscode.Location(place, new vscode.Position((line ?? 1) - 1, 0));
    return Object.assign(new vscode.TestMessage([name, message].filter(Boolean).join("\n")), { location });
  });
  if (ownTests && ofTests.length > 0) return ofTests;
  const result = ownTests ? `: ${ownTestsText(ownTests)}` : ` ${runResult(run)}`;
  return [new vscode.TestMessage(`${run.command}${result}\n\n${run.excerpt}`), ...ofTests];
}

/** A criterion's check, or a verification command. */
interface Test extends ProvenResult {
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

/** A pass is green only once required proof has nothing against it. */
function report(testRun: vscode.TestRun, item: vscode.TestItem, test: Test, snapshot: Snapshot): void {
  const { run, state, isProven, proof } = test;
  if (!run) return;
  if (state === "failed" || state === "setup_failed") {
    const messages = failureMessages(test, run, path.dirname(snapshot.file));
    return testRun[state === "failed" ? "failed" : "errored"](item, messages, run.durationMs);
  }
  if (isProven || !snapshot.effectiveContract.requiresProof) return testRun.passed(item, run.durationMs);
  const problems = proofLines(proof).filter(({ holds }) => !holds);
  if (problems.length === 0) return testRun.skipped(item);
  const messages = problems.map(({ text, explanation }) => new vscode.TestMessage(`${text} ${explanation ?? ""}`));
  testRun.failed(item, messages, run.durationMs);
}

/** The view only dims an outdated result, so it is said in words too. A screen reader would say a description alone. */
function nameOf(test: Test): string {
  const { text, run, isCurrent, state, isProven, proof } = test;
  if (run && !isCurrent) return `${label(text)} (stale)`;
  if (state === "verified" && !isProven) return `${label(text)} (${stateLabel(test)})`;
  return `${label(text)}${proof?.baseline?.result === "fails" ? " (fails without the change)" : ""}`;
}

/** Changes when there is something new to show of one run. */
const newsOf = ({ isCurrent, state, isProven, proof }: Test): string =>
  [isCurrent, state, isProven, proof !== null].join();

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
  private readonly shown = new Map<string, { run: number | undefined; news: string }>();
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
    const news = entries.filter(([item, test]) => {
      const shown = this.shown.get(item.id);
      return shown?.run !== test.run?.id || (shown && shown.news !== newsOf(test));
    });
    const unreported = news.filter(
      ([item, { run, isCurrent }]) => run && (isCurrent || this.shown.get(item.id)?.run !== run.id),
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
      for (const [item, test] of unreported) report(testRun, item, test, snapshot);
      testRun.end();
    }
    // A failure on older code is outdated too, and so is a result whose evidence was deleted.
    const outdated = news.filter(([, { isCurrent }]) => !isCurrent).map(([item]) => item);
    if (outdated.length > 0) controller.invalidateTestResults(outdated);
    for (const [item, test] of news) this.shown.set(item.id, { run: test.run?.id, news: newsOf(test) });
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
      const runs = await this.runs.run([...new Set(wanted.map(([, { command }]) => command))], {
        onOutput: (text) => testRun.appendOutput(text.replaceAll("\n", "\r\n")),
      });
      // Only the snapshot knows each criterion's own tests and its proof.
      const { snapshot } = this.session.state;
      for (const [item] of wanted) {
        const test = this.tests.get(item);
        if (snapshot && test && runs.some(({ id }) => id === test.run?.id)) report(testRun, item, test, snapshot);
      }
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
