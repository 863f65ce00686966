import { bytesOf } from "./layout";

export const PROMPT_BYTES = 8000;

/** How much to say of what surrounds the work: runs, files, findings and failed attempts. */
export interface Detail {
  outputBytes: number;
  textBytes: number;
  /** For the user's reason for sending the work back. */
  messageBytes: number;
  files: number;
  /** How many findings, runs, attempts or the like are listed, of each kind. */
  entries: number;
  patchLines: number;
}

const FULL: Detail = { outputBytes: 900, textBytes: 700, messageBytes: 4000, files: 10, entries: 30, patchLines: 8 };
const LEAN: Detail = { outputBytes: 0, textBytes: 120, messageBytes: 900, files: 0, entries: 3, patchLines: 2 };
const AMPLE_DETAILS: Detail[] = [
  FULL,
  { outputBytes: 600, textBytes: 400, messageBytes: 3000, files: 8, entries: 20, patchLines: 6 },
  { outputBytes: 400, textBytes: 260, messageBytes: 2500, files: 5, entries: 12, patchLines: 4 },
];
const DETAILS: Detail[] = [
  ...AMPLE_DETAILS,
  { outputBytes: 200, textBytes: 180, messageBytes: 2000, files: 3, entries: 8, patchLines: 2 },
  LEAN,
];
const BARE: Detail = { outputBytes: 0, textBytes: 80, messageBytes: 400, files: 0, entries: 1, patchLines: 0 };

/** How much a prompt may say. */
export interface Allowance {
  detail: Detail;
  /** How many criteria and steps are listed, the most urgent first. */
  items: number;
  /** For each of them. The first may take twice as much, since it is the one to work on. */
  itemBytes: number;
  /** For the goal, the constraints and the reasons to stop, together. */
  rulesBytes: number;
}

/** More than this would let one item push out all the others. */
const USUAL_ITEM_BYTES = 1200;
const LEAST_ITEM_BYTES = 150;
const LEAST_RULES_BYTES = 1500;

/**
 * The largest number from `least` to `most` that fits, or `least` if none does. It doubles its way up, since a prompt
 * that is far too long is slow to compose.
 */
function largestFitting(least: number, most: number, fits: (number: number) => boolean): number {
  const doubled = (number: number): number => Math.min(most, number * 2 + 1);
  let low = least;
  while (low < most && fits(doubled(low))) low = doubled(low);
  let high = doubled(low) - 1;
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (fits(middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}

/**
 * The most that fits. What goes first is finished work, then old detail and the items at the end of the list, and only
 * then any of the goal and the constraints. `open` and `all` count the items that may be listed, without and with
 * finished ones.
 */
export function bestAllowance(compose: (allowance: Allowance) => string, open: number, all: number): Allowance {
  const sizeOf = (allowance: Allowance): number => bytesOf(compose(allowance));
  const fits = (allowance: Allowance): boolean => sizeOf(allowance) <= PROMPT_BYTES;
  const widened = (allowance: Allowance, key: "items" | "itemBytes" | "rulesBytes", most: number): Allowance => ({
    ...allowance,
    [key]: largestFitting(allowance[key], most, (number) => fits({ ...allowance, [key]: number })),
  });
  const whole = { itemBytes: PROMPT_BYTES, rulesBytes: PROMPT_BYTES };

  // Composing a huge list is slow, so its first 4, 16, 64… items are tried first. A partial list has extra lines that
  // count the rest, so only one that is well over the limit rules out the whole.
  const mayFit = (allowance: Allowance): boolean => {
    for (let items = 4; items < allowance.items; items *= 4)
      if (sizeOf({ ...allowance, items }) > PROMPT_BYTES * 1.5) return false;
    return true;
  };
  const wholeLists = AMPLE_DETAILS.flatMap((detail) =>
    [...new Set([all, open])].map((items) => ({ ...whole, detail, items })),
  );
  const complete = wholeLists.find((allowance) => mayFit(allowance) && fits(allowance));
  if (complete) return complete;

  const least: Allowance = { ...whole, detail: LEAN, items: Math.min(open, 1), itemBytes: LEAST_ITEM_BYTES };
  const leastSize = sizeOf(least);
  if (leastSize <= PROMPT_BYTES) {
    // The items get at least half of the room that is left.
    const halfway = (leastSize + PROMPT_BYTES) / 2;
    const detail = DETAILS.find((each) => sizeOf({ ...least, detail: each }) <= halfway) ?? LEAN;
    const first = widened({ ...least, detail }, "itemBytes", USUAL_ITEM_BYTES);
    const listed = widened(first, "items", open);
    return widened(listed, "itemBytes", PROMPT_BYTES);
  }

  const bare = { ...least, detail: BARE };
  if (fits(bare)) return bare;
  // The agent now has to read the file in any case, so the work keeps a little room.
  const clipped = { ...least, items: Math.min(open, 3), itemBytes: 300, rulesBytes: LEAST_RULES_BYTES };
  return widened(fits(clipped) ? clipped : { ...bare, rulesBytes: 300 }, "rulesBytes", PROMPT_BYTES);
}
