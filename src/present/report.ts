import { codeSpan } from "../task/commands";
import { reflow } from "../task/model";
import { count, listed } from "../task/text";
import type { Difference } from "../judge/contract";
import type { ProvenResult, Snapshot } from "../judge/snapshot";
import { differenceText } from "./contract-text";
import { ownTestsText, proofLines } from "./proof";
import { reasonText } from "./reasons";
import {
  fullName,
  CHANGE_LETTERS,
  checkWarnings,
  duration,
  FINDING_LABELS,
  runResult,
  stateLabel,
  titleOf,
  toSecond,
  verdictLabel,
} from "./wording";

/** Text from the task or the diff stays text in a pull request: no markup, HTML or mention. */
export const plain = (text: string): string =>
  reflow(text).replace(/[\\`*_[\]<>|#~&@]/g, (character) => `&#${character.charCodeAt(0)};`);
export const code = (text: string): string => codeSpan(reflow(text)).replaceAll("|", "\\|");
export const section = (title: string, lines: string[]): string[] =>
  lines.length > 0 ? [`### ${title}\n\n${lines.join("\n")}`] : [];

/** What the commands cannot settle. */
export function needsReviewer(snapshot: Snapshot): string[] {
  return [
    ...snapshot.criteria
      .filter(({ check, state }) => !check && state !== "confirmed")
      .map(
        (criterion) =>
          `Criterion ${criterion.number} has no check (${stateLabel(criterion)}): ${reflow(fullName(criterion))}`,
      ),
    ...snapshot.findings.map(({ kind, file, line, message }) => `${FINDING_LABELS[kind]}, ${file}:${line}: ${message}`),
    ...(snapshot.repository?.historyTooShort ? [reasonText({ code: "short_history" })] : []),
  ];
}

export const RESULTS_HEAD = ["| State | Criterion | Check | Run |", "| --- | --- | --- | --- |"];

export function resultRow(what: string, command: string | null, result: ProvenResult): string {
  const { run, ownTests, proof } = result;
  const outcome = run && `${plain(ownTests ? ownTestsText(ownTests) : runResult(run))} (${duration(run.durationMs)})`;
  const cell = [outcome, ...proofLines(proof).map(({ text }) => plain(text))].filter(Boolean).join(". ");
  return `| ${stateLabel(result)} | ${what} | ${command ? code(command) : "none"} | ${cell} |`;
}

/** A report is often printed, and control characters would steer the terminal. */
export const reportText = (parts: string[]): string =>
  `${parts.join("\n\n").replace(/[^\P{Cc}\n]|\p{Bidi_Control}/gu, "\uFFFD")}\n`;

/** A Markdown report for a pull request. `baseDifferences` compares the contract with the base branch's. */
export function reviewReport(snapshot: Snapshot, baseDifferences: Difference[]): string {
  const rows = [
    ...snapshot.criteria.map((criterion) =>
      resultRow(`${criterion.number}. ${plain(fullName(criterion))}`, criterion.check?.command ?? null, criterion),
    ),
    ...snapshot.verification.map((item) => resultRow("Other check", item.command, item)),
  ];
  const bullets = (lines: string[]): string[] => lines.map((line) => `- ${plain(line)}`);
  const changed: Partial<Snapshot> = { verdict: "needs_review", reasons: [{ code: "contract_changed" }] };
  const parts = [
    `## ${plain(titleOf(snapshot))}: ${plain(verdictLabel({ ...snapshot, ...(baseDifferences.length > 0 ? changed : {}), ended: null }))}`,
    ...(snapshot.effectiveContract.goal ? [`**Goal:** ${plain(snapshot.effectiveContract.goal)}`] : []),
    ...section("Results", rows.length > 0 ? [...RESULTS_HEAD, ...rows] : []),
    ...section("Changes to the task", bullets([...snapshot.differences, ...baseDifferences].map(differenceText))),
    ...section("Warnings", bullets(checkWarnings(snapshot.problems))),
    ...section("Needs a reviewer", bullets(needsReviewer(snapshot))),
    ...section(
      "Changed files",
      snapshot.changes
        .slice(0, 200)
        .map(
          ({ status, file, added, removed }) =>
            `- ${CHANGE_LETTERS[status]} ${codeSpan(reflow(file))} (+${added} -${removed})`,
        ),
    ),
  ];
  return reportText(parts);
}

/** Whether a text is a report of ours, which the next one may replace. */
export const isReviewReport = (text: string): boolean =>
  /^## .*: (?:In progress|Needs you: .*|Needs review|Handed back|Done|Done, no checks run)\r?\n/.test(text) ||
  /^## Task State: .*\s+Compared with `\w+`/.test(text);

const FILES_NAMED = 200;

function changedFilesText({ repository, changes }: Snapshot): string {
  if (!repository) return "not tracked, outside git";
  const files = changes.flatMap(({ file, preexisting }) => (preexisting ? [] : codeSpan(file)));
  const others = changes.length - files.length;
  const note = others > 0 ? ` (${count(others, "other file")} had changed before the task was approved)` : "";
  return (listed(files, FILES_NAMED) || "none") + note;
}

/** Whether a line of the completion record is one that finishing writes, and not a person's note. */
export const isRecordLine = (line: string): boolean =>
  /^(?:Finished (?:again )?at \d|Changed files: |Accepted by a person: |Confirmed by a person: criteri|Proof of criterion \d|`.*` exited 0 at \d)/s.test(
    line,
  );

/** What finishing writes into the task file. */
export function completionRecord(snapshot: Snapshot, at: string, isAgain: boolean): string[] {
  const runs = new Set([...snapshot.criteria, ...snapshot.verification].flatMap(({ run }) => run ?? []));
  const byPerson = snapshot.criteria.filter(({ check }) => !check).map(({ number }) => number);
  const when = `at ${toSecond(at)}${snapshot.hasCommands ? "" : ", no checks run"}`;
  return [
    isAgain ? `Finished again ${when}. The lines above are of an earlier finish` : `Finished ${when}`,
    `Changed files: ${changedFilesText(snapshot)}`,
    ...[...runs].map(
      (run) => `${codeSpan(run.command)} ${runResult(run)} at ${toSecond(run.at)} in ${duration(run.durationMs)}`,
    ),
    ...snapshot.criteria.flatMap(({ number, proof, isProven }) => {
      const lines = proofLines(proof);
      const wasAccepted = snapshot.effectiveContract.requiresProof && isProven && lines.some(({ holds }) => !holds);
      const words = [...lines.map(({ text }) => text), ...(wasAccepted ? ["A person accepted this."] : [])];
      return lines.length > 0 ? `Proof of criterion ${number}: ${words.join(" ")}` : [];
    }),
    ...snapshot.accepted.map(
      ({ file, line, message }) => `Accepted by a person: ${codeSpan(reflow(`${file}:${line} ${message}`))}`,
    ),
    ...(byPerson.length > 0
      ? [`Confirmed by a person: ${byPerson.length === 1 ? "criterion" : "criteria"} ${byPerson.join(", ")}`]
      : []),
  ];
}
