import { commandsOf, type Definition } from "../approval/definition";
import { withinBudget } from "../findings/budget";
import { plainText, type FileChange, type Found } from "../findings/change";
import { ScriptExpansion, type ReadText } from "../findings/scripts/expansion";
import { testsRunBy } from "../findings/scripts/weakened-steps";
import { isRunnerSettings, judgesTheCode, languageOf, scan } from "../findings/source-text";
import { counted } from "../findings/tests/compare-tests";
import type { Test } from "../findings/tests/model";
import { readTests } from "../findings/tests/test-files";
import { testFindings } from "../findings/tests/test-findings";

export interface CodeChange {
  changes: FileChange[];
  readText: ReadText;
}

const PROSE = /\.(?:md|rst|txt)$/i;

const canFail = ({ assertions, markers }: Test): boolean =>
  counted(assertions).length > 0 && markers.every(({ conditional }) => conditional);

/** Whether a test that could fail is still there, and is skipped or has no assertion left. */
function hollowsTest({ file, before, after }: FileChange): boolean {
  const language = languageOf(file);
  const testsIn = (text: string): Test[] =>
    (language && withinBudget(() => readTests(scan(file, language, plainText(text))).tests)) ?? [];
  const couldFail = new Set(testsIn(before).flatMap((test) => (test.name && canFail(test) ? test.name : [])));
  return testsIn(after).some((test) => couldFail.has(test.name) && !canFail(test));
}

/**
 * How a branch weakens the tests of a task that it does not run. A check of the whole suite covers everybody's tests. There,
 * one that is edited or deleted along with the code is ordinary work.
 */
export function weakenedTestsOf(terms: Definition, folder: string, { changes, readText }: CodeChange): Found[] {
  const commands = commandsOf(terms);
  const atBase = new Map(changes.map(({ file, before }) => [file, before]));
  const traces = commands.map(
    (command) => new ScriptExpansion(command, folder, (file) => atBase.get(file) ?? readText(file)),
  );
  const scripts = new Set(traces.flatMap(({ places }) => places.map(({ file }) => file)));
  const targets = traces.flatMap(({ steps }) => steps.flatMap(testsRunBy));
  const isOwn = (file: string): boolean =>
    scripts.has(file) || targets.some((target) => `/${file}`.endsWith(`/${target}`));
  const isInSuite = (file: string): boolean =>
    targets.some((target) =>
      target && !isRunnerSettings(file) ? `/${file}`.includes(`/${target}`) : file.startsWith(folder),
    );
  const hasNewCode = changes.some(({ file }) => !judgesTheCode(file) && !scripts.has(file) && !PROSE.test(file));
  const isWeakened = (change: FileChange): boolean =>
    isOwn(change.file) || (isInSuite(change.file) && (!hasNewCode || hollowsTest(change)));
  const findings = testFindings(changes, { folder, commands, readText });
  const found = new Set(findings.map(({ file }) => file));
  const weakened = new Set(
    changes.filter((change) => found.has(change.file) && isWeakened(change)).map(({ file }) => file),
  );
  return findings.filter(({ file }) => weakened.has(file));
}
