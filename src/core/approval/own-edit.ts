import { openBoxKeys } from "../attempts/notes";
import type { CodeState } from "../code/code-state";
import { TaskError } from "../common/errors";
import type { DiffReading } from "../findings/findings";
import { editsOf } from "../findings/hunks";
import type { Approval, Draft, Version } from "../history/events";
import { applyEdit } from "../task/edit/apply-edit";
import type { Edit } from "../task/edit/edit";
import type { Task } from "../task/model";
import type { Reading } from "../task/read";
import { definitionDigest, definitionOf } from "./definition";
import { approvedDefinition } from "./meaning";

/** Gives the edits for a version of the task, or throws if they do not fit it. */
export type Edits = (task: Task) => Edit[];

export const edited = (reading: Reading, edits: Edits): Reading => edits(reading.task).reduce(applyEdit, reading);
export const digestOf = ({ task }: Reading): string => definitionDigest(definitionOf(task));

const countChecksWithOptions = ({ criteria }: Task): number =>
  criteria.filter(({ check }) => check && (check.guard || check.tests.length > 0)).length;

/**
 * Whether an edit made words count that did not before, and that anyone could have written: `guard: yes` under a
 * criterion that had no check, or a second goal that stands in for a removed one.
 */
function activatesOtherText(before: Task, after: Task, edits: Edit[]): boolean {
  const setsOptions = edits.some(({ kind }) => kind === "setGuard" || kind === "setTests");
  const setsGoal = edits.some(({ kind, field }) => kind === "setText" && field === "goal");
  const hasOtherGoal = after.goal !== null && after.goal.text !== before.goal?.text && !setsGoal;
  return (countChecksWithOptions(after) > countChecksWithOptions(before) && !setsOptions) || hasOtherGoal;
}

/** The approved file with only a person's edit, or undefined if that edit builds on someone else's. */
export function approvedWith(approval: Approval, before: Reading, after: Reading, edits: Edits): Reading | undefined {
  const approved = definitionDigest(approvedDefinition(approval));
  const start = digestOf(before) === approved ? before : before.reread(approval.source);
  try {
    const result = edited(start, edits);
    if (activatesOtherText(start.task, result.task, edits(start.task))) return undefined;
    return digestOf(result) === digestOf(after) ? after : result;
  } catch (error) {
    if (error instanceof TaskError) return undefined;
    throw error;
  }
}

/** What any approval records of the task and the code. `atStart` is the diff at the first one. */
export function newApproval(
  { task, text }: Reading,
  state: CodeState,
  version: Version,
  atStart?: DiffReading,
): Draft<Approval> {
  const { files = [], findings = [], hunks = [] } = atStart ?? {};
  return {
    kind: "approve",
    contract: definitionOf(task),
    source: text,
    head: state.git?.tree.head ?? null,
    branch: state.git?.tree.branch ?? undefined,
    fingerprint: state.fingerprint,
    program: version.program,
    tests: null,
    preexisting: [...[...files, ...findings, ...hunks].map(({ id }) => id), ...(editsOf(hunks).lines ?? [])],
    plan: openBoxKeys(task),
    attemptsWritten: task.failedAttempts.length,
    pinned: null,
    earlierWork: [],
  };
}

/** An approval of the words alone. The tests stay as a person last approved them. */
export function ownApproval({ at: _at, order: _order, elsewhere: _elsewhere, ...previous }: Approval): Draft<Approval> {
  return {
    ...previous,
    tests: null,
    pinned: null,
    preexisting: [],
    earlierWork: [],
    isOwnEdit: true,
  };
}
