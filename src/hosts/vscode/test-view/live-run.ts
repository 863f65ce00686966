import type { Snapshot } from "../../../core/verdict/snapshot";
import { busyStatus, CANCELLED, type Series } from "../run/series";
import type { Row, Test } from "./items";
import type { Results } from "./results";
import type { TestRun } from "./test-run";

/** The editor lets no pass follow a result in one test run, so a pass that may run again, as for its proof, stays queued. */
const mayRunAgain = ({ state, isProven, proof }: Test): boolean =>
  state === "stale" || (state === "verified" && !isProven && !proof);

/** Follows a series in a test run, for as long as its task is in use. */
export class LiveRun {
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
