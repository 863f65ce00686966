import { posix } from "node:path";
import { testNamesOf, type Definition } from "../../approval/definition";
import type { TestList } from "../../check/results/test-result";
import { statusOf } from "../../findings/change";
import { unifiedDiff } from "../../findings/hunks";
import { commandKey, testKey, type ApprovedTests, type ExtraRun, type Proof, type Run } from "../../history/events";
import type { TestFailure } from "../../check/results/test-failure";
import type { TaskHistory } from "../../history/task-history";
import { approvedTestsOf, NO_APPROVED_TESTS, skippedByChange } from "../conclusions";
import { isMixedFile } from "../mixed-files";
import { isFileOfTests } from "../narrowing";
import { isSettings } from "../test-split";
import { approvedVersion, earlier } from "../versions";
import { baselineInDoubt, BaselineRuns, baselinesNeeded } from "./baselines";
import type { Change } from "./change";
import { droppedTests } from "./dropped-tests";
import {
  ExtraRuns,
  InDoubt,
  unlessInDoubt,
  type ExtraRunOptions,
  type ProofInput,
  type Trial,
  type Variant,
} from "./extra-runs";
import { ignoredCode } from "./ignored-code";

const FILES_NAMED = 50;

export type Conclusions = Pick<
  Proof,
  "baselines" | "approvedTests" | "testsVersion" | "runsTests" | "writtenNames" | "droppedTests" | "ignoredCode"
>;

const approvedTestsInDoubt = ({ doubt, detail, run }: InDoubt): ApprovedTests => ({
  ...NO_APPROVED_TESTS,
  result: "unknown",
  doubt,
  detail,
  run,
});

/** For a command of which no extra run can be made. */
export const conclusionsInDoubt = (doubt: InDoubt, definition: Definition, command: string): Conclusions => ({
  baselines: baselinesNeeded(definition, command).map((tests) => baselineInDoubt(doubt, tests)),
  approvedTests: approvedTestsInDoubt(doubt),
  testsVersion: "",
  runsTests: true,
  writtenNames: [],
  droppedTests: [],
  ignoredCode: [],
});

/** Makes the extra runs for one state of the code. */
export class Prover {
  private readonly runs: ExtraRuns;
  private ignored?: Promise<string[]>;

  constructor(
    private readonly input: ProofInput,
    private readonly change: Change,
    options: ExtraRunOptions,
  ) {
    this.runs = new ExtraRuns(input, options);
  }

  /** For a command that passes on this code. */
  async conclusions(command: string): Promise<Conclusions> {
    const { input, change, runs } = this;
    const ownRuns = this.runsOf(command);
    const last = ownRuns.findLast(({ fingerprint }) => fingerprint === input.fingerprint);
    const list = input.evidence.testList(commandKey(command));
    const today = list?.fingerprint === input.fingerprint ? list : undefined;
    const runsTests = (last?.passing ?? 0) > 0 || change.runsTestScript(command);
    const failingRuns = ownRuns.filter(({ failures }) => failures.length > 0);
    const trial = {
      command,
      leftOut: today ? this.leftOutFor(command, today, failingRuns) : [],
      excused: last?.failedBefore ?? [],
    };

    const failedFiles = this.filesOf(failingRuns.flatMap(({ failures }) => failures));
    const baselineRuns = new BaselineRuns(input.definition, change, runs, failedFiles);
    const { baselines, run } = await baselineRuns.of(trial, today, runsTests);
    let approvedTests = await this.approvedTests(trial, today);
    const skipped = run && today ? skippedByChange(run, today) : [];
    if (skipped.length > 0 && (approvedTests.result === "pass" || approvedTests.result === "none"))
      approvedTests = { ...approvedTests, result: "fail", failures: skipped };

    const names = new Set([
      ...(today?.tests ?? []).flatMap(({ name, status }) => (status === "skipped" ? [] : name)),
      ...baselines.flatMap(({ evidence }) => evidence ?? []),
      ...(run?.failures ?? []).map(({ name }) => name),
    ]);
    const accountedFor = new Set([...approvedTests.failures, ...trial.excused].map(({ name }) => name));
    // A person who has approved the tests since has seen what became of them.
    const since = this.history.approvals.findLast(({ pinned }) => pinned)?.order ?? 0;
    const unreviewed = failingRuns.filter(({ order }) => order > since);
    return {
      baselines,
      approvedTests,
      testsVersion: change.testsVersion,
      runsTests,
      writtenNames: change
        .writtenAmong(last?.passing && !last.namesPasses ? testNamesOf(input.definition, command) : [])
        .map((name) => testKey(name)),
      droppedTests: await droppedTests(
        unreviewed,
        { names, accountedFor, isComplete: last?.namesPasses ?? false },
        trial,
        {
          input,
          change,
          runs,
        },
      ),
      ignoredCode: await (this.ignored ??= this.ignoredCode()),
    };
  }

  /** How these tests fail on the code and tests from before the task. */
  async failuresBefore(command: string, failures: TestFailure[]): Promise<TestFailure[]> {
    const { change, runs } = this;
    if (!change.hadTests(failures)) return [];
    // There a test that today's packages or a running server break would fail "before" too.
    if (change.suspicions(command, this.filesOf(failures)).length > 0) return [];
    const replacements = new Map(change.sinceBefore.map((each) => [each.file, earlier(each)]));
    const run = await runs
      .before({ command, leftOut: change.leftOutFor(command, failures), excused: [] }, replacements)
      .catch(unlessInDoubt);
    const isOld = run && !run.broken && run.failures.length > 0 && (await runs.suspicionsOf(run)).length === 0;
    return isOld ? run.failures : [];
  }

  close(): Promise<void> {
    return this.runs.close();
  }

  private get history(): TaskHistory {
    return this.input.journals.history(this.input.task);
  }

  private filesOf(failures: TestFailure[]): string[] {
    return [...new Set(failures.flatMap(({ file }) => (file ? posix.join(this.input.folder, file) : [])))];
  }

  private runsOf(command: string): Run[] {
    return this.history.runs.filter(({ key }) => key === commandKey(command));
  }

  /** A test that failed may be the evidence, and one that is skipped may be so because of the change. */
  private leftOutFor(command: string, today: TestList, failingRuns: Run[]): string[] {
    if (today.passing === 0) return [];
    const skipped = today.tests.filter(({ status }) => status === "skipped");
    const seenToFail = new Map(failingRuns.flatMap(({ failures }) => failures.map((test) => [test.name, test])));
    const leftOut = this.change.leftOutFor(command, [...seenToFail.values(), ...skipped]);
    return this.change.canFind(skipped) ? leftOut : [];
  }

  private ignoredCode(): Promise<string[]> {
    const { firstApproval, runs } = this.history;
    const isOfCheck = (ms: number): boolean =>
      runs.some(({ at, durationMs }) => ms >= Date.parse(at) && ms < Date.parse(at) + durationMs + 1);
    const sinceMs = firstApproval ? Date.parse(firstApproval.at) : Infinity;
    return ignoredCode(this.input.root, this.input.tree.files, { sinceMs, isOfCheck });
  }

  private async approvedTests(trial: Trial, today: TestList | undefined): Promise<ApprovedTests> {
    const { sinceApproval, approvedTests, readText } = this.change;
    const { folder } = this.input;
    const { replacements, kept } = approvedVersion(sinceApproval, approvedTests, {
      command: trial.command,
      folder,
      readText,
    });
    // A new setting may switch a linter off where there was no test to approve.
    const hasNewSettings = [...(replacements?.keys() ?? [])].some((file) => isSettings(file) || isMixedFile(file));
    if (!replacements || (approvedTests.length === 0 && (today?.passing || !hasNewSettings))) return NO_APPROVED_TESTS;
    if (replacements.size === 0) return { ...NO_APPROVED_TESTS, result: "pass" };
    const changes = sinceApproval.filter(({ file }) => replacements.has(file));
    const patch = unifiedDiff(
      changes.map(({ file, id, exists, earlierText = "", text = "" }) => ({
        file,
        id: "",
        status: statusOf(id !== undefined, exists),
        before: earlierText,
        after: text,
      })),
    );
    // Those that were there at approval explain a failure best.
    const edited = [...changes.filter(({ id }) => id), ...changes.filter(({ id }) => !id)].map(({ file }) => file);
    const variant: Variant = { purpose: "approved_tests", replacements, patch };
    try {
      const narrow =
        trial.leftOut.length > 0 ? await this.narrowly(trial, variant, today).catch(unlessInDoubt) : undefined;
      const run = narrow ?? (await this.runs.run({ ...trial, leftOut: [] }, variant));
      const result =
        run === "unchanged" ? { ...NO_APPROVED_TESTS, result: "pass" as const } : approvedTestsOf(run, kept, folder);
      return { ...result, edited: edited.slice(0, FILES_NAMED) };
    } catch (error) {
      if (error instanceof InDoubt) return approvedTestsInDoubt(error);
      throw error;
    }
  }

  /** The approved tests without those that passed in the project just now. Undefined if that shows nothing. */
  private async narrowly(
    trial: Trial,
    variant: Variant,
    today?: TestList,
  ): Promise<ExtraRun | "unchanged" | undefined> {
    // If the whole run passed no more tests than the narrow one, the rest may not have run, as after `it.only`.
    if ((await this.runs.control(trial)).passing >= (today?.passing ?? 0)) return undefined;
    const isGone = (file: string): boolean => trial.leftOut.includes(file) || variant.replacements.get(file) === null;
    if (this.change.approvedTests.filter(isFileOfTests).every(isGone)) return "unchanged";
    const run = await this.runs.run(trial, variant);
    return run.outcome === "passed" || run.failures.length > 0 ? run : undefined;
  }
}
