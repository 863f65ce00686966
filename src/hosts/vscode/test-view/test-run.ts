import type * as vscode from "vscode";
import { withTerminalLineEnds } from "../run/terminal";
import type { Outcome } from "./outcome";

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
