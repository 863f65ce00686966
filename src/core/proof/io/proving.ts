import { commandsOf, testNamesOf, type Definition } from "../../approval/definition";
import type { CheckOptions, Checks } from "../../check/io/checks";
import { knownFiles, type FailedBefore } from "../../check/io/record-run";
import { expansionOf } from "../../check/io/run-check";
import { DEFAULT_TIMEOUT_SECONDS } from "../../check/io/run-command";
import { passesInFull } from "../../check/results/named-tests";
import type { CodeState } from "../../code/code-state";
import type { Codebase, Diff } from "../../code/io/codebase";
import type { Code } from "../../code/present-code";
import { differingFiles } from "../../code/tree";
import { messageOf } from "../../common/errors";
import {
  commandKey,
  isProof,
  testKey,
  type Baseline,
  type Proof,
  type Run,
  type TaskEvent,
} from "../../history/events";
import type { TestFailure } from "../../check/results/test-failure";
import type { Histories } from "../../history/io/histories";
import { withSecretsOf, type Mask } from "../../secrets/mask";
import type { Edit } from "../../task/edit/edit";
import type { TaskFile } from "../../task/io/task-file";
import { identityOf, type Task } from "../../task/model";
import type { Assessor } from "../../verdict/io/assess";
import { provesNothing } from "../../verdict/snapshot";
import { commandResults } from "../../verdict/states";
import { testsKey } from "../conclusions";
import { isAnothersTest, needsWholeRun, newFailures, showsEveryFailure } from "../old-failures";
import { besideOtherTasks, type OtherTask } from "../other-tasks";
import { flakesIn, proofsIn, referenceOf } from "../proof";
import { baselinesNeeded } from "./baselines";
import { Change } from "./change";
import { ExtraRuns, InDoubt, Interrupted, type ExtraRunOptions, type ProofInput } from "./extra-runs";
import { conclusionsInDoubt, Prover } from "./prover";

export interface ProofOptions extends CheckOptions, ExtraRunOptions {
  /** For `verify`: the commit that stands for both the code before and the approved tests. */
  base?: string;
  /** For `ci`, whose copy of a task stands alone: the other tasks of the branch. */
  otherTasks?: OtherTask[];
}

export interface LentRuns {
  runs: ExtraRuns;
  change: Change;
  fingerprint: string;
}

const RERUN = "A check failed earlier on this same code. Running it again, to see whether it passes every time.\n";
const EDITED = "The code was edited while the checks ran in a copy, so they were stopped. Run the checks again.";

/** Each kind of extra run, narrow and whole, with and without build outputs. */
const MOST_EXTRA_RUNS = 24;

const codeOf = ({ fingerprint, tracked }: CodeState): Code => ({ fingerprint, tracked, changedSince: () => [] });

/** The commands that are verified on the present code, with every test that the criteria name. */
function passingCommands(definition: Definition, events: TaskEvent[], state: CodeState): string[] {
  const resultOf = commandResults(events, codeOf(state));
  return commandsOf(definition).filter((command) =>
    [[], testNamesOf(definition, command)].every((tests) => resultOf(command, tests)?.state === "verified"),
  );
}

/** Runs checks, and then the extra runs that show what a pass is worth. */
export class Proving {
  constructor(
    private readonly checks: Checks,
    private readonly histories: Histories,
    private readonly codebase: Codebase,
    private readonly mask: Mask,
    private readonly setBoxesByProof: () => Promise<void>,
    private readonly settleDisputes: (task: Task, options: ProofOptions) => Promise<void>,
  ) {}

  /**
   * Runs the commands, of which there may be none. Where proof is on and every check now passes, it makes the extra
   * runs too. Resolves to each command's last run.
   */
  async run(commands: string[], options: ProofOptions = {}): Promise<Run[]> {
    const task = this.checks.taskToRun(commands.length > 0 ? commands : this.checks.commandsFor());
    const runs = await this.runAndProve(task, commands, options);
    if (runs.every(passesInFull) && !options.signal?.aborted) await this.settleDisputes(task, options);
    return runs;
  }

  /** Lends the means to run checks in a copy of the present code. */
  async withExtraRuns<Result>(
    task: Task,
    options: ProofOptions,
    use: (lent: LentRuns) => Promise<Result>,
  ): Promise<Result> {
    const history = this.histories.of(task);
    const { definition } = history;
    const state = await this.codebase.state(history, definition);
    const diff = await this.codebase.diff(state, history, { definition });
    const subject = await this.subjectOf(task, definition, { state, diff }, options);
    if (subject instanceof InDoubt) throw subject;
    const runs = new ExtraRuns(subject.input, options);
    try {
      return await use({ runs, change: subject.change, fingerprint: state.fingerprint });
    } finally {
      await runs.close();
    }
  }

  private async runAndProve(task: Task, commands: string[], options: ProofOptions): Promise<Run[]> {
    const definition = this.histories.of(task).definition;
    const failedBefore: FailedBefore = (...given) => this.failedBefore(task, definition, options, ...given);
    const checkOptions = definition.requiresProof ? { ...options, failedBefore } : options;
    const runs = commands.length > 0 ? await this.checks.run(commands, checkOptions) : [];
    if (!definition.requiresProof || !runs.every(passesInFull)) return runs;

    const journals = this.histories.journalsOf(task);
    while (!options.signal?.aborted) {
      const state = await this.codebase.state(journals.history(task), definition);
      const passing = passingCommands(definition, journals.history(task).events, state);
      if (passing.length < commandsOf(definition).length) break;
      const flakes = flakesIn(journals.history(task).events, codeOf(state));
      const flaky = passing.filter((command) => flakes.has(commandKey(command)));
      if (flaky.length === 0) {
        await this.prove(task, definition, state, options);
        await this.setBoxesByProof().catch((error: unknown) =>
          options.onWarning?.(`The result is recorded, but its box was not written. ${messageOf(error)}`),
        );
        break;
      }
      options.onOutput?.(RERUN);
      runs.push(...(await this.checks.run(flaky, checkOptions)));
    }
    return [...new Map(runs.map((run) => [run.key, run])).values()];
  }

  /** On request: runs the checks that are not verified, and makes the extra runs for all that pass. */
  async proveAll(options: ProofOptions = {}): Promise<Run[]> {
    const commands = this.checks.commandsFor();
    const task = this.checks.taskToRun(commands);
    const definition = this.histories.of(task).definition;
    const journals = this.histories.journalsOf(task);
    const state = (): Promise<CodeState> => this.codebase.state(journals.history(task), definition);
    const passing = passingCommands(definition, journals.history(task).events, await state());
    const runs = await this.run(
      commands.filter((command) => !passing.includes(command)),
      options,
    );
    const now = await state();
    const wasProven =
      definition.requiresProof &&
      passingCommands(definition, journals.history(task).events, now).length === commandsOf(definition).length;
    if (!wasProven && !options.signal?.aborted) await this.prove(task, definition, now, options);
    return runs;
  }

  private async prove(task: Task, definition: Definition, state: CodeState, options: ProofOptions): Promise<void> {
    const journals = this.histories.journalsOf(task);
    const diff = await this.codebase.diff(state, journals.history(task), { definition, from: options.base });
    const reference = referenceOf(definition, diff, options.base !== undefined);
    const proofOf = proofsIn(
      definition,
      options.afresh ? [] : journals.history(task).events,
      codeOf(state),
      reference.basis,
    );
    // An unknown result is tried again, since its cause, such as a full disk, may be gone.
    const isSettled = (command: string, tests: string[], guard: boolean): boolean => {
      const proof = proofOf({ command, tests, guard });
      if (!proof || proof.ignoredCode.length > 0) return false;
      return proof.baseline?.result !== "unknown" && proof.approvedTests.result !== "unknown";
    };
    const due = passingCommands(definition, journals.history(task).events, state).filter(
      (command) =>
        !isSettled(command, [], true) ||
        !baselinesNeeded(definition, command).every((tests) => isSettled(command, tests, false)),
    );
    if (due.length === 0) return;

    const others = [...this.codebase.otherTasksIn(diff, journals.history(task), options.otherTasks)];
    const earlier = journals.history(task).events.filter(isProof);
    const longestMs = MOST_EXTRA_RUNS * due.length * (options.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS) * 1000;
    const mark = journals.running.start(Date.now() + longestMs);
    let prover;
    try {
      prover = await this.proverFor(task, definition, { state, diff }, options);
      for (const command of due) {
        const conclusions =
          prover instanceof Prover
            ? await prover.conclusions(command)
            : conclusionsInDoubt(prover, definition, command);
        const withOwnTests = (baseline: Baseline): Baseline => {
          const names = baselinesNeeded(definition, command).find((tests) => testsKey(tests) === baseline.tests) ?? [];
          return besideOtherTasks(baseline, { command, names }, others, earlier);
        };
        journals.record<Proof>(task, {
          kind: "proof",
          key: commandKey(command),
          fingerprint: state.fingerprint,
          basis: reference.basis,
          ...conclusions,
          baselines: conclusions.baselines.map(withOwnTests),
        });
      }
    } catch (error) {
      if (!(error instanceof Interrupted)) throw error;
      if (!options.signal?.aborted) options.onWarning?.(EDITED);
    } finally {
      if (prover instanceof Prover) await prover.close();
      mark.remove();
    }
  }

  /** A run on unchanged code tells what failed before the task. Where there was none, the copy does. */
  private async failedBefore(
    task: Task,
    definition: Definition,
    options: ProofOptions,
    ...[command, result, code]: Parameters<FailedBefore>
  ): Promise<TestFailure[]> {
    const { failures, named, key } = result;
    if (failures.length === 0 || named.some(({ failed }) => failed > 0)) return [];
    if (!showsEveryFailure(result, expansionOf(command, this.codebase.folder).steps)) return [];
    const history = this.histories.of(task);
    if (failures.some((failure) => isAnothersTest(definition, command, history.runs, failure))) return [];
    const diff = options.base
      ? await this.codebase.diff(code.state, history, { definition, from: options.base })
      : code.diff;
    if (!diff || diff.changes.length === 0) return diff ? failures : [];

    const since = history.chosenBase?.order ?? 0;
    const earlier = options.afresh ? [] : history.runs.filter((run) => run.key === key && run.order > since);
    const hasPassed = ({ name }: TestFailure): boolean =>
      earlier.some((run) => run.passedTests.includes(testKey(name)));
    if (failures.some(hasPassed)) return [];
    const testFiles = this.codebase.testFiles(code.state, definition);
    const isMended = ({ name }: TestFailure): boolean => failures.every((failure) => failure.name !== name);
    const hasOwnTest =
      diff.changes.some((change) => testFiles?.isToTest(change)) ||
      earlier.some(({ failedBefore }) => failedBefore.some(isMended));
    // With no test of its own, a fix is about the ones that were red.
    if (needsWholeRun(definition, command) && !hasOwnTest) return [];
    if (earlier.some(({ failedBefore }) => newFailures(failures, failedBefore).length === 0)) return failures;

    const prover = await this.proverFor(task, definition, { state: code.state, diff }, options);
    if (!(prover instanceof Prover)) return [];
    try {
      return newFailures(failures, await prover.failuresBefore(command, failures)).length === 0 ? failures : [];
    } catch (error) {
      if (error instanceof Interrupted) return [];
      throw error;
    } finally {
      await prover.close();
    }
  }

  private async proverFor(
    task: Task,
    definition: Definition,
    code: { state: CodeState; diff: Diff | undefined },
    options: ProofOptions,
  ): Promise<Prover | InDoubt> {
    const subject = await this.subjectOf(task, definition, code, options);
    return subject instanceof InDoubt ? subject : new Prover(subject.input, subject.change, options);
  }

  private async subjectOf(
    task: Task,
    definition: Definition,
    { state, diff }: { state: CodeState; diff: Diff | undefined },
    options: ProofOptions,
  ): Promise<{ input: ProofInput; change: Change } | InDoubt> {
    const { codebase } = this;
    const mask = withSecretsOf(options.env, this.mask);
    const testFiles = codebase.testFiles(state, definition);
    if (!state.git || !diff || !testFiles) return new InDoubt("no_git");
    const { base, historyTooShort } = diff.repository;
    if (!base || historyTooShort) return new InDoubt("no_base");
    const { root, tree } = state.git;
    const journals = this.histories.journalsOf(task);
    const hasCodeChanged = async (): Promise<boolean> => {
      const now = await codebase.state(journals.history(task), definition);
      return !now.git || differingFiles(tree.files, now.git.tree.files).length > 0;
    };
    const input = {
      task,
      definition,
      journals,
      evidence: this.histories.folder,
      mask,
      root,
      tree,
      fingerprint: state.fingerprint,
      base,
      folder: codebase.folderIn(root),
      knownFiles: knownFiles(task, state, diff),
      hasCodeChanged,
    };
    const { approvedFiles } = referenceOf(definition, diff, options.base !== undefined);
    return { input, change: await Change.read(input, { ...diff, approvedFiles, roleOf: testFiles.roleOf }) };
  }
}

/** Ticks what proof has borne out, and clears what passed without the change too. */
export async function setBoxesByProof(file: TaskFile, assessor: Assessor): Promise<void> {
  const { snapshot } = await assessor.assess();
  if (snapshot.ended) return;
  const decided = snapshot.criteria.filter(
    (each) => each.state === "verified" && (each.isProven || provesNothing(each)),
  );
  const ticks = new Map(decided.map(({ key, isProven }) => [key, isProven]));
  await file.edit(({ task }) =>
    (identityOf(task) === identityOf(snapshot.task) ? [false, true] : []).flatMap((checked): Edit[] => {
      const indexes = task.criteria.flatMap((box, index) =>
        box.checked !== checked && ticks.get(box.key) === checked ? index : [],
      );
      return indexes.length > 0 ? [{ kind: "tick", field: "criteria", indexes, checked }] : [];
    }),
  );
}
