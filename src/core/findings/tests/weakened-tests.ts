import { groupBy, surplus } from "../../common/collections";
import { count } from "../../common/text";
import { withinBudget } from "../budget";
import { baseName, found, type FileChange, type Found } from "../change";
import { isTestPath, languageOf, scan } from "../source-text";
import { assertionText, compareTests, counted, findingIn, testLabel, type ComparisonContext } from "./compare-tests";
import { MatchQueue } from "./match-queue";
import type { Assertion, Test, TestFile } from "./model";
import { readTests } from "./test-files";
import { Helpers } from "./test-helpers";
import { codeOf, likeness, pairTests } from "./test-pairs";

function markerFindings(test: Test, markers: Test["markers"], isNew: boolean): Found[] {
  return markers.map(({ at, effect }) => {
    const message = isNew
      ? `The new ${testLabel(test)} ${effect.replace("now ", "")}.`
      : `The ${testLabel(test)} ${effect}.`;
    return findingIn(test, at, message, effect);
  });
}

const gained = (pairs: [Test, Test][]): Assertion[] =>
  pairs.flatMap(([old, now]) => surplus(now.assertions, old.assertions, assertionText));

/** Both sides of the changed test files, and a finding for each that cannot be read. */
function readSides(changes: FileChange[]): { before: TestFile[]; after: TestFile[]; unread: Found[] } {
  const sides = { before: [] as TestFile[], after: [] as TestFile[], unread: [] as Found[] };
  for (const change of changes) {
    const { file, status, id } = change;
    const language = languageOf(file);
    const hasInlineTests = language === "rust" && /#\[(?:\w+::)?test\b/.test(change.before + change.after);
    if (!language || !(isTestPath(file) || hasInlineTests)) continue;
    const read = (text: string): TestFile | undefined => withinBudget(() => readTests(scan(file, language, text)));
    const before = read(change.before);
    const after = read(change.after);
    if (before && after && !(change.unread && status !== "added")) {
      sides.before.push(before);
      sides.after.push(after);
      continue;
    }
    const message = `The test file was ${status}, and is too large or too deeply nested to compare. Review it yourself.`;
    sides.unread.push(found("weakened_test", file, 1, message, `unread ${id}`));
  }
  return sides;
}

/** Outside a test folder, what is not in a test is the program itself. */
const testsOf = (files: TestFile[]): Test[] =>
  files.flatMap(({ source, tests }) => (isTestPath(source.file) ? tests : tests.slice(1)));

const OTHER_TEST_FILES =
  /(?:[._-](?:test|spec)|Tests?|\/test_[^/.]*)\.(?:rb|php|cs|kt|scala|swift|exs|dart|c|cc|cpp|sh)$|\.bats$/;

/** Deleted test files in languages whose tests are not read one by one. */
function otherDeletedFiles(changes: FileChange[]): Found[] {
  const added = changes.filter(({ status }) => status === "added");
  const arrivals = new Set(added.flatMap(({ file, after }) => [baseName(file), after]));
  return changes
    .filter(({ file, status }) => status === "deleted" && OTHER_TEST_FILES.test(`/${file}`))
    .filter(({ file, before }) => !arrivals.has(baseName(file)) && !(before && arrivals.has(before)))
    .map(({ file }) => found("weakened_test", file, 1, "The test file was deleted.", "deleted"));
}

/** Compares the tests of all changed files at once, so that moving one is no change. */
export function weakenedTests(changes: FileChange[]): Found[] {
  const sides = readSides(changes);
  const before = new Helpers(sides.before);
  const after = new Helpers(sides.after);
  const { pairs, gone, added } = pairTests(testsOf(sides.before), testsOf(sides.after));
  const arrived = [...added.flatMap(({ assertions }) => assertions), ...gained(pairs)];

  const moved = new MatchQueue(arrived);
  // An assertion in a helper that no changed test calls can only have come from another helper.
  const placesOf = (assertion: Assertion): string[] =>
    after.isUnreached(assertion)
      ? [`anywhere ${assertion.text}`]
      : [`anywhere ${assertion.text}`, `run ${assertion.text}`];
  const takeMoved: ComparisonContext["takeMoved"] = (assertion, from) => {
    const wasInHelper = from.suite ? assertion.helper !== undefined : before.isUnreached(assertion);
    return moved.take(placesOf, [`${wasInHelper ? "anywhere" : "run"} ${assertion.text}`]) !== undefined;
  };

  // A function that merely lost its `test_` prefix or its attribute still holds the assertions, but nothing runs it.
  const wasExtended = ([old, now]: [Test, Test]): boolean =>
    now.name !== "" && !now.suite && codeOf(old) !== codeOf(now) && likeness(now, old) < 1;
  const mayBeCalled = gone.length > 0 && (added.length > 0 || pairs.some(wasExtended));
  const kept = mayBeCalled ? arrived : gained(pairs.filter(([, now]) => !now.suite || now.source.language === "js"));
  const running = new Set(kept.filter((assertion) => !after.isUnreached(assertion)).map(assertionText));
  const deleted = gone.filter(({ suite, assertions }) => {
    const own = counted(assertions);
    return !suite && (own.length === 0 || own.some(({ text }) => !running.has(text)));
  });
  const deletedIn = groupBy(deleted, ({ source }) => source.file);
  // A script with assertions and no test function is a test too.
  const isLoose = (assertion: Assertion): boolean =>
    assertion.counts && !assertion.helper && !running.has(assertion.text);
  const scripts = sides.before.filter(({ tests }) => tests.length === 1 && tests[0]?.assertions.some(isLoose));
  const scriptFiles = new Set(scripts.map(({ source }) => source.file));
  const deletions = changes.flatMap(({ file, status }) => {
    const own = deletedIn.get(file) ?? [];
    if (status !== "deleted")
      return own.map((test) => findingIn(test, test.start, `The ${testLabel(test)} was deleted.`, "deleted"));
    if (own.length === 0)
      return scriptFiles.has(file) ? found("weakened_test", file, 1, "The test file was deleted.", "deleted") : [];
    const message = `The test file was deleted, and ${count(own.length, "test")} with it.`;
    return found("weakened_test", file, 1, message, own.map(({ name }) => name).join());
  });

  const removedFiles = new Set(changes.filter(({ status }) => status === "deleted").map(({ file }) => file));
  return [
    ...deletions,
    ...pairs.flatMap(([old, now]) => {
      const markers = surplus(now.markers, old.markers, ({ effect }) => effect);
      const weakened = removedFiles.has(now.source.file) ? [] : compareTests(old, now, { before, after, takeMoved });
      return [...markerFindings(now, markers, false), ...weakened];
    }),
    // A new test may be for one platform only, but a new `.only` still silences the old ones.
    ...added.flatMap((test) => {
      const markers = test.markers.filter(({ conditional }) => !conditional);
      return markerFindings(test, markers, true);
    }),
    ...otherDeletedFiles(changes),
    ...sides.unread,
  ];
}
