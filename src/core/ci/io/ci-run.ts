import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { commandsOf, definitionOf } from "../../approval/definition";
import type { Approvals } from "../../approval/io/approvals";
import { mergeBaseWith } from "../../code/io/base";
import { commitOf, git } from "../../code/io/git";
import { TaskError } from "../../common/errors";
import { asCaller, environment, workingFolder } from "../../common/io/caller";
import { gitRoot } from "../../common/io/paths";
import type { ProofOptions, Proving } from "../../proof/io/proving";
import { claimsOf, ticksForWork, type OtherTask } from "../../proof/other-tasks";
import { identityOf } from "../../task/model";
import type { AssessOptions } from "../../verdict/io/assess";
import type { Snapshot } from "../../verdict/snapshot";
import { endOf, gravestOf, otherFolder, planCi, type CiPlan } from "../plan";
import { remarksOnResults, type CiTask } from "../results";
import { readBranch } from "./branch";

/** Opens a task file whose checks run in `folder`. */
type Open = (
  file: string,
  folder: string,
) => { approvals: Approvals; proving: Proving; snapshot(options: AssessOptions): Promise<Snapshot> };

export interface CiRunOptions extends ProofOptions {
  /** `folder` is where its checks run, from the root. */
  onTask?(plan: CiPlan, folder: string): void;
}

/** By its own text, since a shallow clone hides its parents. */
const isMergeCommit = async (root: string): Promise<boolean> =>
  /^tree \w+\nparent \w+\nparent /.test(await git(root, ["cat-file", "commit", "HEAD"]));

/** Gives `work` a temporary folder that also stands in for the state folder, and removes it afterwards. */
async function withThrowawayState<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "taskstate-ci-")));
  const env = { ...environment(), TASKSTATE_HOME: path.join(folder, "state") };
  try {
    return await asCaller({ folder: workingFolder(), env }, () => work(folder));
  } finally {
    // A file that cannot be removed is no reason to lose the result.
    await fs.promises.rm(folder, { recursive: true, force: true, maxRetries: 3 }).catch(() => undefined);
  }
}

/**
 * Judges a pull request. Each task is approved and run as a copy outside the project, so the real task gains no
 * approval, result or tick, and nothing that is stored for it or committed beside it is believed.
 */
export class CiRun {
  private constructor(
    private readonly root: string,
    readonly base: string,
    readonly plans: CiPlan[],
    readonly changedCode: string[],
    readonly uncommitted: string[],
  ) {}

  /** Compares the repository around `folder` with where it left `ref`. It runs no check. */
  static async read(folder: string, ref: string, patterns: string[]): Promise<CiRun> {
    const root = gitRoot(folder);
    if (!root) throw new TaskError("This folder is not a git repository, so there is no branch to judge.");
    const base = await mergeBaseWith(root, ref);
    // GitHub sets this for a pull request. The parent of the branch's own tip would hide all but its last commit.
    if (environment().GITHUB_BASE_REF && /^HEAD[~^]1?$/.test(ref) && !(await isMergeCommit(root)))
      throw new TaskError(
        `HEAD is not the pull request's merge commit, so "${ref}" is not its base. Check out the merge commit, or fetch all history and use --base origin/${environment().GITHUB_BASE_REF}.`,
      );
    const branch = await readBranch(root, base, patterns);
    const plans = planCi(branch);
    // A job that has checked out the base itself would otherwise pass every pull request.
    if (base === (await commitOf(root, "HEAD")) && plans.every(({ skip }) => skip === "untouched"))
      throw new TaskError(`HEAD is part of "${ref}", so there is no branch to judge. Check out the pull request.`);
    return new CiRun(root, base, plans, branch.changedCode, branch.uncommitted);
  }

  fileOf(version: CiPlan["version"]): string {
    return path.join(this.root, version.path);
  }

  /** All that `run` would run. */
  get commands(): string[] {
    return [...new Set(this.plans.flatMap(({ skip, terms }) => (skip ? [] : commandsOf(terms))))];
  }

  run(open: Open, options: CiRunOptions): Promise<CiTask[]> {
    return withThrowawayState(async (temporary) => {
      const runIn = async (plan: CiPlan, folder: string): Promise<CiTask> => {
        const snapshot = await this.runCopy(plan, folder, fs.mkdtempSync(path.join(temporary, "task-")), open, options);
        return { ...plan, snapshot, remarks: remarksOnResults(plan, snapshot) };
      };
      const tasks: CiTask[] = [];
      for (const plan of this.plans) {
        if (plan.skip) {
          tasks.push(plan);
          continue;
        }
        // A task that has moved needs no review if it is met where the base had it.
        const asAtBase = plan.earlierFolder === null ? undefined : await runIn(plan, plan.earlierFolder);
        const isMet = asAtBase !== undefined && gravestOf(asAtBase.remarks) === "note";
        const task = isMet ? asAtBase : await runIn(plan, plan.version.folder);
        tasks.push({
          ...task,
          remarks: [...plan.remarks, ...otherFolder(plan, isMet ? "note" : "review"), ...task.remarks],
        });
      }
      return tasks;
    });
  }

  /** A finished task's work is left out where the next is done, so it counts only against one with nothing ticked. */
  private tasksBeside(plan: CiPlan): OtherTask[] {
    if (endOf(plan.version)) return [];
    const hasBegun = ticksForWork(plan.version.reading.task.criteria) > 0;
    return this.plans
      .filter((other) => other !== plan && !other.skip && !(hasBegun && endOf(other.version)))
      .map(({ version, terms }) => ({ folder: version.folder, ...claimsOf(terms) }));
  }

  private async runCopy(
    plan: CiPlan,
    folder: string,
    home: string,
    open: Open,
    options: CiRunOptions,
  ): Promise<Snapshot> {
    const { base } = this;
    const { version, terms } = plan;
    const { text, task } = version.reading;
    const copy = path.join(home, path.posix.relative(`/${version.folder}`, `/${version.path}`));
    fs.mkdirSync(path.dirname(copy), { recursive: true });
    fs.writeFileSync(copy, text);
    const service = open(copy, path.join(this.root, folder));
    await service.approvals.approve(
      { identity: identityOf(task), definition: definitionOf(task), testsToApprove: null },
      terms,
    );
    const commands = commandsOf(terms);
    if (commands.length > 0) {
      options.onTask?.(plan, folder);
      await service.proving.run(commands, { ...options, base, otherTasks: this.tasksBeside(plan) });
    }
    if (options.signal?.aborted) throw new TaskError("Cancelled. The pull request was not judged.", "work_open");
    return service.snapshot({ base, withChanges: true });
  }
}
