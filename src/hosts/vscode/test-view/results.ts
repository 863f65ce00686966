import type * as vscode from "vscode";
import { visible } from "../../../core/approval/wording";
import type { Snapshot } from "../../../core/verdict/snapshot";
import { runColour, runLine } from "../../../core/verdict/wording";
import { styled } from "../run/terminal";
import type { Row } from "./items";
import { isSameOutcome, isSameRun, outcomeOf, type Outcome } from "./outcome";
import type { TestRun } from "./test-run";

/** The results that the Testing view has been given, which it offers no way to read back. */
export class Results {
  private readonly shown = new WeakMap<vscode.TestItem, Outcome>();
  private readonly outdated = new WeakSet<vscode.TestItem>();

  constructor(private readonly controller: vscode.TestController) {}

  has(item: vscode.TestItem): boolean {
    return this.shown.has(item);
  }

  /** Whether the view lacks a row's result. An outdated result is reported again once an undo makes it current. */
  needsReporting(row: Row, snapshot: Snapshot): boolean {
    const outcome = this.outcomeFor(row, snapshot);
    if (!outcome) return false;
    return !isSameOutcome(outcome, this.shown.get(row.item)) || (row.test.isCurrent && this.outdated.has(row.item));
  }

  report(testRun: TestRun, row: Row, snapshot: Snapshot): void {
    const outcome = this.outcomeFor(row, snapshot);
    if (!outcome) return;
    if (testRun.report(row.item, outcome)) this.shown.set(row.item, outcome);
    else this.shown.delete(row.item);
    this.outdated.delete(row.item);
  }

  /** Reports results that were not made here and now, with what is kept of their output. */
  replay(testRun: TestRun, rows: Row[], snapshot: Snapshot): void {
    const written = new Set<number>();
    for (const row of rows) {
      const { run } = row.test;
      if (run && !written.has(run.id)) {
        written.add(run.id);
        const excerpt = run.excerpt && `${run.excerpt}\n`;
        const heading = styled("bold", `$ ${visible(run.command)}`);
        testRun.write(`${heading}${excerpt}${styled(runColour(run), runLine(run))}\n`, row.item);
      }
      this.report(testRun, row, snapshot);
    }
  }

  /** Dims the results that are about other code. */
  markOutdated(rows: Row[]): void {
    const items = rows.flatMap(({ item, test }) =>
      test.run && !test.isCurrent && !this.outdated.has(item) ? item : [],
    );
    if (items.length > 0) this.controller.invalidateTestResults(items);
    for (const item of items) this.outdated.add(item);
  }

  /** A result that has become outdated keeps its icon, though its proof no longer holds. */
  private outcomeFor({ item, test }: Row, snapshot: Snapshot): Outcome | undefined {
    const shown = this.shown.get(item);
    return shown && test.run && !test.isCurrent && isSameRun(shown.run, test.run) ? shown : outcomeOf(test, snapshot);
  }
}
