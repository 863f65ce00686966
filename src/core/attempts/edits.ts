import { surplus } from "../common/collections";
import type { Edits } from "../history/events";

// Whether a change is still in the code. A hunk survives a formatter, and a line survives what is added beside it.

/** What a version of the code has that the one before it lacked. */
export const editsSince = (before: Edits, now: Edits): Edits => ({
  hunks: surplus(now.hunks, before.hunks, String),
  lines: now.lines && before.lines && surplus(now.lines, before.lines, String),
});

const isAdded = (line: string): boolean => line.startsWith("+");

/** It is taken out once most of it is gone. A change of which nothing is known, as outside git, never is. */
export function isTakenOut({ hunks, lines }: Edits, code: Edits): boolean {
  const goneHunks = surplus(hunks, code.hunks, String);
  if (goneHunks.length === 0) return false;
  if (!lines?.length || !code.lines) return goneHunks.length === hunks.length;
  // Two tries at one line remove the same line, so only what they add tells them apart.
  const telling = lines.some(isAdded) ? lines.filter(isAdded) : lines;
  return surplus(telling, code.lines, String).length > telling.length / 2;
}

export const isKept = (change: Edits, code: Edits): boolean => change.hunks.length > 0 && !isTakenOut(change, code);
