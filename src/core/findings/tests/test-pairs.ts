import { countEach, memoize } from "../../common/collections";
import { isLiteral } from "./assertion-changes";
import { MatchQueue } from "./match-queue";
import type { Test } from "./model";

interface WordCounts {
  counts: Map<string, number>;
  total: number;
}

const countWords = (words: string[] | null): WordCounts => ({
  counts: countEach(words ?? []),
  total: words?.length ?? 0,
});

/** How much of one text is found in another, from 0 to 1. */
function shareFoundIn(mine: WordCounts, theirs: WordCounts): number {
  const fewer = mine.counts.size < theirs.counts.size ? mine : theirs;
  let common = 0;
  for (const word of fewer.counts.keys()) common += Math.min(mine.counts.get(word) ?? 0, theirs.counts.get(word) ?? 0);
  return mine.total > 0 ? 1 - (mine.total - common) / mine.total : 0;
}

export const codeOf = ({ source, start, end }: Test): string => source.code.slice(start, end);
const nameWords = memoize(({ name }: Test) => countWords(name.replace(/^test/i, "").match(/[A-Z]?[a-z]+/g)));
const codeWords = memoize((test: Test) => countWords(codeOf(test).replace(test.name, "").match(/\w+/g)));
export const likeness = (old: Test, other: Test): number => shareFoundIn(codeWords(old), codeWords(other));

const assertionsOf = memoize(({ assertions }: Test) => assertions.map(({ text }) => `${text}\n`).join(""));
const subjectsOf = memoize(({ assertions }: Test) =>
  countWords(assertions.flatMap(({ operands }) => operands.filter((operand) => !isLiteral(operand)))),
);
const keepsSubjects = (old: Test, now: Test): boolean =>
  old.assertions.length === 0 || shareFoundIn(subjectsOf(old), subjectsOf(now)) > 0;

/** Tests go together if they share a key and fit. Keys start with the kind, since a suite never becomes a test. */
interface PairingRule {
  keysOf: (test: Test) => string[];
  fits?: (old: Test, now: Test) => boolean;
}

const key = ({ suite }: Test, ...parts: string[]): string[] => [[suite, ...parts].join("\0")];

/** The surest comes first. */
const PAIRING_RULES: PairingRule[] = [
  { keysOf: (test) => key(test, test.name, test.source.file, assertionsOf(test)) },
  { keysOf: (test) => key(test, test.name, test.source.file) },
  { keysOf: (test) => (test.name ? key(test, test.name) : []) },
  { keysOf: (test) => (test.name ? key(test, assertionsOf(test)) : []), fits: (old, now) => likeness(old, now) > 0.8 },
  {
    keysOf: (test) => (test.name ? key(test) : []),
    fits: (old, now) => keepsSubjects(old, now) && likeness(old, now) > 0.7,
  },
  {
    keysOf: (test) => key(test, test.source.file),
    fits: (old, now) =>
      now.assertions.length > 0 && shareFoundIn(nameWords(old), nameWords(now)) >= 0.5 && likeness(old, now) > 0.4,
  },
];

const MAX_COMPARISONS = 100_000;

/** Pairs each old test with the one it became: in place, moved, or renamed. */
export function pairTests(before: Test[], after: Test[]): { pairs: [Test, Test][]; gone: Test[]; added: Test[] } {
  const pool = new MatchQueue(after);
  const pairs: [Test, Test][] = [];
  let gone = before;
  for (const { keysOf, fits } of PAIRING_RULES) {
    // Comparing code is too slow for a wholesale rewrite. A test that is left without a partner counts as deleted.
    if (fits && gone.length * (after.length - pairs.length) > MAX_COMPARISONS) break;
    gone = gone.filter((old) => {
      const now = pool.take(keysOf, keysOf(old), fits && { fits: (candidate) => fits(old, candidate) });
      if (now) pairs.push([old, now]);
      return !now;
    });
  }
  return { pairs, gone, added: pool.left() };
}
