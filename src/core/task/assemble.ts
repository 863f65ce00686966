import type { Entry, Part } from "./entries";
import { withKeys, withPlaces } from "./item-keys";
import { kindIn, unknownKind } from "./kinds";
import { MAX_ITEMS, TOO_MANY, Unreadable } from "./limits";
import {
  LIST_FIELDS,
  reflow,
  TEXT_FIELDS,
  type Box,
  type Check,
  type Field,
  type Item,
  type Problem,
  type Task,
  type TextField,
} from "./model";
import { commandProblems, notRun } from "./unrun-commands";
import { notUnderstood, proofSwitchIn } from "./values";

/** The entries behind each field of a task, in the task's order. A text field has at most one. */
export type Chosen = Record<Field, Entry[]>;

const FIELD_NOUNS: Partial<Record<TextField, string>> = {
  nextStep: "next step",
  maxAttempts: "attempt ceiling",
  workUnit: "work unit",
};

/** Not `localeCompare`, whose first call takes longer than reading the file. */
function newestFirst({ date: a = "" }: Entry, { date: b = "" }: Entry): number {
  if (a === b) return 0;
  return a > b ? -1 : 1;
}

/** One with text comes first, then the plainest name, then the newest date. A rank below zero only breaks a tie. */
function bestFirst(a: Entry, b: Entry): number {
  return (
    Number(!a.text) - Number(!b.text) ||
    Math.max(a.rank ?? 0, 0) - Math.max(b.rank ?? 0, 0) ||
    newestFirst(a, b) ||
    (a.rank ?? 0) - (b.rank ?? 0)
  );
}

/**
 * Keys under unknown headings stand for the task only if nothing else does, and they do not compete with each other.
 */
function candidatesFor(field: TextField, entries: Entry[]): Entry[] {
  const ofFile = entries.filter((entry) => !entry.local);
  if (ofFile.length > 0) return ofFile;
  // An edit keeps notes and writes a key above them, with rank -1. These two entries are then one section's status:
  //   Status:
  //   - Status: blocked
  //   - The roof is on. The door is not.
  const isOneSection = entries.length === 1 || entries.filter(({ rank = 0 }) => rank >= 0).length === 1;
  // Each day of a log may end with a next step.
  const isLog = field === "nextStep" && entries.every(({ date }) => date);
  return isOneSection || isLog ? entries : [];
}

/** Picks one value where a file gives several. Of equally good ones, the first wins. */
function choose(field: TextField, entries: Entry[], problems: Problem[]): Entry[] {
  const [best, next] = candidatesFor(field, entries).toSorted(bestFirst);
  if (best && next?.text && next.rank === best.rank && reflow(next.text) !== reflow(best.text)) {
    problems.push({
      line: next.line,
      message: `The ${FIELD_NOUNS[field] ?? field} is given more than once. The one on line ${best.line} is used.`,
      severity: "info",
    });
  }
  return best ? [best] : [];
}

/** One heading over a whole list is no group. */
const hasGroups = (list: Entry[]): boolean => list.some(({ group }) => group !== list[0]?.group);

const item = ({ text, line }: Entry): Item => ({ text, line });
const box = (entry: Entry, showsGroup: boolean): Omit<Box, "key"> => ({
  ...item(entry),
  checked: entry.checked ?? false,
  mark: entry.mark ?? null,
  optional: entry.optional ?? false,
  depth: entry.depth ?? 0,
  details: entry.details ?? [],
  ...(entry.group && showsGroup ? { group: entry.group } : {}),
  ...(entry.id ? { id: entry.id, after: entry.after ?? [] } : {}),
  ...(entry.priority === undefined ? {} : { priority: entry.priority }),
});

function checkOf({ check: command, typedCheck: typed, tests = [], guard = false }: Entry): Check | null {
  if (!command) return null;
  return typed?.includes("\n") && typed !== command ? { command, typed, tests, guard } : { command, tests, guard };
}

/** Merges what the readers found into one task. */
export function assemble(parts: Part[]): {
  task: Task;
  chosen: Chosen;
  boxesAreCriteria: boolean;
  problems: Problem[];
} {
  const entries = parts.flatMap((part) => part.entries);
  const problems = parts.flatMap((part) => part.problems);
  const chosen = {} as Chosen;
  for (const field of TEXT_FIELDS)
    chosen[field] = choose(
      field,
      entries.filter((entry) => entry.field === field),
      problems,
    );
  for (const field of [...LIST_FIELDS, "constraints", "criteria", "steps", "failedAttempts"] as const) {
    chosen[field] = entries.filter((entry) => entry.field === field && entry.text);
    const firstOverLimit = chosen[field][MAX_ITEMS];
    if (firstOverLimit) throw new Unreadable(TOO_MANY, firstOverLimit.line - 1);
  }
  // Trackers such as Backlog.md state the goal as a description.
  if (chosen.goal.length === 0) chosen.goal = chosen.description.splice(0);

  const boxesAreCriteria = !parts.some((part) => part.holders.some((holder) => holder.field === "criteria"));
  if (boxesAreCriteria) chosen.criteria = chosen.steps.splice(0);
  for (const { line, check } of chosen.steps) {
    if (check) problems.push(notRun(line, check, ", since its box is outside the acceptance criteria."));
  }
  const boxes = [...chosen.criteria, ...chosen.steps];
  const checks = chosen.criteria.flatMap(({ check, line }) => (check ? [{ text: check, line }] : []));
  const commands = [...checks, ...chosen.verification];
  problems.push(...commands.flatMap(commandProblems));
  const [ceiling] = chosen.maxAttempts;
  const validCeiling = /^[1-9]\d{0,5}\.?$/.test(ceiling?.text ?? "");
  if (ceiling?.text && !validCeiling) {
    problems.push({
      line: ceiling.line,
      message: `Max attempts must be a whole number from 1, not "${ceiling.text}". No ceiling applies.`,
      severity: "warning",
    });
  }
  const [proof] = chosen.proof;
  if (proof?.text && proofSwitchIn(proof.text) === undefined)
    problems.push(notUnderstood(proof.line, `"${proof.text}" leaves proof on. Only "Proof: off" turns it off.`));
  const [kind] = chosen.kind;
  if (kind?.text && !kindIn(kind.text)) problems.push(notUnderstood(kind.line, unknownKind(kind.text)));

  const texts = Object.fromEntries(
    TEXT_FIELDS.map((field) => [
      field,
      chosen[field][0]?.text && !chosen[field][0].isNone ? item(chosen[field][0]) : null,
    ]),
  );
  const lists = Object.fromEntries(LIST_FIELDS.map((field) => [field, chosen[field].map(item)]));
  const used = new Set([...Object.values(chosen).flat(), ...boxes, ...entries.filter((entry) => !entry.text)]);
  const criteriaHaveGroups = hasGroups(chosen.criteria);
  const stepsHaveGroups = hasGroups(chosen.steps);
  const task = {
    ...texts,
    ...lists,
    maxAttempts: ceiling && validCeiling ? item(ceiling) : null,
    constraints: chosen.constraints.map((entry) => ({ ...item(entry), under: entry.under ?? null })),
    criteria: withKeys(
      withPlaces(
        chosen.criteria.map((entry) => ({
          ...box(entry, criteriaHaveGroups),
          check: checkOf(entry),
          testType: entry.testType ?? null,
        })),
      ),
    ),
    steps: withKeys(chosen.steps.map((entry) => box(entry, stepsHaveGroups))),
    failedAttempts: chosen.failedAttempts.map(({ text, result, evidence, line }) => ({
      change: text,
      result: result || null,
      evidence: evidence || null,
      line,
    })),
    suggestions: parts.flatMap((part) => part.suggestions),
    extras: parts.flatMap((part) => part.extras(used)),
  } as Task;
  // A command that is mentioned in one place and runs from another needs no warning.
  const running = new Set(commands.flatMap(({ text }) => [text, ...text.split(" && ")]));
  const remaining = problems.filter(({ code, command = "" }) => code !== "not_run" || !running.has(command));
  return { task, chosen, boxesAreCriteria, problems: remaining.sort((a, b) => a.line - b.line) };
}
