import path from "node:path";
import * as vscode from "vscode";
import {
  failuresOf,
  ownTestsText,
  proofLines,
  runColour,
  runLine,
  runResult,
  visible,
  type Run,
  type Snapshot,
} from "../../../../core";
import { styled, withTerminalLineEnds } from "../../run/terminal";
import type { Row, Test } from "./items";

/** A result in the Testing view's own terms. */
interface Outcome {
  kind: "skipped" | "passed" | "failed" | "errored";
  run: Run;
  messages: vscode.TestMessage[];
}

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

/** A pass is green only once required proof has nothing against it. */
function outcomeOf(test: Test, snapshot: Snapshot): Outcome | undefined {
  const { run, state, isProven } = test;
  if (!run) return undefined;
  if (state === "failed" || state === "setup_failed") {
    const messages = failureMessages(test, run, snapshot.folder);
    return { kind: state === "failed" ? "failed" : "errored", run, messages };
  }
  if (state === "open") return { kind: "skipped", run, messages: [] };
  if (isProven || !snapshot.definition.requiresProof) return { kind: "passed", run, messages: [] };
  const messages = proofLines(test)
    .filter(({ holds }) => !holds)
    .map(({ text, explanation }) => new vscode.TestMessage(`${text} ${explanation ?? ""}`));
  return { kind: messages.length > 0 ? "failed" : "skipped", run, messages };
}

/** The time tells runs apart too, since their numbers start again when the history is deleted. */
const isSameRun = (one: Run, other: Run): boolean => one.id === other.id && one.at === other.at;

const isSameOutcome = (one: Outcome, other: Outcome | undefined): boolean =>
  one.kind === other?.kind && isSameRun(one.run, other.run);

/** Within a test run, the editor replaces an item's outcome only by one that comes later here. */
const PRECEDENCE: Outcome["kind"][] = ["passed", "skipped", "failed", "errored"];

type Phase = "enqueued" | "started";

/** One test run, and what it has been told of each item. */
export class TestRun {
  /** The items that are queued or running. */
  readonly waiting = new Map<vscode.TestItem, Phase>();
  private readonly precedence = new Map<vscode.TestItem, number>();

  constructor(private readonly run: vscode.TestRun) {}

  includes(item: vscode.TestItem): boolean {
    return this.waiting.has(item) || this.precedence.has(item);
  }

  wait(item: vscode.TestItem, phase: Phase): void {
    if (this.waiting.get(item) !== phase) this.run[phase](item);
    this.waiting.set(item, phase);
  }

  /** False if an earlier outcome of this test run hides it. */
  report(item: vscode.TestItem, { kind, run, messages }: Outcome): boolean {
    this.waiting.delete(item);
    const precedence = PRECEDENCE.indexOf(kind);
    if (precedence < (this.precedence.get(item) ?? 0)) return false;
    this.precedence.set(item, precedence);
    if (kind === "skipped") this.run.skipped(item);
    else if (kind === "passed") this.run.passed(item, run.durationMs);
    else this.run[kind](item, messages, run.durationMs);
    return true;
  }

  write(text: string, item?: vscode.TestItem): void {
    this.run.appendOutput(withTerminalLineEnds(text), undefined, item);
  }

  end(): void {
    this.run.end();
  }
}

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
