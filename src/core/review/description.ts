import type { Definition } from "../approval/definition";
import { differenceText } from "../approval/wording";
import { attemptText } from "../attempts/wording";
import { listed, sentence } from "../common/text";
import type { Finding } from "../findings/finding";
import { opinionsReported } from "../opinion/wording";
import { failedBeforeNote, ownTestsText, proofLines } from "../proof/wording";
import { codeSpan } from "../task/commands";
import { changesBehaviour, demandOf } from "../task/kinds";
import { reflow } from "../task/model";
import { noteLines } from "../task/notes";
import { reasonText } from "../verdict/reasons";
import type { JudgedCriterion, ProvenResult, Snapshot } from "../verdict/snapshot";
import {
  commentText,
  fullName,
  hasNoChanges,
  placeOfFinding,
  stateLabel,
  stepLeftText,
  titleOf,
  whatChanged,
} from "../verdict/wording";
import { changeLines, closingPhrases, inertPieces, reportSection, reportText } from "./report";

const CODE_SPAN = /((?<!`)(`+)(?!`).*?(?<!`)\2(?!`))/;

const NO_LONGER_DONE = "Done when it was finished, but not on the code as it is now";
const NOT_DONE_HERE = "Done in another worktree, but not on the code here. Merge that work, or ask there";

/** An underscore inside a word, as in `snake_case`, is no markup. */
const MARKUP = /[\\`*[\]<>~&]|(?<![\p{L}\d])_|_(?![\p{L}\d])/gu;

const escaped = (text: string): string => text.replace(MARKUP, "\\$&");

/** Two code spans that touch would be read as one. */
const apart = (left: string, right: string): string =>
  left.endsWith("`") && right.startsWith("`") ? `${left} ${right}` : left + right;

/** Users' text on one line. Its code spans stay, and nothing else becomes markup, a mention or a reference. */
function inline(text: string): string {
  // The pattern has two groups, so the parts come in threes: prose, a span, its backticks.
  const parts = reflow(text)
    .split(CODE_SPAN)
    .filter((_, index) => index % 3 !== 2);
  return parts
    .flatMap((part, index) => (index % 2 === 0 ? inertPieces(part, escaped, codeSpan) : part))
    .reduce(apart, "");
}

/** Text at the start of an item could open a heading, a list or a rule. */
const item = (text: string): string => inline(text).replace(/^(\d*)([#+=.)-])/, "$1\\$2");
const code = (text: string): string => codeSpan(reflow(text));

/** Whoever reads the pull request is not the one who approved. */
const forReviewers = (text: string): string => text.replace("tests you approved", "approved tests");

function outcome(command: string, result: ProvenResult): string {
  const tests =
    result.ownTests && result.ownTests.code !== "unnamed" ? ` (${inline(ownTestsText(result.ownTests))})` : "";
  const notes = [...proofLines(result).map(({ text }) => forReviewers(text)), ...failedBeforeNote(result)];
  return [`${code(command)}: ${inline(stateLabel(result))}${tests}.`, ...notes.map(inline)].join(" ");
}

/** What a pass is worth: how it failed without the change, or that it was not seen to. */
function worthOf(criterion: JudgedCriterion, { requiresProof, kind }: Definition): string[] {
  const { check, state, proof } = criterion;
  if (!check || state !== "verified" || (requiresProof && !changesBehaviour(kind))) return [];
  if (proof?.baseline) return proofLines(criterion).flatMap(({ holds, explanation }) => (holds && explanation) || []);
  return [
    proof || check.guard
      ? "It only has to go on passing, so it shows no change."
      : "It was not tried without the change.",
  ];
}

/** Their passing says less than that of tests which were left alone. */
function changedTestsLines({ reapprovedTests, changes }: Snapshot): string[] {
  const files = changes.filter(({ file, status }) => status !== "added" && reapprovedTests.includes(file));
  return files.length > 0
    ? [
        `A person approved changes to ${listed(
          files.map(({ file }) => code(file)),
          20,
        )}.`,
      ]
    : [];
}

function criterionLines(criterion: JudgedCriterion, { definition, observations }: Snapshot): string[] {
  const { check, isProven } = criterion;
  const note = observations.find((each) => each.criterion === criterion.number)?.note;
  const text = fullName(criterion);
  const evidence = check ? outcome(check.command, criterion) : `No check. ${sentence(stateLabel(criterion))}.`;
  return [
    `- [${isProven ? "x" : " "}] ${inline(text)}`,
    `  - ${evidence}`,
    ...(note ? [`  - ${item(note)}`] : []),
    ...worthOf(criterion, definition).map((line) => `  - ${inline(line)}`),
  ];
}

const findingLine = (finding: Finding): string => `- ${code(placeOfFinding(finding))}: ${inline(finding.message)}`;

/** What keeps the task from being done, so that no description passes for more than was shown. */
function openPoints({ verdict, reasons, differences, checklist, ended }: Snapshot): string[] {
  if (ended?.how === "cancel") return ["- The task was cancelled."];
  if (ended?.elsewhere) return ["- Its file says that it was finished. Nothing of that was verified here."];
  if (verdict === "done" || checklist) return [];
  return [...reasons.map(reasonText), ...differences.map(differenceText)].map((text) => `- ${item(text)}`);
}

/** A past task is not judged again, so all that is known of it is that the code has moved on. */
function sinceFinish({ changedSinceFinish }: Snapshot, present: Snapshot | undefined): string[] {
  if (present) return openPoints(present);
  return changedSinceFinish ? [`- ${item(sentence(whatChanged(changedSinceFinish)))}.`] : [];
}

/** GitHub closes an issue on these words, so they are passed on only for work that is done. */
function closedIssues(snapshot: Snapshot, present = snapshot): string[] {
  const isDone = (each: Snapshot): boolean => each.verdict === "done" && openPoints(each).length === 0;
  const texts = [titleOf(snapshot), snapshot.definition.goal, snapshot.task.description?.text];
  return isDone(snapshot) && isDone(present) && !present.changedSinceFinish
    ? [...new Set(closingPhrases(texts.join("\n")))]
    : [];
}

/** Until the person finishes the task, nobody has judged whether the change answers them. */
function sentBackLines({ sentBack, ended }: Snapshot): string[] {
  if (!sentBack || ended) return [];
  const since = sentBack.isOpen ? [] : [`- ${item(sentence(whatChanged(sentBack.changed)))}.`];
  const said = [sentBack.why, ...sentBack.comments.map(commentText)].filter(Boolean);
  return [...said.map((text) => `- ${item(text)}`), ...since];
}

/**
 * Markdown for a pull request, from what is recorded. A box is ticked only for a criterion that is proven. `present` is a
 * finished task on the code as it is now, which is what the pull request will hold.
 */
export function pullRequestDescription(snapshot: Snapshot, present?: Snapshot): string {
  const { criteria, verification, checklist, definition } = snapshot;
  const { goal } = definition;
  const isTitle = (text: string): boolean => reflow(text).replace(/\.$/, "") === titleOf(snapshot);
  const attempts = snapshot.failedAttempts
    .filter(({ isInCode }) => !isInCode)
    .map(attemptText)
    .flatMap(({ change, result }) => [`- ${item(change)}`, ...(result ? [`  - ${item(result)}`] : [])]);
  const parts = [
    `## ${inline(titleOf(snapshot))}`,
    ...(goal && !isTitle(goal) ? [`**Goal:** ${inline(goal)}`] : []),
    ...(definition.kind && definition.requiresProof && definition.criteria.some(({ check }) => check)
      ? [`**Kind:** ${definition.kind}. ${demandOf(definition.kind)}`]
      : []),
    ...closedIssues(snapshot, present),
    ...reportSection("Not done", openPoints(snapshot)),
    ...reportSection(snapshot.ended?.inOtherWorktree ? NOT_DONE_HERE : NO_LONGER_DONE, sinceFinish(snapshot, present)),
    ...reportSection("Sent back", sentBackLines(snapshot)),
    ...(checklist
      ? reportSection(
          "Checklist, with no checks run",
          criteria.map((box) => `- [${box.checked ? "x" : " "}] ${inline(fullName(box))}`),
        )
      : reportSection(
          "Criteria",
          criteria.flatMap((criterion) => criterionLines(criterion, snapshot)),
        )),
    ...reportSection(
      "Other checks",
      verification.map((check) => `- ${outcome(check.command, check)}`),
    ),
    ...reportSection(
      "Second opinion",
      opinionsReported(snapshot).map((text) => `- ${item(text)}`),
    ),
    ...reportSection("Changed files", hasNoChanges(snapshot) ? ["None."] : changeLines(snapshot)),
    ...reportSection("Changed tests", changedTestsLines(snapshot)),
    ...reportSection("Open findings", snapshot.findings.map(findingLine)),
    ...reportSection("Accepted findings", snapshot.accepted.map(findingLine)),
    ...reportSection(
      "Steps not done",
      checklist ? [] : snapshot.stepsLeft.map((step) => `- ${item(stepLeftText(step))}`),
    ),
    ...reportSection(
      "Notes",
      noteLines(snapshot.task).map((line) => `- ${item(line)}`),
    ),
    ...reportSection("Tried, and failed", attempts),
  ];
  return reportText(parts);
}
