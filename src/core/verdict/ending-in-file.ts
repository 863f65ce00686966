import type { Task } from "../task/model";
import { statusCategory } from "../task/status";

/** When the record that starts with this line was written. */
export const recordTime = (line: string): string | undefined =>
  /^Finished (?:again )?at (\d\S+Z)(?:, no checks run)?(?:\. The lines above .*)?$/.exec(line)?.[1];

/** "Cancelled: no longer needed" ends a task. "Dropped the old parser" is a note on its progress. */
function saysCancelled(status: string): boolean {
  const [firstClause = ""] = status.split(/[\n:,.;(–—]| (?:-|on|in|by|as|because|\d+-\d+-\d+)(?: |$)/i);
  const fromFirstLetter = firstClause.replace(/^\P{L}+/u, "");
  // "Won't do" and "won't fix" count as one word.
  const hasSecondWord = /\S\s+(?!(?:do|fix)\b)\p{L}/iu.test(fromFirstLetter);
  return !hasSecondWord && statusCategory(firstClause) === "cancelled";
}

/**
 * How a file says that its task ended, which anyone can write. A template's empty record says nothing, and an open box
 * under a record is new work.
 */
export function endingInFile(task: Task): { how: "finish" | "cancel"; at: string | null } | null {
  const status = task.status?.text ?? "";
  if (saysCancelled(status)) return { how: "cancel", at: null };
  if (task.completion.length === 0 || !task.criteria.every(({ checked }) => checked)) return null;
  const at = task.completion.map(({ text }) => recordTime(text)).findLast((time) => time && Date.parse(time)) ?? null;
  return at || statusCategory(status) === "done" ? { how: "finish", at } : null;
}
