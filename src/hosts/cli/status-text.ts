import {
  answerText,
  attemptText,
  CHANGE_LETTERS,
  clip,
  codeSpan,
  commentText,
  constraintText,
  differenceLines,
  hasNoChanges,
  heldText,
  notesOf,
  reflow,
  sentence,
  SHARED_CHANGES,
  showsTick,
  stepLeftText,
  titleOf,
  visible,
  whatChanged,
  withId,
  withoutEarlyFindings,
  type Box,
  type JudgedCriterion,
  type Snapshot,
} from "../../core";
import { loopLines } from "./loop";
import { findingLines, resultLines, stateText, verdictLines } from "./result-text";
import { opinionLines } from "./second-opinion";
import { oneLine, paint, section } from "./terminal";

function sentBackLines({ sentBack, ended }: Snapshot): string[] {
  if (!sentBack || ended) return [];
  const since = sentBack.isOpen ? [] : [`${sentence(whatChanged(sentBack.changed))}.`];
  return [sentBack.why, ...sentBack.comments.map(commentText), ...since].filter(Boolean).map(oneLine);
}

const UNDER_BOX = "       ";

/** A box's own line and, while it is open, its details. Its group comes first, unless that is the group of the box above. */
function boxLines(box: Box, number: number, above: Box | undefined, state = ""): string[] {
  // An open box keeps a mark such as "~". It loses an "x" that its check has overruled.
  const openMark = box.mark?.trim().replace(/^x$/i, "") || " ";
  const mark = box.checked ? "x" : openMark;
  const indent = "  ".repeat(Math.min(box.depth, 6));
  return [
    ...(box.group === above?.group ? [] : [paint("dim", `${reflow(box.group ?? "Under no heading")}:`)]),
    `${number}. ${indent}${oneLine(`[${mark}]`)} ${oneLine(withId(box))}${state}`,
    ...(box.checked ? [] : box.details.map((detail) => `${UNDER_BOX}${indent}- ${oneLine(detail)}`)),
  ];
}

function criterionLines(criterion: JudgedCriterion, above: Box | undefined, isChecklist: boolean): string[] {
  const { check, number, laterDetails } = criterion;
  const details = criterion.details.map((text) =>
    laterDetails.includes(text) ? `${text} (added since approval)` : text,
  );
  const dim = (text: string): string => paint("dim", UNDER_BOX + text);
  const state = isChecklist ? "" : `  ${stateText(criterion)}`;
  return [
    ...boxLines({ ...criterion, details, checked: showsTick(criterion) }, number, above, state),
    ...(check ? [dim(`$ ${visible(check.command)}`)] : []),
    ...(check?.tests.length ? [dim(`tests: ${visible(check.tests.map(codeSpan).join(", "))}`)] : []),
    ...(check?.guard ? [dim("passes before too")] : []),
    ...resultLines(criterion, UNDER_BOX),
  ];
}

const TICKED_STEPS_SHOWN = 10;
const STEPS_SHOWN = 50;

function stepLines(steps: Box[], file: string): string[] {
  const numbered = steps.map((step, index) => ({ step, number: index + 1 }));
  const open = numbered.filter(({ step }) => !step.checked);
  const ticked = steps.length - open.length;
  const hidesTicked = ticked > TICKED_STEPS_SHOWN || (ticked > 0 && steps.length > STEPS_SHOWN);
  const shown = hidesTicked ? open : numbered;
  const omitted = shown.slice(STEPS_SHOWN);
  const [firstOmitted] = omitted;
  return [
    ...(hidesTicked ? [paint("dim", `${ticked} of ${steps.length} ticked, and not listed`)] : []),
    ...shown.slice(0, STEPS_SHOWN).flatMap(({ step, number }, index) => boxLines(step, number, shown[index - 1]?.step)),
    ...(firstOmitted
      ? [paint("dim", `and ${omitted.length} more in ${file}, from number ${firstOmitted.number} on`)]
      : []),
  ];
}

const CHANGES_SHOWN = 20;
const NOTE_LINES_SHOWN = 30;

function changeLines({ changes }: Snapshot): string[] {
  const lines = changes
    .slice(0, CHANGES_SHOWN)
    .map(({ status, file, added, removed }) => oneLine(`${CHANGE_LETTERS[status]} ${file} (+${added} -${removed})`));
  return changes.length > CHANGES_SHOWN ? [...lines, `and ${changes.length - CHANGES_SHOWN} more`] : lines;
}

/** What the agents and the person said along the way. */
const memorySections = ({ task, answers, commits }: Snapshot): string[] => [
  ...section(
    "Commits",
    commits.map(({ id, subject }) => oneLine(`${id.slice(0, 8)} ${subject}`)),
  ),
  ...notesOf(task).flatMap(({ title, text }) =>
    section(reflow(title), text.split("\n").slice(-NOTE_LINES_SHOWN).map(oneLine)),
  ),
  ...section(
    "Answers",
    answers.map((answer) => oneLine(answerText(answer))),
  ),
];

/** What a person signs by finishing. The findings are put to them one by one. */
export function reviewText(snapshot: Snapshot): string {
  const criteria = snapshot.criteria.flatMap((criterion, index, all) =>
    criterionLines(criterion, all[index - 1], false),
  );
  return [
    ...section("Criteria", criteria),
    ...section("Accepted findings", findingLines({ ...snapshot, findings: snapshot.accepted })),
    ...section("Changes", hasNoChanges(snapshot) ? [paint("yellow", "No file has changed.")] : changeLines(snapshot)),
    ...(snapshot.sharesChanges && !hasNoChanges(snapshot) ? [paint("yellow", SHARED_CHANGES)] : []),
    ...section("Second opinion", snapshot.opinions.flatMap(opinionLines)),
    ...memorySections(snapshot),
    ...section(
      "Steps not done",
      snapshot.stepsLeft.map((step) => oneLine(`- ${stepLeftText(step)}`)),
    ),
    ...snapshot.notices.map((notice) => paint("yellow", notice)),
  ].join("\n\n");
}

export function statusText(judged: Snapshot, file: string): string {
  const snapshot = withoutEarlyFindings(judged);
  const { task, checklist } = snapshot;
  const bullets = (items: { text: string }[]): string[] => items.map(({ text }) => `- ${oneLine(text)}`);
  const criteria = snapshot.criteria.flatMap((criterion, index, all) =>
    criterionLines(criterion, all[index - 1], checklist),
  );
  return [
    [
      `${paint("bold", reflow(titleOf(snapshot)))}  ${paint("dim", file)}`,
      ...(snapshot.definition.kind ? [`Kind: ${snapshot.definition.kind}`] : []),
      ...(task.status ? [`Status: ${oneLine(clip(task.status.text, 200))}`] : []),
      ...(snapshot.holder ? [oneLine(sentence(heldText(snapshot.holder)))] : []),
      ...verdictLines(snapshot),
    ].join("\n"),
    ...section("Agent rounds", snapshot.loop && !snapshot.ended ? loopLines(snapshot.loop, snapshot) : []),
    ...section("Second opinion", snapshot.opinions.flatMap(opinionLines)),
    ...section("Sent back", sentBackLines(snapshot)),
    ...section("Goal", task.goal ? [oneLine(task.goal.text)] : []),
    ...section("Changes to the task", differenceLines(snapshot.differences).map(oneLine)),
    ...section("Criteria", criteria),
    ...section(
      "Other checks",
      snapshot.verification.flatMap((item) => [
        `$ ${oneLine(visible(item.command))}  ${stateText(item)}`,
        ...resultLines(item, "  "),
      ]),
    ),
    ...section("Findings", findingLines(snapshot)),
    ...section("Accepted findings", findingLines({ ...snapshot, findings: snapshot.accepted })),
    ...section("Changes", changeLines(snapshot)),
    ...memorySections(snapshot),
    ...section("Steps", stepLines(task.steps, file)),
    ...section(
      "Constraints",
      task.constraints.map((item) => `- ${oneLine(constraintText(item))}`),
    ),
    ...section(
      "Failed attempts",
      snapshot.failedAttempts
        .map(attemptText)
        .flatMap(({ change, result }) => [
          `- ${oneLine(change)}`,
          ...(result ? [paint("dim", `  ${reflow(result)}`)] : []),
        ]),
    ),
    ...section("Blockers", bullets(task.blockers)),
    ...section("Stop when", bullets(task.stopWhen)),
    ...section("Next step", task.nextStep ? [oneLine(task.nextStep.text)] : []),
    ...section(
      "Problems",
      snapshot.problems.map(({ line, message }) => oneLine(`${file}:${line}: ${message}`)),
    ),
    ...snapshot.notices.map((notice) => paint("dim", notice)),
  ].join("\n\n");
}
