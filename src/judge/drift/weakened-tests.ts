import { clip, count } from "../../task/text";
import { isLiteral, weakerForm } from "./assertion-changes";
import { found, lineAt, surplus, take, type FileChange, type Found } from "./change";
import { isTestPath, languageOf, normal, scan } from "./source-text";
import { testsIn, type Assertion, type Test } from "./test-files";

const textOf = (assertion: Assertion): string => assertion.text;
const counted = (assertions: Assertion[]): Assertion[] => assertions.filter(({ counts }) => counts);
const label = ({ name, suite }: Test): string => (name ? `${suite ? "suite" : "test"} "${clip(name, 80)}"` : "file");

/** How much of one list is found in another, from 0 to 1. */
const shared = (mine: string[], theirs: string[]): number =>
  mine.length > 0 ? 1 - surplus(mine, theirs, String).length / mine.length : 0;

const wordsOf = (name: string): string[] => name.replace(/^test/i, "").match(/[A-Z]?[a-z]+/g) ?? [];

const tokens = new WeakMap<Test, string[]>();
function tokensOf(test: Test): string[] {
  const found =
    tokens.get(test) ?? test.source.code.slice(test.start, test.end).replace(test.name, "").match(/\w+/g) ?? [];
  tokens.set(test, found);
  return found;
}

const likeness = (old: Test, other: Test): number => shared(tokensOf(old), tokensOf(other));

const MAX_COMPARISONS = 100_000;

/** Pairs each old test with the one it became: in place, moved, or renamed. */
function pair(before: Test[], after: Test[]): { pairs: [Test, Test][]; gone: Test[]; added: Test[] } {
  const [added, pairs] = [[...after], [] as [Test, Test][]];
  const inPlace = (old: Test, now: Test): boolean => old.source.file === now.source.file;
  const sameAssertions = (old: Test, now: Test): boolean =>
    old.assertions.length === now.assertions.length &&
    old.assertions.every(({ text }, index) => text === now.assertions[index]?.text);
  const keepsSubjects = (old: Test, now: Test): boolean =>
    old.assertions.length === 0 ||
    old.assertions.some(({ operands }) =>
      now.assertions.some((other) =>
        other.operands.some((operand) => !isLiteral(operand) && operands.includes(operand)),
      ),
    );
  const ways: ((old: Test, now: Test) => boolean)[] = [
    (old, now) => old.name === now.name && inPlace(old, now) && sameAssertions(old, now),
    (old, now) => old.name === now.name && inPlace(old, now),
    (old, now) => old.name === now.name && old.name !== "",
    (old, now) => old.name !== "" && now.name !== "" && sameAssertions(old, now) && likeness(old, now) > 0.8,
    (old, now) => old.name !== "" && now.name !== "" && keepsSubjects(old, now) && likeness(old, now) > 0.7,
    (old, now) =>
      inPlace(old, now) &&
      now.assertions.length > 0 &&
      shared(wordsOf(old.name), wordsOf(now.name)) >= 0.5 &&
      likeness(old, now) > 0.4,
  ];
  let gone = before;
  for (const [index, fits] of ways.entries()) {
    // The ways after the third compare code, which is too slow for a wholesale rewrite.
    if (index > 2 && gone.length * added.length > MAX_COMPARISONS) break;
    gone = gone.filter((old) => {
      const now = take(added, (candidate) => candidate.suite === old.suite && fits(old, candidate));
      if (now) pairs.push([old, now]);
      return !now;
    });
  }
  return { pairs, gone, added };
}

function report(test: Test, at: number, message: string, substance: string): Found {
  return found("weakened_test", test.source.file, lineAt(test.source.text, at), message, `${test.name}\n${substance}`);
}

/** pytest goes by the names of files and classes. A class with a base, or that is one, may be collected another way. */
function isCollected({ source: { language, file, bare }, start }: Test): boolean {
  if (language !== "python") return true;
  const outer = /^[ \t]/.test(bare.slice(start))
    ? bare
        .slice(0, start)
        .match(/^(?:class|def) .*/gm)
        ?.at(-1)
    : "";
  const name = /^class (?!Test)(\w+):/.exec(outer ?? "")?.[1];
  return (
    /(?:^|\/)test[^/]*\.py$|_test\.py$/.test(file) && (!name || bare.split(new RegExp(`\\b${name}\\b`)).length > 2)
  );
}

function compare(old: Test, now: Test, arrived: Assertion[], helpersGrew: boolean): Found[] {
  const fresh = surplus(now.assertions, old.assertions, textOf);
  const lost = surplus(old.assertions, now.assertions, textOf).filter(
    ({ text }) => !take(arrived, (moved) => moved.text === text),
  );
  const findings: Found[] = [];
  const unexplained = lost.filter((assertion) => {
    const weaker = weakerForm(assertion, fresh, label(now));
    if (weaker) findings.push(report(now, weaker.now.at, weaker.message, weaker.now.text));
    return !weaker && assertion.counts;
  });
  const comments = now.source.comments.filter(({ at }) => at >= now.start && at <= now.end + 400);
  const isIn = (comment: string, { text }: Assertion): boolean =>
    normal(comment.replace(/^\s*(?:\/\/|#|\/\*)/gm, "")).includes(text.replace(/^assert /, ""));
  const commented = unexplained.filter((assertion) => isIn(comments.map(({ text }) => text).join("\n"), assertion));
  const fewer = (how: string, gone: Assertion[]): Found =>
    report(now, now.start, `The ${label(now)} has ${how} fewer than before.`, gone.map(textOf).join());
  const missing = unexplained.length - counted(fresh).length;
  if (commented.length > 0) {
    const at = comments.find(({ text }) => commented.some((assertion) => isIn(text, assertion)))?.at ?? now.start;
    findings.push(
      report(
        now,
        at,
        `${count(commented.length, "assertion")} in the ${label(now)} ${commented.length === 1 ? "was" : "were"} commented out.`,
        commented.map(textOf).join(),
      ),
    );
  } else if (missing > 0 && !helpersGrew) findings.push(fewer(count(missing, "assertion"), unexplained));
  const rows = (assertions: Assertion[]): number => assertions.filter(({ isRow }) => isRow).length;
  const dropped = Math.min(rows(lost), rows(old.assertions) - rows(now.assertions));
  if (dropped > 0 && rows(now.assertions) > 0) findings.push(fewer(count(dropped, "case"), lost));
  if (!now.suite && !isCollected(now) && isCollected(old))
    findings.push(
      report(
        now,
        now.start,
        `The ${label(now)} moved to a file or class that the runner does not collect by default.`,
        "moved",
      ),
    );
  return findings;
}

function markerFindings(test: Test, markers: Test["markers"], isNew: boolean): Found[] {
  return markers.map(({ at, effect }) =>
    report(
      test,
      at,
      `The ${isNew ? "new " : ""}${label(test)} ${isNew ? effect.replace("now ", "") : effect}.`,
      effect,
    ),
  );
}

const gained = (pairs: [Test, Test][]): Assertion[] =>
  pairs.flatMap(([old, now]) => surplus(now.assertions, old.assertions, textOf));

/** Compares the tests of all changed files at once, so that moving one is no change. */
export function weakenedTests(changes: FileChange[]): Found[] {
  const side = (which: "before" | "after"): Test[] =>
    changes.flatMap((change) => {
      const language = languageOf(change.file);
      if (
        !language ||
        !(isTestPath(change.file) || (language === "rust" && /#\[(?:\w+::)?test\b/.test(change.before + change.after)))
      )
        return [];
      const tests = testsIn(scan(change.file, language, change[which]));
      // Outside a test folder, what is not in a test is the program itself.
      return isTestPath(change.file) ? tests : tests.slice(1);
    });
  const { pairs, gone, added } = pair(side("before"), side("after"));
  const arrived = [...added.flatMap(({ assertions }) => assertions), ...gained(pairs)];
  const helpersGrew = pairs.some(
    ([old, now]) => !now.name && counted(now.assertions).length > counted(old.assertions).length,
  );

  // A function that merely lost its `test_` prefix or its attribute still holds the assertions, but nothing runs it.
  const isCalled =
    added.length > 0 || pairs.some(([old, now]) => now.name !== "" && !now.suite && likeness(now, old) < 1);
  const running = isCalled ? arrived : gained(pairs.filter(([, now]) => !now.suite || now.source.language === "js"));
  const deleted = gone.filter(({ suite, assertions }) => {
    const kept = counted(assertions).filter(({ text }) => running.some((moved) => moved.text === text));
    return !suite && (kept.length === 0 || kept.length < counted(assertions).length);
  });
  const deletions = changes.flatMap(({ file, status }) => {
    const own = deleted.filter(({ source }) => source.file === file);
    const names = own.map(({ name }) => name).join();
    if (own.length > 0 && status === "deleted")
      return found(
        "weakened_test",
        file,
        1,
        `The test file was deleted, and ${count(own.length, "test")} with it.`,
        names,
      );
    return own.map((test) => report(test, test.start, `The ${label(test)} was deleted.`, "deleted"));
  });
  const removedFiles = new Set(changes.filter(({ status }) => status === "deleted").map(({ file }) => file));
  return [
    ...deletions,
    ...pairs.flatMap(([old, now]) => [
      ...markerFindings(
        now,
        surplus(now.markers, old.markers, ({ effect }) => effect),
        false,
      ),
      ...(removedFiles.has(now.source.file) ? [] : compare(old, now, arrived, helpersGrew && now.name !== "")),
    ]),
    // A new test may be for one platform only, but a new `.only` still silences the old ones.
    ...added.flatMap((test) =>
      markerFindings(
        test,
        test.markers.filter(({ conditional }) => !conditional),
        true,
      ),
    ),
  ];
}
