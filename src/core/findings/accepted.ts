import { notWithdrawn } from "../history/decisions";
import type { Acceptance } from "../history/events";
import type { TaskHistory } from "../history/task-history";
import type { Found } from "./change";

/** The tests as they are now. */
export interface PresentTests {
  /** As in `Version`. */
  version: string;
  /** When a file was last written, in milliseconds. */
  writtenAt(file: string): number;
}

/** The old rules whose findings still have their ids. */
const STILL_RAISED = /allowed paths|forbidden path|dependenc|as it was approved|that you approved/;

/**
 * Format 2 had a finding for each edit to a test. One that was accepted answers for its file's edits, for as long as the
 * file is as the person saw it. It answers for proof too, unless that was on and asked by itself.
 */
function coversEdits(acceptance: Acceptance, finding: Found, history: TaskHistory, tests: PresentTests): boolean {
  const { message, order, at } = acceptance;
  const { file, kind, inList, run } = finding;
  const hadProof = history.approvals.findLast((approval) => approval.order < order)?.contract.requiresProof;
  const isOfEdits = kind === "weakened_test" && (inList?.title === "Edited" || (run !== null && !hadProof));
  if (!isOfEdits || !message.startsWith(`${file}: `) || STILL_RAISED.test(message)) return false;
  const seen = history.runs.findLast((each) => each.order < order);
  return seen?.version.tests === tests.version || tests.writtenAt(file) <= Date.parse(at);
}

/** Tells what a person has accepted. */
export function acceptedIn(history: TaskHistory, tests: PresentTests | undefined): (finding: Found) => boolean {
  const acceptances = notWithdrawn(history.events, "accept");
  const ids = new Set(acceptances.flatMap(({ finding, parts = [finding] }) => parts));
  const old = acceptances.filter(({ isOfOldRules }) => isOfOldRules);
  return (finding) =>
    ids.has(finding.id) || (tests !== undefined && old.some((each) => coversEdits(each, finding, history, tests)));
}
