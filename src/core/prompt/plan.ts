import { isInPlaceOf, wordsIn, type DefinedCriterion } from "../approval/definition";
import type { ItemNumber } from "../task/item-number";
import type { Box } from "../task/model";
import { missingWorkIn, type JudgedCriterion, type Snapshot } from "../verdict/snapshot";
import { needsTest } from "../verdict/wording";

/**
 * `unchecked` is ticked or has passed before, but its check has not passed on this code. `unconfirmed` is ticked and has
 * no check, so the agent can do no more for it.
 */
export type Stage = "failing" | "open" | "unchecked" | "unconfirmed" | "finished";

/** A criterion or a step, with its place among the others. */
export interface PlanItem extends ItemNumber {
  box: Box;
  stage: Stage;
  /** Null for a step. */
  criterion: JudgedCriterion | null;
  /** What was approved of a criterion, or what the file says while nothing is. */
  approved: DefinedCriterion | null;
  parent: PlanItem | null;
  children: PlanItem[];
  /** The items that have to be done first, and are not. */
  waitsFor: PlanItem[];
}

export interface Plan {
  criteria: PlanItem[];
  steps: PlanItem[];
  /** Approved criteria that the file no longer holds as they were. */
  missing: DefinedCriterion[];
}

export const isOpen = ({ stage }: PlanItem): boolean => stage === "failing" || stage === "open";

/** The nearest first. */
export function ancestorsOf(item: PlanItem): PlanItem[] {
  const ancestors = [];
  for (let parent = item.parent; parent; parent = parent.parent) ancestors.push(parent);
  return ancestors;
}

const withAncestors = (item: PlanItem): PlanItem[] => [item, ...ancestorsOf(item)];

export const descendantsOf = (item: PlanItem): PlanItem[] =>
  item.children.flatMap((child) => [child, ...descendantsOf(child)]);

function stageOf(criterion: JudgedCriterion, snapshot: Snapshot): Stage {
  const { state, isProven, check, checked } = criterion;
  if (snapshot.checklist) return checked ? "finished" : "open";
  if (isProven) return "finished";
  if (state === "failed" || state === "setup_failed") return "failing";
  if (state === "open" || needsTest(criterion) || (state === "verified" && missingWorkIn(snapshot))) return "open";
  return check ? "unchecked" : "unconfirmed";
}

function nest(items: PlanItem[]): void {
  let previous: PlanItem | null = null;
  for (const item of items) {
    let parent: PlanItem | null = previous;
    while (parent && parent.box.depth >= item.box.depth) parent = parent.parent;
    item.parent = parent;
    parent?.children.push(item);
    previous = item;
  }
}

/** A name that no item has holds nothing up. Nor does an item's own parent, which is done only after it. */
function linkWaiting(items: PlanItem[]): void {
  const byId = new Map(items.map((item) => [item.box.id, item]));
  for (const item of items) {
    if (!item.box.after) continue;
    const family = new Set(withAncestors(item));
    const earlier = item.box.after.flatMap((id) => byId.get(id) ?? []);
    item.waitsFor = earlier.filter((other) => isOpen(other) && !other.box.checked && !family.has(other));
  }
}

export function planOf(snapshot: Snapshot): Plan {
  const keyOf = (text: string, check: string | null): string => `${wordsIn(text)}\n${check ?? ""}`;
  // The order is no part of what is approved, and two criteria may have the same words.
  const unmatched = new Map<string, DefinedCriterion[]>();
  for (const approved of snapshot.definition.criteria.toReversed()) {
    const key = keyOf(approved.text, approved.check);
    const same = unmatched.get(key) ?? [];
    same.push(approved);
    unmatched.set(key, same);
  }
  const approvedOf = (criterion: JudgedCriterion): DefinedCriterion | null => {
    const same = unmatched.get(keyOf(criterion.text, criterion.check?.command ?? null)) ?? [];
    const index = same.findLastIndex((approved) => isInPlaceOf(approved, criterion));
    return (index < 0 ? undefined : same.splice(index, 1)[0]) ?? null;
  };
  const needTest = new Set(snapshot.reasons.flatMap((reason) => (reason.code === "needs_test" ? reason.criteria : [])));
  const noLinks = () => ({ parent: null, children: [], waitsFor: [] });
  const criteria = snapshot.criteria.map((criterion): PlanItem => ({
    field: "criteria",
    number: criterion.number,
    box: criterion,
    stage: needTest.has(criterion.number) ? "failing" : stageOf(criterion, snapshot),
    criterion,
    approved: approvedOf(criterion),
    ...noLinks(),
  }));
  const steps = snapshot.task.steps.map((box, index): PlanItem => ({
    field: "steps",
    number: index + 1,
    box,
    stage: box.checked ? "finished" : "open",
    criterion: null,
    approved: null,
    ...noLinks(),
  }));
  nest(criteria);
  nest(steps);
  linkWaiting([...steps, ...criteria]);
  const isChanged = snapshot.approvalState === "changed";
  return { criteria, steps, missing: isChanged ? [...unmatched.values()].flat().reverse() : [] };
}

const IN_PROGRESS = /^(?:[~/]|in.?progress|doing|wip)$/i;
const ON_HOLD = /^(?:!|blocked|deferred|cancell?ed)$/i;

export const isInProgress = ({ box }: PlanItem): boolean => IN_PROGRESS.test(box.mark?.trim() ?? "");

export const canStart = (item: PlanItem): boolean =>
  withAncestors(item).every(({ waitsFor, box }) => waitsFor.length === 0 && !ON_HOLD.test(box.mark ?? ""));

const priorityOf = (item: PlanItem): number => withAncestors(item).at(-1)?.box.priority ?? Number.MAX_SAFE_INTEGER;

/** The most urgent open item that waits for no other, unless one is in progress. A parent is done through its children. */
export function nextAmong(items: PlanItem[]): PlanItem | undefined {
  const leaves = items.filter((item) => isOpen(item) && !descendantsOf(item).some(isOpen));
  const ready = leaves.filter(canStart).sort((a, b) => priorityOf(a) - priorityOf(b));
  return (
    ready.find(isInProgress) ??
    ready.find((item) => ancestorsOf(item).some(isInProgress)) ??
    ready.find((item) => withAncestors(item).every(({ box }) => !box.optional)) ??
    ready[0] ??
    leaves[0]
  );
}
