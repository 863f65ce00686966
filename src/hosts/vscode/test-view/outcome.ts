import path from "node:path";
import * as vscode from "vscode";
import type { Run } from "../../../core/history/events";
import { failuresOf, ownTestsText, proofLines } from "../../../core/proof/wording";
import type { Snapshot } from "../../../core/verdict/snapshot";
import { runResult } from "../../../core/verdict/wording";
import type { Test } from "./items";

/** A result in the Testing view's own terms. */
export interface Outcome {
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
export function outcomeOf(test: Test, snapshot: Snapshot): Outcome | undefined {
  const { run, state, isProven, proof } = test;
  if (!run) return undefined;
  if (state === "failed" || state === "setup_failed") {
    const messages = failureMessages(test, run, snapshot.folder);
    return { kind: state === "failed" ? "failed" : "errored", run, messages };
  }
  if (isProven || !snapshot.effectiveContract.requiresProof) return { kind: "passed", run, messages: [] };
  const messages = proofLines(proof)
    .filter(({ holds }) => !holds)
    .map(({ text, explanation }) => new vscode.TestMessage(`${text} ${explanation ?? ""}`));
  return { kind: messages.length > 0 ? "failed" : "skipped", run, messages };
}

/** The time tells runs apart too, since their numbers start again when the history is deleted. */
export const isSameRun = (one: Run, other: Run): boolean => one.id === other.id && one.at === other.at;

export const isSameOutcome = (one: Outcome, other: Outcome | undefined): boolean =>
  one.kind === other?.kind && isSameRun(one.run, other.run);
