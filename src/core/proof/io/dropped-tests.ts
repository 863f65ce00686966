// A test that was seen to fail has to pass in the end, whoever wrote it. If it is not known to, it is run as it was then.
import { applyPatch, parsePatch } from "diff";
import { groupBy } from "../../common/collections";
import { textOf } from "../../common/io/paths";
import { withinBudget } from "../../findings/budget";
import { languageOf, scan } from "../../findings/source-text";
import { readTests } from "../../findings/tests/test-files";
import type { Run, TestFailure } from "../../history/events";
import { mayHold, titleOfTest } from "../narrowing";
import { newFailures } from "../old-failures";
import type { Change } from "./change";
import { InDoubt, type ExtraRuns, type ProofInput, type Trial } from "./extra-runs";

const VERSIONS_TRIED = 3;

/** The test files as they were in a failing run, from its patch, where they differ from today's. */
function testsAt(run: Run, { evidence }: ProofInput, change: Change): Map<string, string> {
  const patch = run.hasPatch && !run.elsewhere ? textOf(evidence.places.find("patches", `${run.id}.patch`)) : undefined;
  const texts = new Map<string, string>();
  for (const filePatch of parsePatch((patch ?? "").replace(/^# .*\n/gm, ""))) {
    const file = filePatch.newFileName?.replace(/^b\//, "") ?? "";
    if (!change.isTest(file)) continue;
    const differing = change.sinceBefore.find((each) => each.file === file);
    const today = change.readText(file);
    const then = applyPatch((differing ? differing.earlierText : today) ?? "", filePatch);
    if (then !== false && then !== today) texts.set(file, then);
  }
  return texts;
}

/** For a runner that does not name its passes: whether the file still has the test, with no mark that skips it. */
function isStillWritten(file: string, text: string | undefined, { name }: TestFailure): boolean {
  const language = languageOf(file);
  const tests = (language && text && withinBudget(() => readTests(scan(file, language, text)).tests)) || [];
  const own = tests.find((test) => !test.suite && test.name === titleOfTest(name));
  return (
    own !== undefined &&
    tests.every(({ start, end, markers }) => markers.length === 0 || own.start < start || end < own.end)
  );
}

/** What is known of the tests that run today. */
export interface Running {
  names: Set<string>;
  /** No other test has passed. */
  isComplete: boolean;
}

/** `failingRuns` are the command's. */
export async function droppedTests(
  failingRuns: Run[],
  running: Running,
  trial: Trial,
  { input, change, runs }: { input: ProofInput; change: Change; runs: ExtraRuns },
): Promise<TestFailure[]> {
  const lastSeen = new Map(
    failingRuns.flatMap((run) =>
      newFailures(run.failures, run.failedBefore).map((failure) => [failure.name, { run, failure }] as const),
    ),
  );
  const missing = [...lastSeen.values()].filter(
    ({ failure }) => !running.names.has(failure.name) && !failure.isAssertion,
  );
  const dropped: TestFailure[] = [];
  const byVersion = groupBy(missing, ({ run }) => run.version.tests);
  for (const seen of [...byVersion.values()].slice(-VERSIONS_TRIED)) {
    const texts = seen[0] ? testsAt(seen[0].run, input, change) : new Map<string, string>();
    const fileOf = (test: TestFailure): string | undefined =>
      [...texts].find(([file, text]) => mayHold(file, text, test))?.[0];
    const mayBeGone = (test: TestFailure): boolean => {
      const file = fileOf(test);
      return file !== undefined && (running.isComplete || !isStillWritten(file, change.readText(file), test));
    };
    const names = new Set(seen.flatMap(({ failure }) => (mayBeGone(failure) ? failure.name : [])));
    if (names.size === 0) continue;
    const variant = {
      purpose: "earlier_tests",
      replacements: new Map([...texts].map(([file, text]) => [file, { text }])),
    } as const;
    const leftOut = trial.leftOut.filter((file) => !texts.has(file));
    const run = await runs.run({ ...trial, leftOut }, variant).catch((error: unknown) => {
      if (error instanceof InDoubt) return undefined;
      throw error;
    });
    for (const failure of run?.failures ?? [])
      if (names.has(failure.name)) dropped.push({ ...failure, file: fileOf(failure) ?? null });
  }
  return dropped.slice(0, 10);
}
