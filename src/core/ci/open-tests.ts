import { commandsOf, type Definition } from "../approval/definition";
import { runnerStartedBy } from "../check/runners/table";
import { plainText, type FileChange, type Found } from "../findings/change";
import { ScriptExpansion, type ReadText, type ScriptStep } from "../findings/scripts/expansion";
import { isRunnerSettings, isTestPath, judgesTheCode } from "../findings/source-text";
import { editedTests } from "../findings/tests/edited-tests";
import { switchedOffTests } from "../findings/tests/switched-off";
import { testsIn, type Test } from "../findings/tests/test-files";
import { testsDiffer } from "../proof/mixed-files";
import { testSplit } from "../proof/test-split";

export interface CodeChange {
  changes: FileChange[];
  readText: ReadText;
}

const PROSE = /\.(?:md|rst|txt)$/i;

const canFail = ({ assertions, markers }: Test): boolean =>
  assertions.some(({ counts }) => counts) && markers.every(({ conditional }) => conditional);

/** Whether a test that could fail is still there, and is skipped or has no assertion left. */
function hollowsTest({ file, before, after }: FileChange): boolean {
  const couldFail = new Set(testsIn(file, plainText(before)).flatMap((test) => (canFail(test) && test.name) || []));
  return testsIn(file, plainText(after)).some((test) => couldFail.has(test.name) && !canFail(test));
}

/** The test files and folders that a step names, without any way up to them. An empty one is all that a runner finds. */
function testsRunBy({ words }: ScriptStep): string[] {
  const paths = words.slice(1).map((word) => word.replace(/^(?:\.\.?(?:\/|$))+|::.*|\/?[^/]*\*.*|\/$/g, ""));
  const named = paths.filter((path) => isTestPath(path) || isTestPath(`${path}/`));
  return named.length === 0 && runnerStartedBy(words) ? [""] : named;
}

/**
 * How a branch edits the tests of a task that it does not run. A check of the whole suite covers everybody's tests. There,
 * one that is edited or deleted along with the code is ordinary work.
 */
export function weakenedTestsOf(terms: Definition, folder: string, { changes, readText }: CodeChange): Found[] {
  const commands = commandsOf(terms);
  const atBase = new Map(changes.map(({ file, before }) => [file, before]));
  const readAtBase: ReadText = (file) => atBase.get(file) ?? readText(file);
  const traces = commands.map((command) => new ScriptExpansion(command, folder, readAtBase));
  const scripts = new Set(traces.flatMap(({ places }) => places.map(({ file }) => file)));
  const targets = traces.flatMap(({ steps }) => steps.flatMap(testsRunBy));
  const isOwn = (file: string): boolean =>
    scripts.has(file) || targets.some((target) => `/${file}`.endsWith(`/${target}`));
  const isInSuite = (file: string): boolean =>
    targets.some((target) =>
      target && !isRunnerSettings(file) ? `/${file}`.includes(`/${target}`) : file.startsWith(folder),
    );
  const hasNewCode = changes.some(({ file }) => !judgesTheCode(file) && !scripts.has(file) && !PROSE.test(file));
  const roleOf = testSplit(terms, folder, readAtBase);
  const testChanges = changes.filter(({ file, before, after }) =>
    roleOf(file) === "mixed" ? testsDiffer(file, after, before, commands) : roleOf(file) === "test",
  );
  const matters = (change: FileChange): boolean =>
    isOwn(change.file) || (isInSuite(change.file) && (!hasNewCode || hollowsTest(change)));
  const files = new Set(testChanges.filter(matters).map(({ file }) => file));
  return [...switchedOffTests(testChanges), ...editedTests(testChanges)].filter(({ file }) => files.has(file));
}
