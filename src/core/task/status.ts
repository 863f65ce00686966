import type { Task } from "./model";

export type StatusCategory = "backlog" | "active" | "review" | "done" | "blocked" | "cancelled";

/** The word that comes first in the status decides; at one position, the first row does. */
const CATEGORIES: [StatusCategory, RegExp][] = [
  ["backlog", /\b(?:backlog|to ?do|not (?:yet )?started|planned|draft|pending(?! review))\b|未开始|待办|не начат/],
  [
    "active",
    /\b(?:active|in progress|wip|doing|incomplete|unfinished|partial(?:ly)?|almost|nearly|not)\b|未完成|进行中|進行中|в работе|не |não |em andamento/,
  ],
  ["cancelled", /\b(?:cancell?ed|abandoned|won'?t (?:do|fix)|dropped)\b|取消|отмен|cancelad/],
  ["blocked", /\b(?:blocked|on hold|paused|stalled|waiting)\b|阻塞|заблокир|bloquead/],
  ["review", /\b(?:review|awaiting approval)\b|待审|ревью|revisão/],
  ["done", /\b(?:done|completed?|finished|closed|resolved|shipped)\b|完成|完了|готово|заверш|conclu[ií]d/],
];

export function statusCategory(status: string | null): StatusCategory {
  const text = (status ?? "").slice(0, 120).split("\n")[0]?.toLowerCase().replace(/[_-]/g, " ") ?? "";
  const hits = CATEGORIES.map(([category, pattern]) => ({ category, at: text.search(pattern) })).filter(
    ({ at }) => at >= 0,
  );
  const category = hits.sort((a, b) => a.at - b.at)[0]?.category ?? "active";
  return category === "done" && /\b(?:still|but|except|remaining)\b/.test(text) ? "active" : category;
}

const WORDS = [/^(?:critical|urgent|highest|blocker)$/, /^high$/, /^(?:medium|normal)$/, /^low$/, /^lowest$/];

/** A priority as a number, the lowest first: "high", "P1" and "1" are all 1. */
export function rankOf(priority: string): number | undefined {
  const typed = priority.toLowerCase().replace(/^[^\p{L}\d]+|[^\p{L}\d]+$/gu, "");
  const rank = Number(/^p?(\d+)\b/.exec(typed)?.[1] ?? WORDS.findIndex((word) => word.test(typed)));
  return rank < 0 ? undefined : rank;
}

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
