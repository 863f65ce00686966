const WORDS = [/^(?:critical|urgent|highest|blocker)$/, /^high$/, /^(?:medium|normal)$/, /^low$/, /^lowest$/];

/** A priority as a number, the lowest first: "high", "P1" and "1" are all 1. */
export function rankOf(priority: string): number | undefined {
  const typed = priority.toLowerCase().replace(/^[^\p{L}\d]+|[^\p{L}\d]+$/gu, "");
  const rank = Number(/^p?(\d+)\b/.exec(typed)?.[1] ?? WORDS.findIndex((word) => word.test(typed)));
  return rank < 0 ? undefined : rank;
}
