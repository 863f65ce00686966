import type { ChangeObject } from "diff";

/** Replaces the lines or words from `start` up to `end` with `items`. */
export interface Hunk {
  start: number;
  end: number;
  items: string[];
}

/** Joins each removal with the addition beside it. */
export function hunksIn(changes: ChangeObject<string[]>[]): Hunk[] {
  const hunks: Hunk[] = [];
  let at = 0;
  for (const { added, removed, value } of changes) {
    if (added || removed) {
      const last = hunks.at(-1);
      const hunk = last?.end === at ? last : { start: at, end: at, items: [] };
      if (hunk !== last) hunks.push(hunk);
      if (added) hunk.items = hunk.items.concat(value);
      else hunk.end += value.length;
    }
    if (!added) at += value.length;
  }
  return hunks;
}
