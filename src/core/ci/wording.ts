import { differenceText, visible } from "../approval/wording";
import { clip, count, listed } from "../common/text";
import { failedBeforeText } from "../proof/doubts";
import { failuresOf, failureText, ownTestsText } from "../proof/wording";
import { codeSpan } from "../task/commands";
import { reflow } from "../task/model";
import type { ProvenResult } from "../verdict/snapshot";
import { FINDING_LABELS, runResult } from "../verdict/wording";
import { gravestOf, WEIGHTS, type Remark, type Skip, type Subject, type Weight } from "./plan";
import { checksOfPlan, type CiTask } from "./results";

/** All that `ci` found. */
export interface CiOutcome {
  base: string;
  tasks: CiTask[];
  changedCode: string[];
  uncommitted: string[];
  isReviewed: boolean;
}

export const WEIGHT_LABELS: Record<Weight, string> = {
  unreadable: "Cannot be read",
  failed: "Failed",
  review: "Needs a maintainer's review",
  note: "For the reviewer",
};

export const SKIP_LABELS: Record<Skip, string> = {
  untouched: "It is open, and this branch does not change it",
  only_notes: "This branch changes only its notes, and no code",
  ended: "It had ended before this branch",
  cancelled: "Its file says that it is cancelled",
  planned: "Its status says that it is only planned",
  plain_list: "It is another tool's list, with no check in the file",
  gone: "It is no longer there",
  unreadable: "It cannot be read",
};

const folderText = (folder: string): string => (folder ? codeSpan(folder) : "the root folder");

function notPassedText(command: string, result: ProvenResult): string {
  const { state, run, ownTests, changed } = result;
  const name = codeSpan(clip(visible(command), 200));
  if (!run) return `${name} did not run.`;
  if (state === "stale")
    return `${name} passed, but ${listed(changed) || "the code"} changed while the checks ran. Have git ignore what they write.`;
  const failures = failuresOf(result).slice(0, 3).map(failureText);
  const how = state === "setup_failed" ? "could not run" : "failed";
  return [`${name} ${how}, ${ownTests ? ownTestsText(ownTests) : runResult(run)}.`, ...failures].join(" ");
}

export function remarkText(remark: Subject): string {
  switch (remark.code) {
    case "problem":
      return remark.message;
    case "deleted":
      return "This task was open at the base, and its file is gone. Keep the file, with its completion record.";
    case "replaced":
      return "This task was open at the base, and its file now holds another. Give the new task a file of its own.";
    case "cancelled":
      return "This task was open at the base, and now says that it is cancelled.";
    case "new":
      return "The task is new, so its criteria and checks are the author's own. Read them.";
    case "says_finished":
      return "The file has a completion record. Anyone can write one, so it was not counted.";
    case "nothing_proven":
      return "No check of this task has to fail without the change, so none shows that the change does anything.";
    case "kind":
      return `Its kind is ${remark.kind}, so no check had to fail without the change. See that this fits the work.`;
    case "no_new_test":
      return "Its kind is tests, and no test was added or changed.";
    case "failed_before":
      return failedBeforeText(remark.names);
    case "only_plans":
      return 'This branch changes no code. If it only plans the task, untick its boxes and set its status to "planned".';
    case "no_change":
      return 'This branch changes no code, and no check has to fail without a change. If it only plans the task, set its status to "planned".';
    case "no_proof":
      return "The checks passed, but their proof was not completed.";
    case "own_test_files":
      return "The task itself says which files are tests. Only those were run as the base has them.";
    case "moved":
      return `It was moved from ${codeSpan(remark.from)}.`;
    case "other_folder":
      return `Its checks ran in ${folderText(remark.from)} at the base, and will now run in ${folderText(remark.to)}.`;
    case "differs":
      return `Since the base: ${differenceText(remark.difference)}.`;
    case "no_check":
      return `Criterion ${remark.number} has no check (${remark.isTicked ? "ticked" : "not ticked"}): ${reflow(remark.text)}`;
    case "weak_proof":
      return `Without the change the tests of criterion ${remark.number} do not even load, so read them to see that they test it.`;
    case "not_passed":
      return notPassedText(remark.command, remark.result);
    case "finding":
      return `${FINDING_LABELS[remark.finding.kind]}: ${remark.finding.message}`;
  }
}

export const taskTitle = ({ version }: Pick<CiTask, "version">): string =>
  reflow((version.reading.task.title ?? version.reading.task.id)?.text ?? version.path);

export const remarksOf = ({ tasks }: CiOutcome): Remark[] => tasks.flatMap(({ remarks }) => remarks);

/** The remarks of each weight that has any, the gravest first. Criteria that share a check say the same only once. */
export function byWeight(remarks: Remark[]): [Weight, Remark[]][] {
  const keyOf = (remark: Remark): string => {
    const line = remark.code === "not_passed" ? null : remark.line;
    return JSON.stringify([remark.file, line, remarkText(remark)]);
  };
  const firsts = new Map<string, Remark>();
  for (const remark of remarks) {
    const key = keyOf(remark);
    if (!firsts.has(key)) firsts.set(key, remark);
  }
  const distinct = [...firsts.values()];
  return WEIGHTS.map((weight): [Weight, Remark[]] => [
    weight,
    distinct.filter((remark) => remark.weight === weight),
  ]).filter(([, own]) => own.length > 0);
}

/** What a green job leaves to the reviewer. */
function openPoints(outcome: CiOutcome): string[] {
  const remarked = (code: Remark["code"]): number => remarksOf(outcome).filter((each) => each.code === code).length;
  const planned = outcome.tasks.filter(({ skip }) => skip === "planned").length;
  return [
    remarked("no_check") > 0 && `${remarked("no_check")} with no check`,
    planned > 0 && `${count(planned, "task")} not run`,
    remarked("finding") > 0 && count(remarked("finding"), "finding"),
  ].filter((point) => point !== false);
}

/** It says "proven" only of what failed without the change. */
export function headline(outcome: CiOutcome): string {
  const gravest = gravestOf(remarksOf(outcome));
  if (gravest === "unreadable") return "A task file cannot be read";
  if (gravest === "failed") return "A check did not pass";
  if (gravest === "review") return outcome.isReviewed ? "Passed on a maintainer's review" : WEIGHT_LABELS.review;
  const checks = outcome.tasks.flatMap((task) => (task.snapshot ? checksOfPlan(task, task.snapshot) : []));
  if (checks.length === 0) return "No check was run, so nothing is proven";
  const proven = checks.filter(({ result }) => result.proof?.baseline?.result === "fails").length;
  let passed = remarksOf(outcome).some(({ code }) => code === "kind") ? "Passed" : "Passed, but no criterion is proven";
  if (proven > 0) passed = `Passed, with ${count(proven, "criterion", "criteria")} proven`;
  const open = openPoints(outcome);
  return open.length > 0 ? `${passed} (${open.join(", ")})` : passed;
}

/** What holds for the branch as a whole. */
export function branchNotes({ tasks, changedCode, uncommitted }: CiOutcome): string[] {
  const workflows = changedCode.filter((file) => file.startsWith(".github/workflows/"));
  return [
    ...(tasks.every(({ skip }) => skip === "untouched") ? ["This branch adds or changes no task."] : []),
    ...(uncommitted.length > 0 ? [`This includes changes that are not committed, in ${listed(uncommitted)}.`] : []),
    ...(workflows.length > 0 ? [`This branch changes ${listed(workflows)}, and so could have changed this job.`] : []),
  ];
}
