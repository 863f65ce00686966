import { digest } from "../task/digest";
import { constraintText, GLOB_FIELDS, reflow, type Criterion, type Item, type Task } from "../task/model";

/** The part of a task that counts only once a person approves it. */
export interface Contract {
  goal: string | null;
  constraints: string[];
  criteria: { text: string; check: string | null }[];
  verification: string[];
  allow: string[];
  forbid: string[];
  inputs: string[];
  stopWhen: string[];
  maxAttempts: number | null;
}

/** One way in which a contract differs from another. */
export type Difference =
  | { code: "goal_rewritten" | "goal_removed" }
  | { code: "added" | "removed"; list: ContractList | "criteria"; text: string }
  | { code: "check_changed"; text: string; from: string | null; to: string | null }
  | { code: "limit_changed"; from: number | null; to: number | null }
  /** The other contract is another task's. */
  | { code: "task_replaced"; title: string };

export const CONTRACT_LISTS = ["constraints", "verification", ...GLOB_FIELDS, "stopWhen"] as const;
export type ContractList = (typeof CONTRACT_LISTS)[number];

export function contractOf(task: Task): Contract {
  const text = (items: Item[]): string[] => items.map((item) => item.text);
  return {
    goal: task.goal?.text ?? null,
    constraints: task.constraints.map(constraintText),
    criteria: task.criteria.map(({ text, check }) => ({ text, check: check?.command ?? null })),
    verification: text(task.verification),
    allow: text(task.allow),
    forbid: text(task.forbid),
    inputs: text(task.inputs),
    stopWhen: text(task.stopWhen),
    maxAttempts: task.maxAttempts ? parseInt(task.maxAttempts.text) : null,
  };
}

/** Every command once, checks first. */
export function commandsOf(contract: Contract): string[] {
  return [...new Set([...contract.criteria.flatMap(({ check }) => check ?? []), ...contract.verification])];
}

const isProse = (list: ContractList): boolean => list === "constraints" || list === "stopWhen";

/** Prose compares without its wrapping; commands and globs compare exactly. */
export const comparable = (contract: Contract, list: ContractList): string[] =>
  isProse(list) ? contract[list].map(reflow) : contract[list];

const pairOf = ({ text, check }: Contract["criteria"][number]): string => JSON.stringify([reflow(text), check]);

/** A check is approved for its own criterion. Another criterion's approved command proves nothing about this one. */
export function hasApprovedCheck(approved: Contract): (criterion: Criterion) => boolean {
  const pairs = new Set(approved.criteria.map(pairOf));
  return ({ text, check }) => check !== null && pairs.has(pairOf({ text, check: check.command }));
}

/** The indexes of the items in `items` that `others` lacks, counting repeats. */
export function unmatched(items: string[], others: string[]): number[] {
  const left = new Map<string, number>();
  for (const other of others) left.set(other, (left.get(other) ?? 0) + 1);
  return items.flatMap((item, index) => {
    const count = left.get(item) ?? 0;
    left.set(item, count - 1);
    return count > 0 ? [] : [index];
  });
}

function criteriaDifferences(approved: Contract, present: Contract): Difference[] {
  const only = (one: Contract, other: Contract) =>
    unmatched(one.criteria.map(pairOf), other.criteria.map(pairOf))
      .flatMap((index) => one.criteria[index] ?? [])
      .map(({ text, check }) => ({ text: reflow(text), check }));
  const gone = only(approved, present);
  const added = only(present, approved);
  const goneTexts = new Set(gone.map(({ text }) => text));
  const newChecks = new Map(added.map(({ text, check }) => [text, check]));
  return [
    ...gone.map(({ text, check }): Difference => {
      const to = newChecks.get(text);
      return to === undefined
        ? { code: "removed", list: "criteria", text }
        : { code: "check_changed", text, from: check, to };
    }),
    ...added
      .filter(({ text }) => !goneTexts.has(text))
      .map(({ text }): Difference => ({ code: "added", list: "criteria", text })),
  ];
}

function listDifferences(approved: Contract, present: Contract, list: ContractList): Difference[] {
  const before = comparable(approved, list);
  const after = comparable(present, list);
  return [
    ...unmatched(before, after).map((index): Difference => ({ code: "removed", list, text: before[index] ?? "" })),
    ...unmatched(after, before).map((index): Difference => ({ code: "added", list, text: after[index] ?? "" })),
  ];
}

const goalOf = (contract: Contract): string => reflow(contract.goal ?? "");

/** Each way in which the present contract differs. The order of a list is no difference. */
export function contractDifferences(approved: Contract, present: Contract): Difference[] {
  const differences = [
    ...criteriaDifferences(approved, present),
    ...CONTRACT_LISTS.flatMap((list) => listDifferences(approved, present, list)),
  ];
  if (goalOf(approved) !== goalOf(present))
    differences.unshift({ code: present.goal ? "goal_rewritten" : "goal_removed" });
  if (approved.maxAttempts !== present.maxAttempts)
    differences.push({ code: "limit_changed", from: approved.maxAttempts, to: present.maxAttempts });
  return differences;
}

/** Whether two contracts are about one piece of work, whatever their tasks are called. */
export function isSameWork(one: Contract, other: Contract): boolean {
  if (goalOf(one) !== "" && goalOf(one) === goalOf(other)) return true;
  const texts = ({ criteria }: Contract): string =>
    criteria
      .map(({ text }) => reflow(text))
      .sort()
      .join("\n");
  return one.criteria.length > 0 && texts(one) === texts(other);
}

export function contractDigest(contract: Contract): string {
  const lists = CONTRACT_LISTS.map((list) => comparable(contract, list).toSorted());
  return digest(JSON.stringify([goalOf(contract), contract.criteria.map(pairOf).sort(), lists, contract.maxAttempts]));
}
