// Tests that were deleted or skipped. What an edit to a test means is for a run to tell.
import { groupBy, memoize, surplus } from "../../common/collections";
import { clip, count } from "../../common/text";
import { baseName, found, numberDuplicates, plainChange, type FileChange, type Found } from "../change";
import { isTestPath } from "../source-text";
import { codeOf, testsIn, type Test } from "./test-files";

const quoted = ({ name }: Test): string => `"${clip(name, 80)}"`;
const labelOf = (test: Test): string => (test.name ? `${test.suite ? "suite" : "test"} ${quoted(test)}` : "file");

const findingIn = ({ source, name }: Test, at: number, message: string, substance: string): Found =>
  found("weakened_test", source.file, source.lineAt(at), message, `${name}\n${substance}`);

const wordsOf = memoize((test: Test) => new Set(codeOf(test).replace(test.name, "").match(/\w+/g)));

/** How much of one test's code is found in another, from 0 to 1. */
function likeness(old: Test, now: Test): number {
  const words = [...wordsOf(old)];
  return words.filter((word) => wordsOf(now).has(word)).length / words.length;
}

const RENAMED_FROM = 0.6;

/** Comparing code is too slow for a wholesale rewrite. */
const MOST_COMPARISONS = 100_000;

/** Gives the test that an old one became: in place, moved or renamed. */
export function successors(before: Test[], after: Test[]): Map<Test, Test> {
  const pairs = new Map<Test, Test>();
  const free = new Set(after);
  const pairBy = (keyOf: (test: Test) => string, pick: (old: Test, candidates: Test[]) => Test | undefined): void => {
    const groups = groupBy([...free], (test) => `${test.suite} ${keyOf(test)}`);
    for (const old of before.filter((test) => !pairs.has(test))) {
      const now = pick(old, groups.get(`${old.suite} ${keyOf(old)}`) ?? []);
      if (now && free.delete(now)) pairs.set(old, now);
    }
  };
  const first = (_: Test, candidates: Test[]): Test | undefined => candidates.shift();
  pairBy((test) => `${test.source.file} ${codeOf(test)}`, first);
  pairBy(({ source, name }) => `${source.file} ${name}`, first);
  pairBy(({ name }) => name, first);
  if ((before.length - pairs.size) * free.size > MOST_COMPARISONS) return pairs;
  pairBy(
    () => "",
    (old, candidates) =>
      candidates
        .filter((now) => free.has(now) && likeness(old, now) >= RENAMED_FROM)
        .sort((a, b) => likeness(old, b) - likeness(old, a))[0],
  );
  return pairs;
}

/** Rust keeps tests among the code. There, what is not in a test is the program itself. */
export function testsOfSide(change: FileChange, side: "before" | "after"): Test[] {
  if (isTestPath(change.file)) return testsIn(change.file, change[side]);
  return change.file.endsWith(".rs") ? testsIn(change.file, change[side]).slice(1) : [];
}

const OTHER_TEST_FILES =
  /(?:[._-](?:test|spec)|Tests?|\/test_[^/.]*)\.(?:rb|php|cs|kt|scala|swift|exs|dart|c|cc|cpp|sh)$|\.bats$/;

function deletions(changes: FileChange[], gone: Test[]): Found[] {
  const goneFrom = groupBy(gone, ({ source }) => source.file);
  const added = changes.filter(({ status }) => status === "added");
  const arrivals = new Set(added.flatMap(({ file, after }) => [baseName(file), after]));
  return changes.flatMap(({ file, status, before }): Found[] => {
    const own = goneFrom.get(file) ?? [];
    if (status !== "deleted")
      return own.map((test) => ({
        // It may have been deleted, or rewritten under another name.
        ...findingIn(test, test.start, `The ${labelOf(test)} is gone.`, "deleted"),
        inList: { title: "Gone", name: quoted(test) },
      }));
    const inList = { title: "Gone", name: file };
    const message = `The test file was deleted${own.length > 0 ? `, and ${count(own.length, "test")} with it` : ""}.`;
    if (own.length > 0)
      return [{ ...found("weakened_test", file, 1, message, own.map(({ name }) => name).join()), inList }];
    const wasMoved = arrivals.has(baseName(file)) || (before !== "" && arrivals.has(before));
    return OTHER_TEST_FILES.test(`/${file}`) && !wasMoved
      ? [{ ...found("weakened_test", file, 1, message, "deleted"), inList }]
      : [];
  });
}

/** It looks at all changed files at once, so that moving a test is no change. */
export function switchedOffTests(given: FileChange[]): Found[] {
  const changes = given.filter(({ unread }) => !unread).map(plainChange);
  const before = changes.flatMap((change) => testsOfSide(change, "before"));
  const after = changes.flatMap((change) => testsOfSide(change, "after"));
  const pairs = successors(before, after);
  const earlier = new Map([...pairs].map(([old, now]) => [now, old]));
  const marked = after.flatMap((test) => {
    const old = earlier.get(test);
    // A new test may be for one platform only, but a new `.only` still silences the old ones.
    const markers = old
      ? surplus(test.markers, old.markers, ({ effect }) => effect)
      : test.markers.filter(({ conditional }) => !conditional);
    return markers.map(({ at, effect }) => {
      const message = old
        ? `The ${labelOf(test)} ${effect}.`
        : `The new ${labelOf(test)} ${effect.replace("now ", "")}.`;
      const inList = { title: "Switched off", name: test.name ? quoted(test) : test.source.file };
      return { ...findingIn(test, at, message, effect), inList };
    });
  });
  const gone = before.filter((test) => !test.suite && !pairs.has(test));
  return numberDuplicates([...deletions(changes, gone), ...marked]);
}
