import type { Result, Snapshot, State, Verdict } from "../judge/snapshot";
import { attemptText } from "../present/attempts";
import { differenceText, visible } from "../present/contract-text";
import { reasonText } from "../present/reasons";
import {
  CHANGE_LETTERS,
  logPath,
  overclaims,
  progressOf,
  runResult,
  STATE_LABELS,
  titleOf,
  verdictLabel,
} from "../present/wording";
import { constraintText, reflow } from "../task/model";
import { clip, listed } from "../task/text";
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

const plain = (text: string): string => paint(undefined, reflow(text));
const section = (title: string, lines: string[]): string[] =>
  lines.length > 0 ? [[paint("bold", title), ...lines.map((line) => `  ${line}`)].join("\n")] : [];
const stateText = (state: State): string => paint(COLOURS[state] ?? "dim", STATE_LABELS[state]);

function resultLines({ state, run, changed }: Result, indent: string): string[] {
  if (state === "stale" && changed.length > 0) return [paint("dim", `${indent}changed since: ${listed(changed)}`)];
  return run && run.outcome !== "passed" ? [paint("dim", `${indent}${runResult(run)}; log ${logPath(run.id)}`)] : [];
}

export const findingLines = ({ findings }: Snapshot): string[] =>
  findings.map(({ id, kind, file, line, message, preexisting }) =>
    plain(`${id} ${kind} ${file}:${line} ${message}${preexisting ? " (already there at approval)" : ""}`),
  );

export function verdictLines(snapshot: Snapshot): string[] {
  const { verdict, attempts, task, checklist, ended } = snapshot;
  const progress = progressOf(snapshot).label;
  if (checklist && !ended) return [paint("bold", progress)];
  const used = attempts.max === null ? "" : `, ${attempts.used} of ${attempts.max} attempts used`;
  return [
    `${paint(VERDICT_COLOURS[verdict], verdictLabel(snapshot))}: ${progress}${used}`,
    ...(overclaims(snapshot)
      ? [`  The status says "${plain(clip(task.status?.text ?? "", 60))}", but that is not proven.`]
      : []),
    ...(ended ? [] : snapshot.reasons.map((reason) => `  ${plain(reasonText(reason))}`)),
    ...(snapshot.next.action === "approve" && verdict === "in_progress"
      ? ["  No check runs until a person approves the contract."]
      : []),
  ];
}

export function statusText(snapshot: Snapshot, file: string): string {
  const { task, checklist } = snapshot;
  const bullets = (items: { text: string }[]): string[] => items.map(({ text }) => `- ${plain(text)}`);
  const box = ({ checked, mark }: { checked: boolean; mark: string | null }): string =>
    plain(`[${checked ? "x" : mark?.trim() || " "}]`);
  const criteria = snapshot.criteria.flatMap((criterion) => [
    `${criterion.number}. ${box(criterion)} ${plain(criterion.text)}${checklist ? "" : `  ${stateText(criterion.state)}`}`,
    ...(criterion.check ? [paint("dim", `       $ ${visible(criterion.check.command)}`)] : []),
    ...resultLines(criterion, "       "),
  ]);
  const changes = snapshot.changes
    .slice(0, 20)
    .map(({ status, file, added, removed }) => plain(`${CHANGE_LETTERS[status]} ${file} (+${added} -${removed})`));
  return [
    [
      `${paint("bold", reflow(titleOf(snapshot)))}  ${paint("dim", file)}`,
      ...(task.status ? [`Status: ${plain(clip(task.status.text, 200))}`] : []),
      ...verdictLines(snapshot),
    ].join("\n"),
    ...section("Goal", task.goal ? [plain(task.goal.text)] : []),
    ...section("Changes to the contract", snapshot.differences.map(differenceText).map(plain)),
    ...section("Criteria", criteria),
    ...section(
      "Verification",
      snapshot.verification.flatMap((item) => [
        `$ ${plain(visible(item.command))}  ${stateText(item.state)}`,
        ...resultLines(item, "  "),
      ]),
    ),
    ...section("Findings", findingLines(snapshot)),
    ...section("Changes", [
      ...changes,
      ...(snapshot.changes.length > 20 ? [`and ${snapshot.changes.length - 20} more`] : []),
    ]),
    ...section(
      "Steps",
      task.steps.map((step) => `${box(step)} ${plain(step.text)}`),
    ),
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
