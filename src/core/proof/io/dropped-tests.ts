// A test that was seen to fail has to pass in the end, whoever wrote it. If it seems gone, it is run as it was then.
import { applyPatch, parsePatch, type StructuredPatch } from "diff";
import { groupBy } from "../../common/collections";
import { textOf } from "../../common/io/paths";
import type { Run } from "../../history/events";
import type { TestFailure } from "../../check/results/test-failure";
import { mayHold, titleOfTest } from "../narrowing";
import { newFailures } from "../old-failures";
import { writtenTests, type WrittenTest } from "../written-tests";
import type { Change } from "./change";
import { unlessInDoubt, type ExtraRuns, type ProofInput, type Trial } from "./extra-runs";

const VERSIONS_TRIED = 3;

/** Each is read by itself, since masking a secret of several lines leaves that file's patch unreadable. */
const filePatchesIn = (patch: string): StructuredPatch[] =>
  patch
    .replace(/^# .*\n/gm, "")
    .split(/^={60,}\n/m)
    .flatMap((part) => {
      try {
        return parsePatch(part);
      } catch {
        return [];
      }
    });

/** The test files as they were in a failing run, from its patch, where they differ from today's. */
function testsAt(run: Run, { evidence }: ProofInput, change: Change): Map<string, string> {
  const patch = run.hasPatch && !run.elsewhere ? textOf(evidence.places.find("patches", `${run.id}.patch`)) : undefined;
  const texts = new Map<string, string>();
  for (const filePatch of filePatchesIn(patch ?? "")) {
    const file = filePatch.newFileName?.replace(/^b\//, "") ?? "";
    if (!change.isTest(file)) continue;
    const differing = change.sinceBefore.find((each) => each.file === file);
    const today = change.readText(file);
    const then = applyPatch((differing ? differing.earlierText : today) ?? "", filePatch);
    if (then !== false && then !== today) texts.set(file, then);
  }
  return texts;
}

/** What is known of the tests that run today. */
export interface Running {
  names: Set<string>;
  /** No other test has passed. */
  isComplete: boolean;
  /** Those that another finding is about, or that failed before the task. */
  accountedFor: Set<string>;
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
  const seenToFail = [...lastSeen.values()].filter(({ failure }) => !failure.isAssertion);
  const dropped: TestFailure[] = [];
  const byVersion = groupBy(seenToFail, ({ run }) => run.version.tests);
  for (const seen of [...byVersion.values()].slice(-VERSIONS_TRIED)) {
    const texts = seen[0] ? testsAt(seen[0].run, input, change) : new Map<string, string>();
    const fileOf = (test: TestFailure): string | undefined =>
      [...texts].find(([file, text]) => mayHold(file, text, test))?.[0];
    const mayBeGone = (test: TestFailure): boolean => {
      const file = fileOf(test);
      if (file === undefined || running.accountedFor.has(test.name)) return false;
      const isThis = ({ name }: WrittenTest): boolean => name.endsWith(` > ${titleOfTest(test.name)}`);
      const [then, now] = [texts.get(file), change.readText(file)].map((text) => writtenTests(file, text).find(isThis));
      const runs = running.names.has(test.name) || (!running.isComplete && now !== undefined);
      // An expected value may have been wrong, and is the writer's to correct. An assertion that is gone is not corrected.
      return !runs || (now?.assertions ?? Infinity) < (then?.assertions ?? 0);
    };
    const names = new Set(seen.flatMap(({ failure }) => (mayBeGone(failure) ? failure.name : [])));
    if (names.size === 0) continue;
    const variant = {
      purpose: "earlier_tests",
      replacements: new Map([...texts].map(([file, text]) => [file, { text }])),
    } as const;
    const leftOut = trial.leftOut.filter((file) => !texts.has(file));
    const run = await runs.run({ ...trial, leftOut }, variant).catch(unlessInDoubt);
    for (const failure of run?.failures ?? [])
      if (names.has(failure.name)) dropped.push({ ...failure, file: fileOf(failure) ?? null });
  }
  return dropped.slice(0, 10);
}
