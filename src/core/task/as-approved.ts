// A later release reads more of a file than an earlier one did. Until the task is approved again, it keeps the meaning
// that it was approved with, so the difference is taken back out of the reading.
import type { Entry } from "./entries";
import { GLOB_FIELDS, reflow } from "./model";

export const UNSEEN_PARTS = [
  "goal",
  "criteria",
  "check",
  "tests",
  "guard",
  "constraints",
  "verification",
  "stopWhen",
  "maxAttempts",
  "proof",
  ...GLOB_FIELDS,
] as const;

/** How the reading at an approval differed from today's reading of the same text. */
export interface EarlierReading {
  /** What only today's reader sees. For a part of a check, the text is its criterion's. */
  unseen: { field: (typeof UNSEEN_PARTS)[number]; text: string }[];
  /** The boxes that were criteria then, and would not be today. */
  criteria: string[];
}

function unseenIn({ unseen }: EarlierReading): (field: string, text: string) => boolean {
  const keys = new Set(unseen.map(({ field, text }) => `${field} ${reflow(text)}`));
  return (field, text) => keys.has(`${field} ${reflow(text)}`);
}

/**
 * Drops what the earlier reader did not see. Boxes are left to `boxesAsApproved`, once it is known which are criteria.
 */
export function withoutUnseen(entries: Entry[], earlier: EarlierReading): Entry[] {
  const isUnseen = unseenIn(earlier);
  const wasCriterion = new Set(earlier.criteria);
  return entries.flatMap((entry): Entry | [] => {
    const { field, text, under } = entry;
    if (field === "criteria" || field === "steps") return entry;
    if (entry.checked !== undefined && wasCriterion.has(reflow(text))) return { ...entry, field: "steps" };
    return isUnseen(field === "description" ? "goal" : field, under ? `${under}: ${text}` : text) ? [] : entry;
  });
}

/**
 * Moves boxes between the criteria and the steps, to where they were at approval, and drops checks that were unseen.
 */
export function boxesAsApproved(today: { criteria: Entry[]; steps: Entry[] }, earlier: EarlierReading): typeof today {
  const isUnseen = unseenIn(earlier);
  const wasCriterion = new Set(earlier.criteria);
  const toCriteria = today.steps.filter(({ text }) => wasCriterion.has(reflow(text)));
  // If an approved criterion is now read in other words, it cannot be told from a new one. Then all of them count.
  const areAllFound = new Set(toCriteria.map(({ text }) => reflow(text))).size === wasCriterion.size;
  const toSteps = today.criteria.filter(({ text }) => areAllFound && isUnseen("criteria", text));
  const moving = new Set([...toCriteria, ...toSteps]);
  const joined = (staying: Entry[], arriving: Entry[]): Entry[] => {
    const all = [...staying.filter((entry) => !moving.has(entry)), ...arriving];
    return arriving.length > 0 ? all.sort((a, b) => a.line - b.line) : all;
  };
  const criteria = joined(today.criteria, toCriteria).map((entry) => ({
    ...entry,
    ...(isUnseen("check", entry.text) && { check: undefined }),
    ...(isUnseen("tests", entry.text) && { tests: [] }),
    ...(isUnseen("guard", entry.text) && { guard: false }),
  }));
  return { criteria, steps: joined(today.steps, toSteps) };
}
