import type { JudgedCriterion, Next, ProvenResult, Snapshot, State, Verdict } from "../judge/snapshot";
import { attemptText } from "../present/attempts";
import { differenceText, visible } from "../present/contract-text";
import { failuresOf, failureText, ownTestsText, proofLines, withoutEarlyFindings } from "../present/proof";
import { reasonText } from "../present/reasons";
import {
  CHANGE_LETTERS,
  confirmedBeforeText,
  FINDING_LABELS,
  heldText,
  homeOfRun,
  logPath,
  MOVED,
  overclaims,
  patchPath,
  progressOf,
  runResult,
  showsTick,
  stateLabel,
  titleOf,
  verdictLabel,
  whatChanged,
  withId,
} from "../present/wording";
import { codeSpan } from "../task/commands";
import { constraintText, reflow, type Box } from "../task/model";
import { clip, listed, sentence } from "../task/text";
import { loopLines } from "./loop-text";
import { paint, type Colour } from "./output";

const COLOURS: Partial<Record<State, Colour>> = {
  verified: "green",
  confirmed: "green",
  failed: "red",
  setup_failed: "red",
  stale: "yellow",
  claimed: "yellow",
};

const VERDICT_COLOURS: Record<Verdict, Colour> = {
  done: "green",
  in_progress: "bold",
  needs_review: "yellow",
  hand_back: "yellow",
};

/** The command for a person's next move, where the reasons do not already say what to do. */
const HINTS: Partial<Record<Next["action"], string>> = {
  approve: 'No check runs until a person approves the task with "taskstate approve".',
  review_contract: 'A person can keep the change with "taskstate approve". "taskstate restore" undoes it.',
  fix_setup: 'Install or set up what is missing, then try again with "taskstate run".',
  allow_attempts: 'A person can allow more attempts with "taskstate retry".',
  answer_hand_back: 'After answering, a person lets the agent go on with "taskstate retry".',
  fetch_history: 'A person picks that commit with "taskstate base REF".',
  review_findings: 'Fix each, or a person can accept it with "taskstate accept ID".',
  confirm: 'A person who has seen it to be true confirms it with "taskstate confirm N".',
  finish: 'A person reviews the changes, and then runs "taskstate finish".',
};

const ENDED_ELSEWHERE =
  '"taskstate init" starts a new task, and "taskstate list" shows any others. A person reopens this one with "taskstate approve".';

const plain = (text: string): string => paint(undefined, reflow(text));
const section = (title: string, lines: string[]): string[] =>
  lines.length > 0 ? [[paint("bold", title), ...lines.map((line) => `  ${line}`)].join("\n")] : [];
function stateText(result: ProvenResult): string {
  const isUnproven = result.state === "verified" && !result.isProven;
  return paint(isUnproven ? "yellow" : (COLOURS[result.state] ?? "dim"), stateLabel(result));
}

const FAILURES_SHOWN = 3;

function resultLines(result: ProvenResult, indent: string): string[] {
  const { state, run, changed, ownTests, proof } = result;
  const dim = (text: string): string => paint("dim", indent + reflow(text));
  if (result.wasConfirmed) return [dim(confirmedBeforeText(changed))];
  if (state === "stale" && changed.length > 0) return [dim(whatChanged(changed))];
  if (run && (state === "failed" || state === "setup_failed"))
    return [
      dim(`${ownTests ? ownTestsText(ownTests) : runResult(run)}; log ${logPath(run.id, homeOfRun(run))}`),
      ...failuresOf(result).slice(0, FAILURES_SHOWN).map(failureText).map(dim),
    ];
  return proofLines(proof).flatMap(({ holds, text, explanation, run }) => [
    paint(holds ? "green" : "yellow", indent + text),
    ...(explanation ? [dim(`${explanation}${run === null ? "" : ` Log ${logPath(run)}`}`)] : []),
  ]);
}

export const findingLines = ({ findings }: Snapshot): string[] =>
  findings.map(({ id, kind, file, line, message, preexisting, run }) => {
    const diff = kind === "weakened_test" && run !== null ? ` The diff is in ${patchPath(run)}` : "";
    return plain(
      `${id} ${FINDING_LABELS[kind]}, ${file}:${line}: ${message}${preexisting ? " (already there at approval)" : ""}${diff}`,
    );
  });

/** What a run's own output does not show: each criterion's named tests, and its proof. */
export function criterionResultLines({ criteria, verification }: Snapshot): string[] {
  const lines = [
    ...criteria
      .filter(({ ownTests, proof }) => ownTests ?? proof)
      .flatMap((criterion) => [
        `${criterion.number}. ${plain(criterion.text)}  ${stateText(criterion)}`,
        ...resultLines(criterion, "   "),
      ]),
    ...verification
      .filter(({ proof }) => proofLines(proof).some(({ holds }) => !holds))
      .flatMap((item) => [`$ ${plain(visible(item.command))}  ${stateText(item)}`, ...resultLines(item, "   ")]),
  ];
  return lines.length > 0 ? [...lines, ""] : [];
}

export function afterRunLines(judged: Snapshot): string[] {
  const snapshot = withoutEarlyFindings(judged);
  return [...criterionResultLines(snapshot), ...verdictLines(snapshot), ...section("Findings", findingLines(snapshot))];
}

function sentBackLines({ sentBack, ended }: Snapshot): string[] {
  if (!sentBack || ended) return [];
  return [sentBack.why, ...(sentBack.isOpen ? [] : [`${sentence(whatChanged(sentBack.changed))}.`])].map(plain);
}

export function verdictLines(snapshot: Snapshot): string[] {
  const { verdict, attempts, task, checklist, ended } = snapshot;
  const progress = progressOf(snapshot).label;
  if (checklist && !ended) return [paint("bold", progress)];
  if (ended?.elsewhere) return [paint("bold", verdictLabel(snapshot)), `  ${ENDED_ELSEWHERE}`];
  // `verify --base` puts a reason of its own in place of the task's, and no command answers that one.
  const hint = snapshot.reasons.some(({ code }) => code === "base_differs") ? undefined : HINTS[snapshot.next.action];
  const used = attempts.max === null ? "" : `, ${attempts.used} of ${attempts.max} attempts used`;
  return [
    `${paint(VERDICT_COLOURS[verdict], verdictLabel(snapshot))} (${progress}${used})`,
    ...(overclaims(snapshot)
      ? [`  The status says "${plain(clip(task.status?.text ?? "", 60))}", but that is not proven.`]
      : []),
    ...(ended ? [] : snapshot.reasons.map((reason) => `  ${plain(reasonText(reason))}`)),
    ...(hint ? [`  ${hint}`] : []),
    ...(snapshot.isAdoptable ? [`  ${MOVED} A person takes them over with "taskstate adopt".`] : []),
  ];
}

const UNDER_BOX = "       ";

/** A box's own line and, while it is open, its details. Its group comes first, unless that is the group of the box above. */
function boxLines(box: Box, number: number, above: Box | undefined, state = ""): string[] {
  const mark = box.checked ? "x" : box.mark?.trim().replace(/^x$/i, "") || " ";
  const indent = "  ".repeat(Math.min(box.depth, 6));
  return [
    ...(box.group === above?.group ? [] : [paint("dim", `${reflow(box.group ?? "Under no heading")}:`)]),
    `${number}. ${indent}${plain(`[${mark}]`)} ${plain(withId(box))}${state}`,
    ...(box.checked ? [] : box.details.map((detail) => `${UNDER_BOX}${indent}- ${plain(detail)}`)),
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
  const countsTicked = ticked > TICKED_STEPS_SHOWN || (ticked > 0 && steps.length > STEPS_SHOWN);
  const shown = countsTicked ? open : numbered;
  const [firstLeft, ...left] = shown.slice(STEPS_SHOWN);
  return [
    ...(countsTicked ? [paint("dim", `${ticked} of ${steps.length} ticked, and not listed`)] : []),
    ...shown.slice(0, STEPS_SHOWN).flatMap(({ step, number }, index) => boxLines(step, number, shown[index - 1]?.step)),
    ...(firstLeft ? [paint("dim", `and ${left.length + 1} more in ${file}, from number ${firstLeft.number} on`)] : []),
  ];
}

const CHANGES_SHOWN = 20;

function changeLines({ changes }: Snapshot): string[] {
  const lines = changes
    .slice(0, CHANGES_SHOWN)
    .map(({ status, file, added, removed }) => plain(`${CHANGE_LETTERS[status]} ${file} (+${added} -${removed})`));
  return changes.length > CHANGES_SHOWN ? [...lines, `and ${changes.length - CHANGES_SHOWN} more`] : lines;
}

/** What a person signs by finishing. */
export function reviewText(snapshot: Snapshot): string {
  const criteria = snapshot.criteria.flatMap((criterion, index, all) =>
    criterionLines(criterion, all[index - 1], false),
  );
  return [
    ...section("Criteria", criteria),
    ...section("Accepted findings", findingLines({ ...snapshot, findings: snapshot.accepted })),
    ...section("Changes", changeLines(snapshot)),
  ].join("\n\n");
}

export function statusText(judged: Snapshot, file: string): string {
  const snapshot = withoutEarlyFindings(judged);
  const { task, checklist } = snapshot;
  const bullets = (items: { text: string }[]): string[] => items.map(({ text }) => `- ${plain(text)}`);
  const criteria = snapshot.criteria.flatMap((criterion, index, all) =>
    criterionLines(criterion, all[index - 1], checklist),
  );
  return [
    [
      `${paint("bold", reflow(titleOf(snapshot)))}  ${paint("dim", file)}`,
      ...(task.status ? [`Status: ${plain(clip(task.status.text, 200))}`] : []),
      ...(snapshot.holder ? [plain(sentence(heldText(snapshot.holder)))] : []),
      ...verdictLines(snapshot),
    ].join("\n"),
    ...section("Agent rounds", snapshot.loop && !snapshot.ended ? loopLines(snapshot.loop, snapshot) : []),
    ...section("Sent back", sentBackLines(snapshot)),
    ...section("Goal", task.goal ? [plain(task.goal.text)] : []),
    ...section("Changes to the task", snapshot.differences.map(differenceText).map(plain)),
    ...section("Criteria", criteria),
    ...section(
      "Other checks",
      snapshot.verification.flatMap((item) => [
        `$ ${plain(visible(item.command))}  ${stateText(item)}`,
        ...resultLines(item, "  "),
      ]),
    ),
    ...section("Findings", findingLines(snapshot)),
    ...section("Accepted findings", findingLines({ ...snapshot, findings: snapshot.accepted })),
    ...section(
      "Tests that changed since they were approved",
      snapshot.unpinnedTests.length > 0
        ? [
            plain(listed(snapshot.unpinnedTests, 8)),
            paint("dim", 'To review and approve them: "taskstate approve --pin-tests".'),
          ]
        : [],
    ),
    ...section("Changes", changeLines(snapshot)),
    ...section("Steps", stepLines(task.steps, file)),
    ...section(
      "Constraints",
      task.constraints.map((item) => `- ${plain(constraintText(item))}`),
    ),
    ...section(
      "Failed attempts",
      snapshot.failedAttempts
        .map(attemptText)
        .flatMap(({ change, result }) => [
          `- ${plain(change)}`,
          ...(result ? [paint("dim", `  ${reflow(result)}`)] : []),
        ]),
    ),
    ...section("Blockers", bullets(task.blockers)),
    ...section("Stop when", bullets(task.stopWhen)),
    ...section("Next step", task.nextStep ? [plain(task.nextStep.text)] : []),
    ...section(
      "Problems",
      snapshot.problems.map(({ line, message }) => plain(`${file}:${line}: ${message}`)),
    ),
    ...snapshot.notices.map((notice) => paint("dim", notice)),
  ].join("\n\n");
}
