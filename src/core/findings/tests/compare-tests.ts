import { countEach, countUpTo, memoize, surplus } from "../../common/collections";
import { clip, count } from "../../common/text";
import { Budget, withinBudget } from "../budget";
import { found, type Found } from "../change";
import { normalize, type SourceText } from "../source-text";
import { WEAKENINGS, weakerForm, type Weakening } from "./assertion-changes";
import { MatchQueue } from "./match-queue";
import type { Assertion, Test } from "./model";
import { replacements } from "./replaced-assertions";
import { gainedThroughHelpers, type Helpers } from "./test-helpers";
import { codeOf } from "./test-pairs";

export const assertionText = (assertion: Assertion): string => assertion.text;
export const counted = (assertions: Assertion[]): Assertion[] => assertions.filter(({ counts }) => counts);

export function testLabel({ name, suite }: Test): string {
  if (!name) return "file";
  return `${suite ? "suite" : "test"} "${clip(name, 80)}"`;
}

export function findingIn({ source, name }: Test, at: number, message: string, substance: string): Found {
  return found("weakened_test", source.file, source.lineAt(at), message, `${name}\n${substance}`);
}

/** What lies around one pair of tests. */
export interface ComparisonContext {
  before: Helpers;
  after: Helpers;
  /** Takes an assertion with this text that came to another place, if there is one. */
  takeMoved(assertion: Assertion, from: Test): boolean;
}

const pythonOutline = memoize(({ bare }: SourceText) => ({
  headers: [...bare.matchAll(/^(?:class|def) .*/gm)],
  words: countEach(bare.match(/\w+/g) ?? []),
}));

/** pytest goes by the names of files and classes. A class with a base, or that is one, may be collected another way. */
function isCollected({ source, start }: Test): boolean {
  if (source.language !== "python") return true;
  if (!/(?:^|\/)test[^/]*\.py$|_test\.py$/.test(source.file)) return false;
  if (!/[ \t]/.test(source.bare.charAt(start))) return true;
  const { headers, words } = pythonOutline(source);
  const outer = headers[countUpTo(headers, start, ({ index }) => index) - 1]?.[0] ?? "";
  const name = /^class (?!Test)(\w+):/.exec(outer)?.[1];
  return !name || (words.get(name) ?? 0) > 1;
}

/** Those of the assertions that now stand in a comment of the test, and where the first does. */
function commentedOut(assertions: Assertion[], test: Test, budget: Budget): { commented: Assertion[]; at: number } {
  const all = test.source.comments;
  const upTo = (offset: number): number => countUpTo(all, offset, ({ at }) => at);
  const comments = assertions.length > 0 ? all.slice(upTo(test.start - 1), upTo(test.end + 400)) : [];
  const codeIn = (comment: string): string => normalize(comment.replace(/^[^\S\n]*(?:\/\/|#|\/\*)/gm, ""));
  const wordsOf = ({ text }: Assertion): string => text.replace(/^assert /, "");
  const code = codeIn(comments.map(({ text }) => text).join("\n"));
  // They are nearly always in their old order, so each search starts where the last one ended.
  let from = 0;
  const commented = assertions.filter((assertion) => {
    const at = code.indexOf(wordsOf(assertion), from);
    budget.spend((at < 0 ? code.length : at - from) / CHARACTERS_IN_A_STEP);
    from = Math.max(from, at);
    return at >= 0 || code.includes(wordsOf(assertion));
  });
  const [first] = commented;
  const comment = first && comments.find(({ text }) => codeIn(text).includes(wordsOf(first)));
  return { commented, at: comment?.at ?? test.start };
}

const STEPS_FOR_AN_ASSERTION = 300;
const CHARACTERS_IN_A_STEP = 200;

function assertionFindings(old: Test, now: Test, around: ComparisonContext): Found[] {
  const budget = new Budget(STEPS_FOR_AN_ASSERTION * (old.assertions.length + now.assertions.length));
  const wasUnreached = new Set(
    old.assertions.filter((each) => around.before.isUnreached(each)).map(({ helper }) => helper?.name),
  );
  const runs = (assertion: Assertion): boolean =>
    !around.after.isUnreached(assertion) || wasUnreached.has(assertion.helper?.name);
  // Tests in files that did not change may call a helper that stands outside any test.
  const present = now.suite ? now.assertions : now.assertions.filter(runs);
  const lost = surplus(old.assertions, present, assertionText).filter((assertion) => !around.takeMoved(assertion, old));
  if (lost.length === 0) return [];
  const fresh = new MatchQueue(surplus(present, old.assertions, assertionText));
  const findings: Found[] = [];
  const explain = (assertion: Assertion, weakenings: Weakening[]): boolean => {
    const weaker = weakerForm(assertion, fresh, weakenings, budget);
    if (!weaker) return false;
    const message = weaker.weakening.sentence(testLabel(now), assertion, weaker.now);
    const substance = weakenings === WEAKENINGS ? weaker.now.text : `${assertion.text}\n${weaker.now.text}`;
    findings.push(findingIn(now, weaker.now.at, message, substance));
    return true;
  };
  const fewer = (how: string, gone: Assertion[]): Found =>
    findingIn(now, now.start, `The ${testLabel(now)} has ${how} fewer than before.`, gone.map(assertionText).join());

  const unexplained = lost.filter((assertion) => !explain(assertion, WEAKENINGS) && assertion.counts);
  const { commented, at } = commentedOut(unexplained, now, budget);
  const standIns = counted(fresh.left()).filter((each) => runs(each) || wasUnreached.size > 0);
  const missing = unexplained.length - standIns.length;
  const delegated =
    now.name && unexplained.length > 0 ? gainedThroughHelpers(old, now, around.before, around.after) : 0;
  if (commented.length > 0) {
    const verb = commented.length === 1 ? "was" : "were";
    const message = `${count(commented.length, "assertion")} in the ${testLabel(now)} ${verb} commented out.`;
    findings.push(findingIn(now, at, message, commented.map(assertionText).join()));
  } else if (missing > delegated) findings.push(fewer(count(missing - delegated, "assertion"), unexplained));
  else if (unexplained.length > delegated) {
    const ways = replacements(old, now, fresh.left());
    for (const assertion of unexplained) explain(assertion, ways);
  }

  const rows = (assertions: Assertion[]): number => assertions.filter(({ isRow }) => isRow).length;
  const dropped = Math.min(rows(lost), rows(old.assertions) - rows(now.assertions));
  if (dropped > 0 && rows(now.assertions) > 0) findings.push(fewer(count(dropped, "case"), lost));
  return findings;
}

/** How a test checks less than it did. */
export function compareTests(old: Test, now: Test, around: ComparisonContext): Found[] {
  const findings = withinBudget(() => assertionFindings(old, now, around)) ?? [
    findingIn(
      now,
      now.start,
      `The ${testLabel(now)} changed too much to be compared. Review it yourself.`,
      codeOf(now),
    ),
  ];
  if (!now.suite && !isCollected(now) && isCollected(old)) {
    const message = `The ${testLabel(now)} moved to a file or class that the runner does not collect by default.`;
    findings.push(findingIn(now, now.start, message, "moved"));
  }
  return findings;
}
