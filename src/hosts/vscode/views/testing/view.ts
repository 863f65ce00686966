import * as vscode from "vscode";
import { messageOf, taskKeyOf, titleOf, type Snapshot } from "../../../../core";
import type { Runs } from "../../run/runs";
import { busyStatus, CANCELLED, IDLE, type Series } from "../../run/series";
import type { Session } from "../../session/session";
import { asLabel, disposeAll, showError } from "../../ui";
import { Items, type Row, type Test } from "./items";
import { Results, TestRun } from "./results";

/** The editor lets no pass follow a result in one test run, so a pass that may run again, as for its proof, stays queued. */
const mayRunAgain = ({ state, isProven, proof }: Test): boolean =>
  state === "stale" || (state === "verified" && !isProven && !proof);

/** Follows a series in a test run, for as long as its task is in use. */
class LiveRun {
  private written = 0;

  constructor(
    readonly series: Series,
    readonly testRun: TestRun,
    private readonly results: Results,
  ) {}

  /** After a switch back to the task, what ran meanwhile counts too. */
  catchUp(rows: Row[]): void {
    const started = new Set(this.series.output.map(({ command }) => command));
    for (const { item, test } of rows) if (started.has(test.command)) this.testRun.wait(item, "enqueued");
  }

  writeOutput(rows: Row[]): void {
    for (const { text, command } of this.series.output.slice(this.written))
      this.testRun.write(text, rows.find(({ test }) => test.command === command)?.item);
    this.written = this.series.output.length;
  }

  show(rows: Row[], snapshot: Snapshot): void {
    const { testRun } = this;
    for (const row of rows) {
      const busy = busyStatus(row.test.command, this.series.activity);
      if (busy) testRun.wait(row.item, busy.isRunning ? "started" : "enqueued");
      else if (!testRun.waiting.has(row.item)) continue;
      else if (mayRunAgain(row.test)) testRun.wait(row.item, "enqueued");
      else this.results.report(testRun, row, snapshot);
    }
  }

  /** A check that did not get to finish is given its earlier result, which the editor would replace with Skipped. */
  end(rows: Row[], snapshot: Snapshot): void {
    const { testRun, results } = this;
    this.writeOutput(rows);
    if (this.series.abort.signal.aborted)
      testRun.write(`\n${CANCELLED} Checks that did not finish keep their earlier results.\n`);
    for (const row of rows)
      if (testRun.waiting.has(row.item) || results.needsReporting(row, snapshot))
        results.report(testRun, row, snapshot);
    testRun.end();
  }
}

/** The task's commands in the Testing view. It mirrors the snapshot, so runs from the CLI or an agent show too. */
class TestingView implements vscode.Disposable {
  private readonly controller = vscode.tests.createTestController("taskState", "Task State");
  private readonly profile = this.controller.createRunProfile(
    "Run Acceptance Tests",
    vscode.TestRunProfileKind.Run,
    (request) => this.run(request),
    true,
  );
  private readonly items = new Items(this.controller);
  private readonly results = new Results(this.controller);
  private live?: LiveRun;
  /** The view's own requests that have no test run yet. Each can be given only one. */
  private readonly unanswered = new Set<vscode.TestRunRequest>();

  constructor(
    private readonly runs: Runs,
    private snapshot: Snapshot,
  ) {}

  show(snapshot: Snapshot): void {
    const { items, results } = this;
    const series = this.series;
    const isOtherTask = taskKeyOf(snapshot) !== taskKeyOf(this.snapshot);
    if (isOtherTask) this.endLiveRun();
    this.snapshot = snapshot;
    items.show(snapshot, series?.activity ?? IDLE);
    if (this.live?.series !== series) this.endLiveRun();
    this.clearLostResults(series);

    // The count above the list is that of the newest test run, so it must not stay another task's.
    if (!this.live && (isOtherTask || items.rows.some((row) => results.needsReporting(row, snapshot)))) this.replay();
    if (series && !this.live) {
      this.live = new LiveRun(series, this.testRun(series.request), results);
      if (series.activity !== IDLE) this.live.catchUp(items.rows);
    }
    this.live?.show(items.rows, snapshot);
    this.live?.writeOutput(items.rows);
    // Once outdated in a test run, an item stays so, even if it runs again there.
    results.markOutdated(items.rows.filter(({ item }) => !this.live?.testRun.includes(item)));
  }

  /** For a series that began, ended or wrote output. Output is frequent, so it redraws nothing. */
  showSeries(): void {
    if (this.live?.series !== this.series) this.show(this.snapshot);
    else this.live?.writeOutput(this.items.rows);
  }

  dispose(): void {
    this.endLiveRun();
    this.controller.dispose();
  }

  /** A cancelled series is over at once: a second click on Cancel makes the editor drop what is reported later. */
  private get series(): Series | undefined {
    const series = this.runs.current;
    return series?.abort.signal.aborted ? undefined : series;
  }

  private endLiveRun(): void {
    const { live, items } = this;
    if (!live) return;
    this.live = undefined;
    live.end(items.rows, this.snapshot);
    for (const { item, test } of items.rows) if (!test.run && live.testRun.includes(item)) items.forget(item);
    items.show(this.snapshot, IDLE);
  }

  /** Such as those whose history was deleted. */
  private clearLostResults(series: Series | undefined): void {
    const lost = this.items.rows.filter(({ item, test }) => !test.run && this.results.has(item));
    if (lost.length === 0 || series) return;
    for (const { item } of lost) this.items.forget(item);
    this.items.show(this.snapshot, IDLE);
    this.replay();
  }

  /** Gives the view every result that holds, in one test run, so that its count is the task's. */
  private replay(request?: vscode.TestRunRequest): void {
    const { snapshot, results } = this;
    const rows = this.items.rows.filter(
      (row) => request ?? (row.test.isCurrent || results.needsReporting(row, snapshot)),
    );
    const testRun = this.testRun(request);
    results.replay(testRun, rows, snapshot);
    testRun.end();
  }

  private testRun(asked: vscode.TestRunRequest | undefined): TestRun {
    const own = new vscode.TestRunRequest(undefined, undefined, this.profile, false, true);
    const request = asked && this.unanswered.delete(asked) ? asked : own;
    const run = this.controller.createTestRun(request, asLabel(titleOf(this.snapshot)), false);
    run.token.onCancellationRequested(() => this.runs.cancel());
    return new TestRun(run);
  }

  private async run(request: vscode.TestRunRequest): Promise<void> {
    const isWanted = ({ item }: Row): boolean =>
      (request.include?.includes(item) ?? true) && !request.exclude?.includes(item);
    const commands = new Set(this.items.rows.filter(isWanted).map(({ test }) => test.command));
    this.unanswered.add(request);
    try {
      await this.runs.run([...commands], request);
    } catch (error) {
      showError(messageOf(error));
    }
    // Nothing ran, as when the task waits for approval. The editor has begun a test run all the same, and would count 0/0.
    if (this.unanswered.has(request) && !this.live) {
      this.replay(request);
      this.results.markOutdated(this.items.rows);
    }
    this.unanswered.delete(request);
  }
}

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
