import { groupBy, unmatched } from "../common/collections";
import { digest } from "../common/digest";
import { changesBehaviour, kindIn, type Kind } from "../task/kinds";
import { constraintText, GLOB_FIELDS, reflow, type Check, type Criterion, type Item, type Task } from "../task/model";
import { withoutDoneSign } from "../task/progress-words";
import { proofSwitchIn } from "../task/values";
import { checkDifferences, type CheckDifference } from "./check-differences";

export interface DefinedCriterion {
  text: string;
  check: string | null;
  tests: string[];
  guard: boolean;
  /** Each of these has to stay. More may be added, since agents keep their notes in the same place. */
  details: string[];
  /** Set where criteria with the same words have different checks, which must not change hands. */
  place?: string;
}

/** What a task asks for: its goal, criteria, checks and limits. It counts only once a person approves it. */
export interface Definition {
  goal: string | null;
  constraints: string[];
  criteria: DefinedCriterion[];
  verification: string[];
  allow: string[];
  forbid: string[];
  inputs: string[];
  testFiles: string[];
  junit: string[];
  stopWhen: string[];
  maxAttempts: number | null;
  requiresProof: boolean;
  kind: Kind | null;
}

/** One way in which a definition differs from another. */
export type Difference =
  | { code: "goal_rewritten" | "goal_removed" }
  | { code: "added" | "removed"; list: DefinitionList | "criteria"; text: string; criterion?: DefinedCriterion }
  | CheckDifference
  | { code: "checks_traded"; text: string }
  | { code: "detail_removed"; text: string; detail: string }
  | { code: "proof_changed"; to: boolean }
  | { code: "kind_changed"; from: Kind | null; to: Kind | null }
  | { code: "limit_changed"; from: number | null; to: number | null }
  /** The other definition is another task's. */
  | { code: "task_replaced"; title: string };

export const DEFINITION_LISTS = ["constraints", "verification", ...GLOB_FIELDS, "stopWhen"] as const;
export type DefinitionList = (typeof DEFINITION_LISTS)[number];

/** A criterion or detail as it is compared. */
export const wordsIn = (text: string): string => withoutDoneSign(reflow(text));

const definedCriterionOf = ({ text, check, details }: Criterion): DefinedCriterion => ({
  text,
  check: check?.command ?? null,
  tests: check?.tests ?? [],
  guard: check?.guard ?? false,
  details,
});

/** Twins are criteria with the same words. Where their checks differ, each keeps its place, which tells them apart. */
function definedCriteriaOf({ criteria }: Task): DefinedCriterion[] {
  const twins = groupBy(
    criteria.filter(({ place }) => place !== undefined),
    ({ text }) => wordsIn(text),
  );
  const differInChecks = (group: Criterion[]): boolean =>
    new Set(group.map(definedCriterionOf).map(signatureOf)).size > 1;
  const needPlace = new Set([...twins.values()].filter(differInChecks).flat());
  return criteria.map((criterion) => ({
    ...definedCriterionOf(criterion),
    ...(needPlace.has(criterion) && { place: criterion.place }),
  }));
}

export function definitionOf(task: Task): Definition {
  const text = (items: Item[]): string[] => items.map((item) => item.text);
  return {
    goal: task.goal?.text ?? null,
    constraints: task.constraints.map(constraintText),
    criteria: definedCriteriaOf(task),
    verification: text(task.verification),
    allow: text(task.allow),
    forbid: text(task.forbid),
    inputs: text(task.inputs),
    testFiles: text(task.testFiles),
    junit: text(task.junit),
    stopWhen: text(task.stopWhen),
    maxAttempts: task.maxAttempts ? parseInt(task.maxAttempts.text) : null,
    requiresProof: proofSwitchIn(task.proof?.text ?? "") ?? true,
    kind: kindIn(task.kind?.text ?? "") ?? null,
  };
}

/** Every command once, checks first. */
export function commandsOf(definition: Definition): string[] {
  return [...new Set([...definition.criteria.flatMap(({ check }) => check ?? []), ...definition.verification])];
}

/** The names of tests that the criteria pick from a command's run. */
export const testNamesOf = ({ criteria }: Definition, command: string): string[] => [
  ...new Set(criteria.flatMap(({ check, tests }) => (check === command ? tests : []))),
];

/** Whether a criterion's check has to fail without the change. */
export const mustFail = ({ kind }: Definition, { guard }: { guard: boolean }): boolean =>
  changesBehaviour(kind) && !guard;

export const hasToFail = (definition: Definition): boolean =>
  definition.criteria.some((criterion) => criterion.check && mustFail(definition, criterion));

/** Proof is on, and yet none of its checks has to fail without the change. */
export const onlyHasToPass = (definition: Definition): boolean =>
  definition.requiresProof && definition.criteria.some(({ check }) => check) && !hasToFail(definition);

const isProse = (list: DefinitionList): boolean => list === "constraints" || list === "stopWhen";

/** Prose compares without its wrapping; commands and globs compare exactly. */
export const comparable = (definition: Definition, list: DefinitionList): string[] =>
  isProse(list) ? definition[list].map(reflow) : definition[list];

const textAndCheckOf = ({ text, check }: DefinedCriterion): string => JSON.stringify([wordsIn(text), check]);

/** Equal for two criteria that ask for the same. */
export function signatureOf(criterion: DefinedCriterion): string {
  const { tests, guard } = criterion;
  return textAndCheckOf(criterion) + (tests.length > 0 || guard ? JSON.stringify([tests.toSorted(), guard]) : "");
}

/** Whether a criterion with the words of an approved one is that one, and not its twin. */
export const isInPlaceOf = (
  approved: Pick<DefinedCriterion, "place" | "details">,
  present: Pick<DefinedCriterion, "place" | "details">,
): boolean =>
  approved.place === undefined ||
  (approved.place === present.place &&
    unmatched(approved.details.map(wordsIn), present.details.map(wordsIn)).length === 0);

/**
 * Gives a criterion's check as it was approved. A check is approved for its own criterion: another criterion's approved
 * command proves nothing about this one.
 */
export function approvedChecks(approved: Definition): (criterion: Criterion) => Check | undefined {
  const bySignature = groupBy(approved.criteria, signatureOf);
  const byTextAndCheck = groupBy(approved.criteria, textAndCheckOf);
  return (criterion) => {
    const own = definedCriterionOf(criterion);
    if (!own.check) return undefined;
    const fits = (other: DefinedCriterion): boolean => isInPlaceOf(other, criterion);
    const match = bySignature.get(signatureOf(own))?.find(fits) ?? byTextAndCheck.get(textAndCheckOf(own))?.find(fits);
    return match?.check ? { command: match.check, tests: match.tests, guard: match.guard } : undefined;
  };
}

/** Naming a criterion's tests only asks for more, so anyone may do it where the person named none. */
export function withNamedTests(approved: Definition, present: Definition): Definition {
  if (present.criteria.every(({ tests }) => tests.length === 0)) return approved;
  const unpaired = groupBy(
    unmatched(present.criteria.map(signatureOf), approved.criteria.map(signatureOf)).flatMap(
      (index) => present.criteria[index] ?? [],
    ),
    textAndCheckOf,
  );
  const criteria = approved.criteria.map((criterion) => {
    const namesakes = criterion.tests.length === 0 ? (unpaired.get(textAndCheckOf(criterion)) ?? []) : [];
    const index = namesakes.findIndex((other) => isInPlaceOf(criterion, other));
    const [named] = index < 0 ? [] : namesakes.splice(index, 1);
    return named ? { ...criterion, tests: named.tests } : criterion;
  });
  return { ...approved, criteria };
}

function criteriaDifferences(approved: Definition, present: Definition): Difference[] {
  const onlyIn = (one: Definition, other: Definition) =>
    unmatched(one.criteria.map(signatureOf), other.criteria.map(signatureOf))
      .flatMap((index) => one.criteria[index] ?? [])
      .map((criterion) => ({ ...criterion, text: wordsIn(criterion.text) }));
  const gone = onlyIn(approved, present);
  const added = onlyIn(present, approved);
  const goneTexts = new Set(gone.map(({ text }) => text));
  const successors = new Map(added.map((criterion) => [criterion.text, criterion]));
  return [
    ...gone.flatMap((from): Difference[] => {
      const to = successors.get(from.text);
      return to
        ? checkDifferences(from, to)
        : [{ code: "removed", list: "criteria", text: from.text, criterion: from }];
    }),
    ...added
      .filter(({ text }) => !goneTexts.has(text))
      .map((criterion): Difference => ({ code: "added", list: "criteria", text: criterion.text, criterion })),
  ];
}

/** Pairs each approved criterion with its namesake, and gives the details that the latter has lost. */
export function lostDetails(
  approved: Definition,
  present: Definition,
): { from: number; to: number; details: string[] }[] {
  const presentTexts = present.criteria.map(({ text }) => wordsIn(text));
  const unpaired = groupBy([...presentTexts.keys()], (index) => presentTexts[index] ?? "");
  return approved.criteria.flatMap(({ text, details }, from) => {
    if (details.length === 0) return [];
    const lostIn = (index: number): string[] =>
      unmatched(details.map(wordsIn), present.criteria[index]?.details.map(wordsIn) ?? []).map(
        (at) => details[at] ?? "",
      );
    const namesakes = unpaired.get(wordsIn(text)) ?? [];
    // Twins may have changed places, so one that has all the details is taken before the first.
    const complete = namesakes.findIndex((index) => lostIn(index).length === 0);
    const [to] = namesakes.splice(Math.max(0, complete), 1);
    return to === undefined || lostIn(to).length === 0 ? [] : { from, to, details: lostIn(to) };
  });
}

const detailDifferences = (approved: Definition, present: Definition): Difference[] =>
  lostDetails(approved, present).flatMap(({ from, details }) =>
    details.map((detail): Difference => ({
      code: "detail_removed",
      text: wordsIn(approved.criteria[from]?.text ?? ""),
      detail: reflow(detail),
    })),
  );

/** Twins that have each other's checks, unless one of the `reported` differences is about them already. */
function tradedChecks(approved: Definition, present: Definition, reported: Difference[]): Difference[] {
  const twins = approved.criteria.filter(({ place }) => place !== undefined);
  if (twins.length === 0) return [];
  const keyOf = (criterion: DefinedCriterion): string => signatureOf(criterion) + String(criterion.place);
  const now = groupBy(present.criteria, keyOf);
  const texts = new Set(
    twins
      .filter((twin) => !now.get(keyOf(twin))?.some((other) => isInPlaceOf(twin, other)))
      .map(({ text }) => wordsIn(text)),
  );
  for (const difference of reported) if ("text" in difference) texts.delete(difference.text);
  return [...texts].map((text) => ({ code: "checks_traded", text }));
}

function listDifferences(approved: Definition, present: Definition, list: DefinitionList): Difference[] {
  const before = comparable(approved, list);
  const after = comparable(present, list);
  return [
    ...unmatched(before, after).map((index): Difference => ({ code: "removed", list, text: before[index] ?? "" })),
    ...unmatched(after, before).map((index): Difference => ({ code: "added", list, text: after[index] ?? "" })),
  ];
}

const goalOf = (definition: Definition): string => reflow(definition.goal ?? "");

/** Each way in which the present definition differs. The order of a list is no difference. */
export function differencesBetween(earlier: Definition, present: Definition): Difference[] {
  const approved = withNamedTests(earlier, present);
  const differences = [
    ...criteriaDifferences(approved, present),
    ...detailDifferences(approved, present),
    ...DEFINITION_LISTS.flatMap((list) => listDifferences(approved, present, list)),
  ];
  differences.push(...tradedChecks(approved, present, differences));
  if (goalOf(approved) !== goalOf(present))
    differences.unshift({ code: present.goal ? "goal_rewritten" : "goal_removed" });
  if (approved.maxAttempts !== present.maxAttempts)
    differences.push({ code: "limit_changed", from: approved.maxAttempts, to: present.maxAttempts });
  if (approved.requiresProof !== present.requiresProof)
    differences.push({ code: "proof_changed", to: present.requiresProof });
  if (approved.kind !== present.kind) differences.push({ code: "kind_changed", from: approved.kind, to: present.kind });
  return differences;
}

/** Whether two definitions are about one piece of work, whatever their tasks are called. */
export function isSameWork(one: Definition, other: Definition): boolean {
  if (goalOf(one) !== "" && goalOf(one) === goalOf(other)) return true;
  const texts = ({ criteria }: Definition): string =>
    criteria
      .map(({ text }) => reflow(text))
      .sort()
      .join("\n");
  return one.criteria.length > 0 && texts(one) === texts(other);
}

/** Names the work that a definition asks for, however it is to be proven. An ending is stored with this. */
export function workDigest(definition: Definition): string {
  const lists = DEFINITION_LISTS.filter((list) => list !== "testFiles" && list !== "junit").map((list) =>
    comparable(definition, list).toSorted(),
  );
  const criteria = definition.criteria.map(({ text, check }) => JSON.stringify([reflow(text), check]));
  return digest(JSON.stringify([goalOf(definition), criteria.sort(), lists, definition.maxAttempts]));
}

export function definitionDigest(definition: Definition): string {
  const { criteria, testFiles, junit, requiresProof, kind } = definition;
  const checks = criteria.map((criterion) => signatureOf(criterion) + (criterion.place ?? ""));
  const proof = [checks.sort(), testFiles.toSorted(), junit.toSorted(), requiresProof, kind];
  const details = criteria.flatMap(({ text, details }) => details.map((detail) => reflow(`${text} ${detail}`)));
  return digest(JSON.stringify([workDigest(definition), proof, details.sort()]));
}
