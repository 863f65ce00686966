import type { Difference } from "../approval/definition";
import { differenceText } from "../approval/wording";
import { digest } from "../common/digest";
import { listed } from "../common/text";
import { plainText } from "../findings/change";
import { opinionsReported } from "../opinion/wording";
import { failedBeforeNote, ownTestsText, proofLines } from "../proof/wording";
import { codeSpan } from "../task/commands";
import { reflow } from "../task/model";
import { reasonText } from "../verdict/reasons";
import type { ProvenResult, Snapshot } from "../verdict/snapshot";
import {
  CHANGE_LETTERS,
  checkWarnings,
  duration,
  findingText,
  fullName,
  runResult,
  stateLabel,
  titleOf,
  verdictLabel,
} from "../verdict/wording";

// GitHub acts on references and mentions after it has read the Markdown, so no escape stops it. Only code does.

/** The address of an issue or a pull request, `owner/repo#7`, `#7` or `GH-7`. Each part is bounded, as the text is not. */
const ISSUE = String.raw`https?://[\w.:/-]{1,200}?/(?:issues|pull|merge_requests)/\d+|(?:[\w.-]{1,100}/[\w.-]{1,100})?#\d+|(?<![\p{L}\d])GH-\d+`;
const MENTION = String.raw`(?<![\p{L}\d])@[\w-]+(?:/[\w-]+)?`;

const REFERENCE = new RegExp(`(${ISSUE}|${MENTION})`, "iu");
const CLOSING = new RegExp(String.raw`(?<=^|[.!?] )(?:fix(?:e[sd])?|(?:close|resolve)[sd]?):? +(?:${ISSUE})`, "gimu");

/** A text in pieces that close no issue and call nobody: each reference as code, and the rest as prose. */
export const inertPieces = (
  text: string,
  asProse: (text: string) => string,
  asCode: (text: string) => string,
): string[] => text.split(REFERENCE).map((piece, index) => (index % 2 === 0 ? asProse(piece) : asCode(piece)));

/** The sentences that begin as "Fixes #7" does, up to their reference. */
export const closingPhrases = (text: string): string[] => text.match(CLOSING) ?? [];

const asEntities = (text: string): string =>
  text.replace(/[\\`*_[\]<>|#~&@]/g, (character) => `&#${character.charCodeAt(0)};`);

/** Text from the task or the diff stays text in a pull request: no markup, HTML, mention or reference. */
export const plain = (text: string): string =>
  inertPieces(reflow(text), asEntities, (reference) => `<code>${asEntities(reference)}</code>`).join("");
export const code = (text: string): string => codeSpan(reflow(text)).replaceAll("|", "\\|");
export const reportSection = (title: string, lines: string[]): string[] =>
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
    ...snapshot.findings.map(findingText),
    ...(snapshot.repository?.historyTooShort ? [reasonText({ code: "short_history" })] : []),
  ];
}

const FILES_LISTED = 200;

export const UNREVIEWED = "committed before the task was approved, and not reviewed";

export const unreviewedNotice = (files: string[]): string[] =>
  files.length > 0
    ? [`Changes to ${listed(files, 10)} were ${UNREVIEWED}. To review them, measure changes from an earlier commit.`]
    : [];

export function changeLines({ changes, unreviewed }: Snapshot): string[] {
  const lines = changes.slice(0, FILES_LISTED).map(({ status, file, added, removed, preexisting }) => {
    const note = preexisting ? ", changed before the task was approved" : "";
    return `- ${CHANGE_LETTERS[status]} ${codeSpan(reflow(file))} (+${added} -${removed}${note})`;
  });
  return [
    ...lines,
    ...(changes.length > FILES_LISTED ? [`- and ${changes.length - FILES_LISTED} more`] : []),
    ...unreviewed.map((file) => `- ${codeSpan(reflow(file))} (${UNREVIEWED})`),
  ];
}

export const RESULTS_HEAD = ["| State | Criterion | Check | Run |", "| --- | --- | --- | --- |"];

export function resultRow(what: string, command: string | null, result: ProvenResult): string {
  const { run, ownTests } = result;
  const outcome = run && `${plain(ownTests ? ownTestsText(ownTests) : runResult(run))} (${duration(run.durationMs)})`;
  const notes = [...proofLines(result).map(({ text }) => text), ...failedBeforeNote(result)];
  const cell = [outcome && `${outcome}${notes.length > 0 ? "." : ""}`, ...notes.map(plain)].filter(Boolean).join(" ");
  return `| ${stateLabel(result)} | ${what} | ${command ? code(command) : "none"} | ${cell} |`;
}

/** A report is often printed, and control characters would steer the terminal. */
export const reportText = (parts: string[]): string =>
  `${parts.join("\n\n").replace(/[^\P{Cc}\n]|\p{Bidi_Control}/gu, "\uFFFD")}\n`;

/** A Markdown report for a pull request. `baseDifferences` compares the definition with the base branch's. */
export function reviewReport(snapshot: Snapshot, baseDifferences: Difference[]): string {
  const rows = [
    ...snapshot.criteria.map((criterion) =>
      resultRow(`${criterion.number}. ${plain(fullName(criterion))}`, criterion.check?.command ?? null, criterion),
    ),
    ...snapshot.verification.map((item) => resultRow("Other check", item.command, item)),
  ];
  const bullets = (lines: string[]): string[] => lines.map((line) => `- ${plain(line)}`);
  const changed: Partial<Snapshot> = { verdict: "needs_review", reasons: [{ code: "contract_changed" }] };
  const verdict = verdictLabel({ ...snapshot, ...(baseDifferences.length > 0 ? changed : {}), ended: null });
  const parts = [
    `## ${plain(titleOf(snapshot))}: ${plain(verdict)}`,
    ...(snapshot.definition.goal ? [`**Goal:** ${plain(snapshot.definition.goal)}`] : []),
    ...reportSection("Results", rows.length > 0 ? [...RESULTS_HEAD, ...rows] : []),
    ...reportSection("Changes to the task", bullets([...snapshot.differences, ...baseDifferences].map(differenceText))),
    ...reportSection("Warnings", bullets(checkWarnings(snapshot.problems))),
    ...reportSection("Needs a reviewer", bullets(needsReviewer(snapshot))),
    ...reportSection("Second opinion", bullets(opinionsReported(snapshot))),
    ...reportSection("Changed files", changeLines(snapshot)),
  ];
  return reportText(parts);
}

const SEAL = /\n<!-- taskstate report (\w+) -->\n/;

/** A report with a last line that tells whether anyone has edited it. */
export const sealed = (report: string): string => `${report}\n<!-- taskstate report ${digest(report, 8)} -->\n`;

/** Whether a text is a report of ours and nothing more, which the next one may replace. */
export function isReviewReport(written: string): boolean {
  const text = plainText(written);
  const seal = SEAL.exec(text);
  if (seal) return text.trimEnd() === sealed(text.slice(0, seal.index)).trimEnd();
  return (
    (/^## .*: (?:In progress|Needs you: .*|Needs review|Handed back|Done|Done, no checks run)\n/.test(text) &&
      text.includes(RESULTS_HEAD.join("\n"))) ||
    /^## Task State: .*\s+Compared with `\w+`/.test(text)
  );
}
