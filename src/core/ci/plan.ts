import {
  commandsOf,
  definitionOf,
  differencesBetween,
  hasToFail,
  signatureOf,
  wordsIn,
  type Definition,
  type Difference,
} from "../approval/definition";
import type { Found } from "../findings/change";
import type { Kind } from "../task/kinds";
import type { Task } from "../task/model";
import { endingInFile, statusCategory } from "../task/status";
import type { ProvenResult } from "../verdict/snapshot";
import { loosens } from "./loosening";
import { weakenedTestsOf, type CodeChange } from "./open-tests";
import { pairUp, sameGoal, type TaskPair, type TaskVersion } from "./pairs";

export const WEIGHTS = ["unreadable", "failed", "review", "note"] as const;
export type Weight = (typeof WEIGHTS)[number];

export type Subject =
  | { code: "problem"; message: string }
  | { code: "deleted" | "replaced" | "cancelled" | "new" | "says_finished" | "nothing_proven" | "only_plans" }
  | { code: "no_proof" | "own_test_files" | "no_change" | "no_new_test" }
  | { code: "kind"; kind: Kind }
  | { code: "failed_before"; names: string[] }
  | { code: "moved"; from: string }
  | { code: "other_folder"; from: string; to: string }
  | { code: "differs"; difference: Difference }
  | { code: "no_check"; number: number; text: string; isTicked: boolean }
  | { code: "weak_proof"; number: number }
  | { code: "not_passed"; command: string; result: ProvenResult }
  | { code: "finding"; finding: Pick<Found, "kind" | "message"> };

/** Something that `ci` has to say. Its file is from the repository's root. */
export type Remark = Subject & { weight: Weight; file: string; line: number };

/** What a remark does to the job, the gravest first. A person's review answers only `review`. */
export const gravestOf = (remarks: Remark[]): Weight =>
  WEIGHTS.find((weight) => remarks.some((remark) => remark.weight === weight)) ?? "note";

export interface Branch {
  atBase: TaskVersion[];
  onBranch: TaskVersion[];
  /** The changed files other than tasks. */
  changedCode: string[];
  code: CodeChange;
  /** Those folders of the base's tasks that the branch still has. */
  keptFolders: Set<string>;
  /** Files that are judged as they are on disk, and differ from the commit. */
  uncommitted: string[];
}

export type Skip =
  "untouched" | "only_notes" | "ended" | "cancelled" | "planned" | "plain_list" | "gone" | "unreadable";

/** What `ci` does about one task. */
export interface CiPlan {
  /** As on the branch, unless it is gone. */
  version: TaskVersion;
  /** Why it is not judged. */
  skip: Skip | null;
  /** What it is judged by. */
  terms: Definition;
  /** The folder in which its checks ran at the base, if it has left one that is still there. */
  earlierFolder: string | null;
  remarks: Remark[];
}

const definitionIn = ({ reading }: TaskVersion): Definition => definitionOf(reading.task);
const hasCommands = (version: TaskVersion): boolean => commandsOf(definitionIn(version)).length > 0;
const categoryOf = (task: Task) => statusCategory(task.status?.text ?? null);

/** Another tool's list is nobody's task until it is given a check. */
const isPlainList = (version: TaskVersion): boolean => version.reading.list !== undefined && !hasCommands(version);

/** A checklist is never finished by a person, and git has no record of a list. Their ticks have to do. */
export function endOf(version: TaskVersion): "finish" | "cancel" | undefined {
  const { task, list } = version.reading;
  const ending = endingInFile(task);
  if (ending || (hasCommands(version) && !list)) return ending?.how;
  const isTicked = task.criteria.length > 0 && task.criteria.every(({ checked }) => checked);
  return isTicked || (!hasCommands(version) && categoryOf(task) === "done") ? "finish" : undefined;
}

/** Whether a branch has to keep to this version of the task. */
const isInForce = (version: TaskVersion): boolean => !endOf(version) && !isPlainList(version);

/**
 * Proof is always required. What the base had finished only has to keep passing. A tick in an open task does not show
 * that, since a check that passes before any work ticks its box too. A list is a backlog, so its open items wait.
 */
function termsOf(now: TaskVersion, before: TaskVersion | undefined, hasNewCode: boolean): Definition {
  const { task, list } = now.reading;
  const isNewWork = before && !list && hasNewCode && !sameGoal(before, now);
  const isSettled = before && !isNewWork && (endOf(before) === "finish" || (before.reading.list && !endOf(before)));
  const settled = isSettled
    ? definitionIn(before).criteria.filter((_, at) => before.reading.task.criteria[at]?.checked)
    : [];
  const signatures = new Set(settled.map(signatureOf));
  const texts = new Set(settled.map(({ text }) => wordsIn(text)));
  const definition = definitionOf(task);
  const criteria = definition.criteria.map((criterion, index) => {
    if (signatures.has(signatureOf(criterion))) return { ...criterion, guard: criterion.check !== null };
    const waits = list && !task.criteria[index]?.checked && !texts.has(wordsIn(criterion.text));
    return waits ? { ...criterion, check: null, tests: [], guard: false } : criterion;
  });
  return { ...definition, criteria, requiresProof: true };
}

const sameText = (one: TaskVersion, other: TaskVersion): boolean =>
  one.reading.text.replaceAll("\r\n", "\n") === other.reading.text.replaceAll("\r\n", "\n");

const ticksIn = ({ reading }: TaskVersion): number => reading.task.criteria.filter(({ checked }) => checked).length;

/** An open task that asks for the same, and claims no more. */
const hasOnlyNewNotes = (before: TaskVersion, now: TaskVersion): boolean =>
  isInForce(before) &&
  isInForce(now) &&
  now.reading.task.completion.length === 0 &&
  categoryOf(now.reading.task) !== "done" &&
  ticksIn(now) <= ticksIn(before) &&
  differencesBetween(definitionIn(before), definitionIn(now)).length === 0;

function skipOf(
  now: TaskVersion,
  before: TaskVersion | undefined,
  hasNewCode: boolean,
  hasMoved: boolean,
): Skip | null {
  const endsAlike = before && endOf(before) && endOf(before) === endOf(now);
  if (endsAlike && differencesBetween(definitionIn(before), definitionIn(now)).length === 0) return "ended";
  if (before && sameText(before, now) && !(hasMoved && hasNewCode)) return "untouched";
  if (before && !hasNewCode && hasOnlyNewNotes(before, now)) return "only_notes";
  if (isPlainList(now)) return "plain_list";
  return endOf(now) === "cancel" ? "cancelled" : null;
}

const lineOf = ({ criteria }: Task, subject: object): number =>
  ("text" in subject ? criteria.find(({ text }) => wordsIn(text) === subject.text)?.line : undefined) ?? 1;

function remarksOnChange(now: TaskVersion, before: TaskVersion | undefined, skip: Skip | null): Remark[] {
  const { task, problems } = now.reading;
  const remarks: Remark[] = [];
  const add = (weight: Weight, subject: Subject, line = 1): number =>
    remarks.push({ ...subject, weight, file: now.path, line });
  if (before && before.path !== now.path) add("note", { code: "moved", from: before.path });
  if (skip === "ended" || skip === "untouched") return remarks;

  const wasInForce = before !== undefined && isInForce(before);
  if (wasInForce && skip === "cancelled") add("review", { code: "cancelled" }, task.status?.line);
  if (before && !isPlainList(before)) {
    const from = definitionIn(before);
    const to = definitionIn(now);
    for (const difference of differencesBetween(from, to)) {
      const weight = wasInForce && loosens(difference, from, to) ? "review" : "note";
      add(weight, { code: "differs", difference }, lineOf(task, difference));
    }
  }
  if (skip) return remarks;

  if (!before) add("note", { code: "new" });
  if (!before && task.testFiles.length > 0) add("note", { code: "own_test_files" }, task.testFiles[0]?.line);
  if (task.completion.length > 0) add("note", { code: "says_finished" }, task.completion[0]?.line);
  const known = before ? commandsOf(definitionIn(before)) : [];
  for (const { code, command = "", message, line } of problems.filter(({ code }) => code))
    add(code === "cannot_fail" && !known.includes(command) ? "review" : "note", { code: "problem", message }, line);
  return remarks;
}

function planOf({ before, now }: TaskPair, { onBranch, changedCode, keptFolders }: Branch): CiPlan[] {
  const version = now ?? before;
  const plain = { version, terms: definitionIn(version), earlierFolder: null };
  const at = { file: version.path, line: 1 };
  if (!now) {
    const code = onBranch.some(({ path }) => path === before.path) ? "replaced" : "deleted";
    return isInForce(before) ? [{ ...plain, skip: "gone", remarks: [{ code, weight: "review", ...at }] }] : [];
  }
  if (now.reading.error) {
    const { message, line } = now.reading.error;
    return [
      { ...plain, skip: "unreadable", remarks: [{ code: "problem", message, weight: "unreadable", ...at, line }] },
    ];
  }
  // The same command means something else in another folder.
  const hasLeft = before && isInForce(before) && hasCommands(before) && before.folder !== now.folder;
  const earlierFolder = hasLeft && keptFolders.has(before.folder) ? before.folder : null;
  const skip = skipOf(now, before, changedCode.length > 0, earlierFolder !== null);
  const remarks = remarksOnChange(now, before, skip);
  if (remarks.length === 0 && (skip === "ended" || (skip === "untouched" && isPlainList(now)))) return [];
  return [{ version, skip, terms: termsOf(now, before, changedCode.length > 0), earlierFolder, remarks }];
}

function isOnlyPlanned({ version, skip }: CiPlan): boolean {
  const { task } = version.reading;
  const claimsNothing = task.completion.length === 0 && !task.criteria.some(({ checked }) => checked);
  return skip === null && claimsNothing && categoryOf(task) === "backlog";
}

export function otherFolder({ version, earlierFolder }: CiPlan, weight: Weight): Remark[] {
  if (earlierFolder === null) return [];
  return [{ code: "other_folder", from: earlierFolder, to: version.folder, weight, file: version.path, line: 1 }];
}

/** An open task that is not run has the base's tests to answer to later, so they must not be weakened meanwhile. */
function remarksOnWaiting({ skip, version }: CiPlan, before: TaskVersion | undefined, { code }: Branch): Remark[] {
  if (!before || !isInForce(before) || (skip !== "untouched" && skip !== "planned")) return [];
  return weakenedTestsOf(definitionIn(before), version.folder, code).map((finding) => ({
    code: "finding",
    finding,
    weight: "review",
    file: finding.file,
    line: finding.line,
  }));
}

/** Checks that only have to pass would call a task done on a branch that does nothing. */
function remarksOnNoChange({ version, terms }: CiPlan, before: TaskVersion | undefined, branch: Branch): Remark[] {
  const onlyHasToPass = commandsOf(terms).length > 0 && !hasToFail(terms);
  const claimsMore =
    before && isInForce(before) && !before.reading.list && (endOf(version) || ticksIn(version) > ticksIn(before));
  return branch.changedCode.length === 0 && onlyHasToPass && (!before || claimsMore)
    ? [{ code: "no_change", weight: "review", file: version.path, line: 1 }]
    : [];
}

/** Which tasks a branch has to answer for, and how their definitions differ from the base's. */
export function planCi(branch: Branch): CiPlan[] {
  const pairs = pairUp(branch.atBase, branch.onBranch);
  const plans = pairs.flatMap((pair) => planOf(pair, branch));
  // A status must not excuse the one task that could answer for the code.
  const mayWait =
    branch.changedCode.length === 0 ||
    plans.some((plan) => plan.skip === null && !isOnlyPlanned(plan) && commandsOf(plan.terms).length > 0);
  return plans
    .map((plan): CiPlan => (mayWait && isOnlyPlanned(plan) ? { ...plan, skip: "planned" } : plan))
    .map((plan) => {
      const before = pairs.find(({ now }) => now === plan.version)?.before;
      const more = plan.skip
        ? [...otherFolder(plan, "review"), ...remarksOnWaiting(plan, before, branch)]
        : remarksOnNoChange(plan, before, branch);
      return { ...plan, remarks: [...plan.remarks, ...more] };
    });
}
