import { codeSpan } from "../task/commands";
import { reflow } from "../task/model";
import type { Result, Snapshot } from "../judge/snapshot";
import {
  CHANGE_LETTERS,
  duration,
  FINDING_LABELS,
  runResult,
  STATE_LABELS,
  titleOf,
  toSecond,
  verdictLabel,
} from "./wording";

/** Text from the task or the diff stays text in a pull request: no markup, HTML or mention. */
const plain = (text: string): string =>
  reflow(text).replace(/[\\`*_[\]<>|#~&@]/g, (character) => `&#${character.charCodeAt(0)};`);
const code = (text: string): string => codeSpan(reflow(text)).replaceAll("|", "\\|");
const section = (title: string, lines: string[]): string[] =>
  lines.length > 0 ? [`### ${title}\n\n${lines.join("\n")}`] : [];

/** What the commands cannot settle. */
export function needsReviewer(snapshot: Snapshot): string[] {
  return [
    ...snapshot.criteria
      .filter(({ check, state }) => !check && state !== "confirmed")
      .map(({ number, text, state }) => `Criterion ${number} has no check (${state}): ${reflow(text)}`),
    ...snapshot.findings.map(({ kind, file, line, message }) => `${FINDING_LABELS[kind]}, ${file}:${line}: ${message}`),
  ];
}

/** A Markdown report for a pull request. `baseDifferences` compares the contract with the base branch's. */
export function reviewReport(snapshot: Snapshot, baseDifferences: string[]): string {
  const row = (what: string, command: string | null, { state, run }: Result): string =>
    `| ${STATE_LABELS[state]} | ${what} | ${command ? code(command) : "none"} | ${run ? `${plain(runResult(run))} (${duration(run.durationMs)})` : ""} |`;
  const rows = [
    ...snapshot.criteria.map((criterion) =>
      row(`${criterion.number}. ${plain(criterion.text)}`, criterion.check?.command ?? null, criterion),
    ),
    ...snapshot.verification.map((item) => row("Verification", item.command, item)),
  ];
  const bullets = (lines: string[]): string[] => lines.map((line) => `- ${plain(line)}`);
  const parts = [
    `## ${plain(titleOf(snapshot))}: ${verdictLabel({ ...snapshot, ended: null, verdict: baseDifferences.length > 0 ? "needs_review" : snapshot.verdict })}`,
    ...(snapshot.effectiveContract.goal ? [`**Goal:** ${plain(snapshot.effectiveContract.goal)}`] : []),
    ...section(
      "Results",
      rows.length > 0 ? ["| State | Criterion | Check | Run |", "| --- | --- | --- | --- |", ...rows] : [],
    ),
    ...section("The contract changed", bullets([...snapshot.differences, ...baseDifferences])),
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
  return `${parts.join("\n\n")}\n`;
}

/** What finishing writes into the task file. */
export function completionRecord(snapshot: Snapshot, at: string): string[] {
  const runs = new Set([...snapshot.criteria, ...snapshot.verification].flatMap(({ run }) => run ?? []));
  const files = snapshot.changes.map(({ file }) => codeSpan(file));
  const changed = !snapshot.repository
    ? "not tracked, outside git"
    : files.slice(0, 200).join(", ") + (files.length > 200 ? ` and ${files.length - 200} more` : "") || "none";
  const byPerson = snapshot.criteria.filter(({ check }) => !check).map(({ number }) => number);
  return [
    `Finished at ${toSecond(at)}${snapshot.hasCommands ? "" : ", no checks run"}`,
    `Changed files: ${changed}`,
    ...[...runs].map(
      (run) => `${codeSpan(run.command)} ${runResult(run)} at ${toSecond(run.at)} in ${duration(run.durationMs)}`,
    ),
    ...(byPerson.length > 0
      ? [`Confirmed by a person: ${byPerson.length === 1 ? "criterion" : "criteria"} ${byPerson.join(", ")}`]
      : []),
  ];
}
