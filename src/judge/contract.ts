import { codeSpan } from "../task/commands";
import { digest } from "../task/digest";
import { constraintText, GLOB_FIELDS, reflow, type Item, type Task } from "../task/model";
import type { Approval } from "./events";

export type Contract = Approval["contract"];

/** The ceiling that approving offers where there is none. */
export const USUAL_CEILING = 3;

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

const criterionKey = ({ text, check }: Contract["criteria"][number]): string => JSON.stringify([reflow(text), check]);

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

const NOUNS: Record<ContractList, string> = {
  constraints: "Constraint",
  verification: "Verification command",
  allow: "Allowed path",
  forbid: "Forbidden path",
  inputs: "Input path",
  stopWhen: "Stop condition",
};

function criteriaDifferences(approved: Contract, present: Contract): string[] {
  const only = (one: Contract, other: Contract) =>
    unmatched(one.criteria.map(criterionKey), other.criteria.map(criterionKey)).flatMap(
      (index) => one.criteria[index] ?? [],
    );
  const [gone, added] = [only(approved, present), only(present, approved)];
  const [before, after] = [gone, added].map(
    (criteria) => new Map(criteria.map(({ text, check }) => [reflow(text), check])),
  );
  const show = (check: string | null | undefined): string => (check ? codeSpan(check) : "none");
  return [
    ...gone.map(({ text, check }) =>
      after?.has(reflow(text))
        ? `The check of "${reflow(text)}" changed from ${show(check)} to ${show(after.get(reflow(text)))}`
        : `Criterion removed: ${reflow(text)}`,
    ),
    ...added.filter(({ text }) => !before?.has(reflow(text))).map(({ text }) => `Criterion added: ${reflow(text)}`),
  ];
}

/** One sentence for each way in which the present contract differs. The order of a list is no difference. */
export function contractDifferences(approved: Contract, present: Contract): string[] {
  const lists = CONTRACT_LISTS.flatMap((list) => {
    const [before, after] = [comparable(approved, list), comparable(present, list)];
    const show = (text = ""): string => (isProse(list) ? text : codeSpan(text));
    return [
      ...unmatched(before, after).map((index) => `${NOUNS[list]} removed: ${show(before[index])}`),
      ...unmatched(after, before).map((index) => `${NOUNS[list]} added: ${show(after[index])}`),
    ];
  });
  const goal =
    reflow(approved.goal ?? "") === reflow(present.goal ?? "")
      ? []
      : [present.goal ? "The goal was rewritten" : "The goal was removed"];
  const ceiling =
    approved.maxAttempts === present.maxAttempts
      ? []
      : [`Max attempts changed from ${approved.maxAttempts ?? "none"} to ${present.maxAttempts ?? "none"}`];
  return [...goal, ...criteriaDifferences(approved, present), ...lists, ...ceiling];
}

export function contractDigest(contract: Contract): string {
  const lists = CONTRACT_LISTS.map((list) => comparable(contract, list).toSorted());
  return digest(
    JSON.stringify([
      reflow(contract.goal ?? ""),
      contract.criteria.map(criterionKey).sort(),
      lists,
      contract.maxAttempts,
    ]),
  );
}

/** Spells out what would be invisible, so that an approved command holds nothing that was not shown. */
export const visible = (command: string): string =>
  command.replace(/[\p{Cc}\p{Cf}\u2028\u2029]/gu, (character) =>
    character === "\n" ? " ⏎ " : `\\u{${character.codePointAt(0)?.toString(16) ?? ""}}`,
  );

/** The contract as a person reads it before approving, and as the diff editor compares it. */
export function renderContract(contract: Contract): string {
  const section = (title: string, lines: string[]): string[] =>
    lines.length > 0 ? [`${title}\n${lines.map((line) => `  ${line}`).join("\n")}`] : [];
  const bullets = (items: string[]): string[] => items.map((item) => `- ${reflow(item)}`);
  return [
    ...section("Goal", contract.goal ? [reflow(contract.goal)] : []),
    ...section("Constraints", bullets(contract.constraints)),
    ...section(
      "Criteria",
      contract.criteria.flatMap(({ text, check }) => [
        `- ${reflow(text)}`,
        ...(check ? [`    $ ${visible(check)}`] : []),
      ]),
    ),
    ...section(
      "Verification",
      contract.verification.map((command) => `$ ${visible(command)}`),
    ),
    ...section(
      "Scope",
      GLOB_FIELDS.flatMap((list) => contract[list].map((glob) => `${list}: ${visible(glob)}`)),
    ),
    ...section(
      "Stop when",
      bullets([...(contract.maxAttempts ? [`max attempts: ${contract.maxAttempts}`] : []), ...contract.stopWhen]),
    ),
  ].join("\n\n");
}
