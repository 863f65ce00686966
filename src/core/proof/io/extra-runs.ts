import { testNamesOf, type Definition } from "../../approval/definition";
import { runCheck } from "../../check/io/run-check";
import { DEFAULT_TIMEOUT_SECONDS, type RunOptions } from "../../check/io/run-command";
import { judgeExit } from "../../check/results/command-result";
import { headlineOf } from "../../check/results/excerpt";
import { passesInFull } from "../../check/results/named-tests";
import { fingerprintOf, type Tree } from "../../code/tree";
import { digest } from "../../common/digest";
import { messageOf } from "../../common/errors";
import { environment } from "../../common/io/caller";
import { count, listed } from "../../common/text";
import { commandKey, isExtraRun, isProof, testKey, type Doubt, type ExtraRun } from "../../history/events";
import type { TestFailure } from "../../check/results/test-failure";
import type { EvidenceFolder } from "../../history/io/evidence-folder";
import type { TaskJournals } from "../../history/io/task-journals";
import { projectAt } from "../../project/io/project";
import type { Mask } from "../../secrets/mask";
import type { Task } from "../../task/model";
import { runResult } from "../../verdict/wording";
import { withoutFailures } from "../old-failures";
import type { Replacement } from "../versions";
import { EXTRA_RUN_LABELS } from "../wording";
import { ProjectCopy, type CheckInCopy } from "./copy/project-copy";

export interface ExtraRunOptions extends Pick<RunOptions, "timeoutSeconds" | "signal" | "env"> {
  /** Trust no earlier run. */
  afresh?: boolean;
  onExtraStart?(purpose: ExtraRun["purpose"], command: string): void;
  onExtraRun?(run: ExtraRun): void;
}

/** Everything that stays the same for the extra runs on one state of the code. */
export interface ProofInput {
  task: Task;
  definition: Definition;
  journals: TaskJournals;
  evidence: EvidenceFolder;
  mask: Mask;
  root: string;
  tree: Tree;
  fingerprint: string;
  base: string;
  /** Where the checks run, from the root. */
  folder: string;
  /** The project's files, with those that the task deleted. */
  knownFiles: string[];
  hasCodeChanged(): Promise<boolean>;
}

/** The proof was cancelled, or the code was edited meanwhile. That is no result. */
export class Interrupted extends Error {}

/** An extra run could not be made, or shows nothing. */
export class InDoubt extends Error {
  constructor(
    readonly doubt: Doubt,
    readonly detail: string | null = null,
    readonly run: number | null = null,
  ) {
    super(doubt);
  }
}

/** Today's code with some files replaced. */
export interface Variant {
  purpose: ExtraRun["purpose"];
  replacements: Map<string, Replacement>;
  /** Saved beside the log. */
  patch?: string;
}

export const unlessInDoubt = (error: unknown): undefined => {
  if (error instanceof InDoubt) return undefined;
  throw error;
};

/** A check, and which of its tests take part. */
export interface Trial {
  command: string;
  /** Files of tests that a narrow run does without. */
  leftOut: string[];
  /** Tests that failed before the task, and decide nothing. */
  excused: TestFailure[];
}

/** Today's code as it is. If that fails in the copy, the copy is at fault, and another failure there shows nothing. */
const CONTROL: Variant = { purpose: "control", replacements: new Map() };
/** An emptied function may never call back. Such a run gets this many times what today's code takes. */
const PATIENCE = { times: 5, leastSeconds: 20 };
const PASSES_KEPT = 20_000;
const FULL_DISK = /ENOSPC|EDQUOT|No space left on device|Disk quota exceeded/;

const replacementsFor = ({ leftOut }: Trial, { replacements }: Variant): Variant["replacements"] =>
  new Map([...replacements, ...leftOut.map((file) => [file, null] as const)]);

/** Runs checks on other versions of the code, in a copy that is made only if it is needed, and that `close` removes. */
export class ExtraRuns {
  private copy?: Promise<ProjectCopy>;
  private readonly madeNow = new Set<number>();

  constructor(
    private readonly input: ProofInput,
    private readonly options: ExtraRunOptions,
  ) {}

  /** A run of that variant that can be believed: it passed, or today's code passes in the same copy. */
  async run(trial: Trial, variant: Variant): Promise<ExtraRun> {
    const lastControl = this.earlierRuns(trial).findLast((run) => run.purpose === "control" && passesInFull(run));
    // Whether the copy gets the build outputs. Both ways are tried, starting with the one that worked last.
    const modes = lastControl?.withBuildOutputs ? [true, false] : [false, true];
    const reusable = modes
      .flatMap((mode) => this.reusableRun(trial, variant, mode) ?? [])
      .find((run) => variant !== CONTROL || this.isSound(trial, run));
    if (reusable) return reusable;

    let control: ExtraRun | undefined;
    for (const withBuildOutputs of modes) {
      if (control && (await this.open()).buildOutputs.length === 0) break;
      // Tests of other days are expected to pass, and then no control is needed. A run that is expected to fail comes
      // after its control, so that a cold start cannot pass for its failure.
      const isOfTests = ["approved_tests", "earlier_tests", "second_opinion"].includes(variant.purpose);
      const beforeControl = isOfTests ? await this.runInCopy(trial, variant, withBuildOutputs) : undefined;
      if (beforeControl?.outcome === "passed" || beforeControl?.outcome === "no_tests") return beforeControl;
      control =
        this.reusableRun(trial, CONTROL, withBuildOutputs) ?? (await this.runInCopy(trial, CONTROL, withBuildOutputs));
      if (!this.isSound(trial, control)) continue;
      return variant === CONTROL
        ? control
        : (beforeControl ?? this.runInCopy(trial, variant, withBuildOutputs, control));
    }
    const result = control?.outcome === "passed" ? "its named tests did not pass" : control && runResult(control);
    const detail = [result, headlineOf(control?.excerpt ?? "")].filter(Boolean).join(": ");
    const { leftOut } = await this.open();
    const lacking = leftOut.length > 0 ? `${listed(leftOut)}; ` : "";
    throw new InDoubt("broken_copy", lacking + detail, control?.id);
  }

  control(trial: Trial): Promise<ExtraRun> {
    return this.run(trial, CONTROL);
  }

  /** The code and tests from before the task. It has no control, since today's code fails too, and nothing built from that. */
  async before(trial: Trial, replacements: Variant["replacements"]): Promise<ExtraRun> {
    const variant: Variant = { purpose: "before", replacements };
    return this.reusableRun(trial, variant, false) ?? this.runInCopy(trial, variant, false);
  }

  /** The ways by which a run may have reached the new code. */
  async suspicionsOf({ withBuildOutputs }: ExtraRun): Promise<string[]> {
    const { buildOutputs, suspicions } = await this.open();
    const built = buildOutputs.map((folder) => `${folder} was built from it, so have the check build first`);
    return [...(withBuildOutputs ? built : []), ...suspicions];
  }

  async close(): Promise<void> {
    await this.copy?.then(
      (copy) => copy.remove(),
      () => undefined,
    );
  }

  /** A narrow run may lack the tests that another criterion names. */
  private isSound({ leftOut }: Trial, control: ExtraRun): boolean {
    return leftOut.length > 0 ? control.outcome === "passed" : passesInFull(control);
  }

  private open(): Promise<ProjectCopy> {
    const { root, tree, base } = this.input;
    const { signal } = this.options;
    const env = { ...environment(), ...this.options.env };
    return (this.copy ??= ProjectCopy.open(root, tree, { base, env, signal }).catch((error: unknown) => {
      throw signal?.aborted ? new Interrupted() : new InDoubt("no_copy", messageOf(error));
    }));
  }

  private earlierRuns({ command }: Trial): ExtraRun[] {
    const key = commandKey(command);
    const runs = this.input.journals.history(this.input.task).events.filter(isExtraRun);
    return runs.filter((run) => run.key === key && (!this.options.afresh || this.madeNow.has(run.id)));
  }

  /** An earlier run of the same content. A failure counts only if a proof relied on it, and so had a control for it. */
  private reusableRun(trial: Trial, variant: Variant, withBuildOutputs: boolean): ExtraRun | undefined {
    const content = this.contentDigest(trial, variant, withBuildOutputs);
    const conclusions = this.input.journals
      .history(this.input.task)
      .events.filter(isProof)
      .flatMap(({ baselines, approvedTests }) => [...baselines, approvedTests]);
    const isReliedOn = ({ id }: ExtraRun): boolean =>
      conclusions.some(({ run, result }) => run === id && result !== "unknown");
    const mayBeReused = (run: ExtraRun): boolean =>
      run.outcome === "passed" ||
      run.purpose === "before" ||
      (variant === CONTROL ? this.madeNow.has(run.id) : isReliedOn(run));
    const isAlike = ({ purpose }: ExtraRun): boolean =>
      purpose === variant.purpose ||
      ![purpose, variant.purpose].some((each) => each === "before" || each === "baseline");
    return this.earlierRuns(trial).findLast((run) => run.content === content && isAlike(run) && mayBeReused(run));
  }

  private contentDigest(trial: Trial, variant: Variant, withBuildOutputs: boolean): string {
    const { tree, definition } = this.input;
    const files = new Map(tree.files);
    for (const [file, replacement] of replacementsFor(trial, variant)) {
      if (replacement) files.set(file, "id" in replacement ? replacement.id : digest(replacement.text));
      else files.delete(file);
    }
    const names = [testNamesOf(definition, trial.command).toSorted(), trial.excused.map(({ name }) => name)];
    return digest(JSON.stringify([fingerprintOf(files), tree.hidden, names, definition.junit, withBuildOutputs]));
  }

  private async prepare(trial: Trial, variant: Variant, withBuildOutputs: boolean): Promise<CheckInCopy> {
    const { signal } = this.options;
    const copy = await this.open();
    const files = [...replacementsFor(trial, variant)].map(
      ([file, replacement]) =>
        [file, replacement && "text" in replacement ? { bytes: Buffer.from(replacement.text) } : replacement] as const,
    );
    const check = { command: trial.command, folder: this.input.folder };
    const prepared = await copy.prepare(check, new Map(files), withBuildOutputs).catch(messageOf);
    if (signal?.aborted || (await this.input.hasCodeChanged())) throw new Interrupted();
    if (typeof prepared === "string") throw new InDoubt("no_copy", prepared);
    return prepared;
  }

  private async runInCopy(
    trial: Trial,
    variant: Variant,
    withBuildOutputs: boolean,
    control?: ExtraRun,
  ): Promise<ExtraRun> {
    const { command } = trial;
    const { task, definition, journals, evidence, mask, knownFiles } = this.input;
    const { signal, timeoutSeconds: allowed = DEFAULT_TIMEOUT_SECONDS } = this.options;
    const enough = Math.max(PATIENCE.leastSeconds, (PATIENCE.times * (control?.durationMs ?? Infinity)) / 1000);
    const timeoutSeconds = variant.purpose === "emptied" ? Math.min(allowed, enough) : allowed;
    this.options.onExtraStart?.(variant.purpose, command);
    const inCopy = await this.prepare(trial, variant, withBuildOutputs);
    const { folder } = inCopy;
    const startedMs = Date.now();
    const exit = await runCheck(inCopy.command, folder, {
      timeoutSeconds,
      signal,
      env: { ...this.options.env, ...inCopy.env },
      reportGlobs: definition.junit,
    });
    if (!exit) throw new Interrupted();
    const durationMs = Date.now() - startedMs;
    const { result, log, tests } = judgeExit(command, exit, definition, projectAt(folder, knownFiles), mask);
    const passed = variant.purpose === "baseline" ? tests.filter(({ status }) => status === "passed") : [];
    const narrowly = trial.leftOut.length > 0 ? `, without ${count(trial.leftOut.length, "unchanged test file")}` : "";
    const run = journals.record<ExtraRun>(task, {
      ...withoutFailures(result, trial.excused),
      kind: "extra_run",
      id: evidence.saveRun(
        journals.lastLogId(task),
        `# ${EXTRA_RUN_LABELS[variant.purpose]}${narrowly}, in ${folder}\n${log}`,
        mask(variant.patch ?? ""),
      ),
      durationMs,
      purpose: variant.purpose,
      content: this.contentDigest(trial, variant, withBuildOutputs),
      withBuildOutputs,
      passedTests: passed.slice(0, PASSES_KEPT).map(({ name }) => testKey(mask(name))),
    });
    this.madeNow.add(run.id);
    this.options.onExtraRun?.(run);
    if (run.outcome !== "passed" && variant !== CONTROL && FULL_DISK.test(exit.output))
      throw new InDoubt("not_run", "that run says that the disk is full", run.id);
    return run;
  }
}
