// Results, findings and the verdict, as `status` and every command that runs checks print them.
import {
  changedSinceFinishText,
  clip,
  confirmedBeforeText,
  failedBeforeNote,
  failuresOf,
  failureText,
  findingText,
  hasNoChanges,
  homeOfRun,
  logPath,
  MOVED_NOTICE,
  overclaims,
  ownTestsText,
  patchPath,
  progressOf,
  proofLines,
  reasonText,
  reflow,
  runResult,
  stateLabel,
  verdictLabel,
  visible,
  whatChanged,
  withoutEarlyFindings,
  type Next,
  type ProvenResult,
  type Snapshot,
  type State,
  type Verdict,
} from "../../core";
import { oneLine, paint, section, type Colour } from "./terminal";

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
  answer_hand_back: 'A person answers with "taskstate retry ANSWER", which lets the agent go on.',
  fetch_history: 'A person picks that commit with "taskstate base REF".',
  review_findings: 'A person reviews them with "taskstate finish", which accepts what it shows.',
  write_failing_test:
    'Write the test, or name it with "taskstate tick N --tests NAME". A person changes the kind with "taskstate edit kind".',
  confirm: 'A person who has seen it to be true confirms it with "taskstate confirm N".',
  finish: 'A person reviews the changes, and then runs "taskstate finish".',
};

const ENDED_ELSEWHERE =
  '"taskstate init" starts a new task, and "taskstate list" shows any others. A person reopens this one with "taskstate approve".';

export function stateText(result: ProvenResult): string {
  const isUnproven = result.state === "verified" && !result.isProven;
  return paint(isUnproven ? "yellow" : (COLOURS[result.state] ?? "dim"), stateLabel(result));
}

const FAILURES_SHOWN = 3;

export function resultLines(result: ProvenResult, indent: string): string[] {
  const { state, run, changed, ownTests } = result;
  const dim = (text: string): string => paint("dim", indent + reflow(text));
  const old = failedBeforeNote(result).map(dim);
  if (result.wasConfirmed) return [dim(confirmedBeforeText(changed))];
  if (state === "stale" && changed.length > 0) return [dim(whatChanged(changed))];
  if (run && state !== "verified" && state !== "stale")
    return [
      dim(`${ownTests ? ownTestsText(ownTests) : runResult(run)}; log ${logPath(run.id, homeOfRun(run))}`),
      ...failuresOf(result).slice(0, FAILURES_SHOWN).map(failureText).map(dim),
    ];
  const ofProof = proofLines(result).flatMap(({ holds, text, explanation, run }) => [
    paint(holds ? "green" : "yellow", indent + oneLine(text)),
    ...(explanation ? [dim(`${explanation}${run === null ? "" : ` Log ${logPath(run)}`}`)] : []),
  ]);
  return [...ofProof, ...old];
}

export const findingLines = ({ findings }: Pick<Snapshot, "findings">): string[] =>
  findings.map((finding) => {
    const { id, kind, run } = finding;
    const diff = kind === "weakened_test" && run !== null ? ` The diff is in ${patchPath(run)}` : "";
    return oneLine(`${id} ${findingText(finding)}${diff}`);
  });

/** What a run's own output does not show: each criterion's named tests, and its proof. */
export function criterionResultLines({ criteria, verification }: Snapshot): string[] {
  const lines = [
    ...criteria
      .filter((criterion) => criterion.ownTests ?? criterion.proof ?? failedBeforeNote(criterion).length > 0)
      .flatMap((criterion) => [
        `${criterion.number}. ${oneLine(criterion.text)}  ${stateText(criterion)}`,
        ...resultLines(criterion, "   "),
      ]),
    ...verification
      .filter((item) => proofLines(item).length + failedBeforeNote(item).length > 0)
      .flatMap((item) => [`$ ${oneLine(visible(item.command))}  ${stateText(item)}`, ...resultLines(item, "   ")]),
  ];
  return lines.length > 0 ? [...lines, ""] : [];
}

export function afterRunLines(judged: Snapshot): string[] {
  const snapshot = withoutEarlyFindings(judged);
  // With no change, a notice may be what says why.
  const notices = hasNoChanges(snapshot) ? snapshot.notices.map((notice) => `  ${oneLine(notice)}`) : [];
  return [
    ...criterionResultLines(snapshot),
    ...verdictLines(snapshot),
    ...notices,
    ...section("Findings", findingLines(snapshot)),
  ];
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
      ? [`  The status says "${oneLine(clip(task.status?.text ?? "", 60))}", but that is not proven.`]
      : []),
    ...(ended ? [] : snapshot.reasons.map((reason) => `  ${oneLine(reasonText(reason))}`)),
    ...(snapshot.changedSinceFinish ? [`  ${oneLine(changedSinceFinishText(snapshot.changedSinceFinish))}`] : []),
    ...(hint ? [`  ${hint}`] : []),
    ...(snapshot.isAdoptable ? [`  ${MOVED_NOTICE} A person takes them over with "taskstate adopt".`] : []),
  ];
}
