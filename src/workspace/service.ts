import path from "node:path";
import { contractDifferences, contractOf } from "../judge/contract";
import { inOrder, isApproval, type TaskEvent } from "../judge/events";
import { restartPrompt } from "../present/prompt";
import type { Mask } from "../present/secrets";
import type { Snapshot } from "../judge/snapshot";
import { TaskError } from "../task/errors";
import { identityOf } from "../task/model";
import { readTask, type Reading } from "../task/read";
import { mergeBaseWith } from "./code/base";
import { Checks } from "./actions/checks";
import { TaskContext, type SnapshotOptions, type TaskOptions } from "./context";
import { Decisions } from "./actions/decisions";
import { Lifecycle } from "./actions/lifecycle";
import { relativePath } from "./files/paths";
import { Progress } from "./actions/progress";

/** The one service behind the panel, the CLI and the agents, for one task file. */
export class TaskService {
  readonly file: string;
  readonly progress: Progress;
  readonly checks: Checks;
  readonly decisions: Decisions;
  readonly lifecycle: Lifecycle;
  readonly mask: Mask;
  private readonly context: TaskContext;

  constructor(file: string, options: TaskOptions = {}) {
    this.file = path.resolve(file);
    this.context = new TaskContext(this.file, options);
    this.mask = this.context.mask;
    this.progress = new Progress(this.context);
    this.checks = new Checks(this.context);
    this.decisions = new Decisions(this.context, this.progress);
    this.lifecycle = new Lifecycle(this.context);
  }

  /** Undefined if there is no such file. */
  read(): Reading | undefined {
    return this.context.file.read();
  }

  /** How the contract and the attempts stand, without asking git. */
  standing() {
    const { task } = this.context.file.require();
    return {
      ...this.context.standing(task),
      task,
      attempts: () => this.context.tally(task).attempts,
      approvedCode: () => this.context.storeOf(task).decisions.all().find(isApproval)?.fingerprint,
    };
  }

  /** Reads and judges. It runs no check and creates no file. */
  snapshot(options?: SnapshotOptions): Promise<Snapshot> {
    return Promise.resolve().then(() => this.context.snapshot(this.context.file.require(), options));
  }

  async fingerprint(): Promise<string> {
    return (await this.context.look(this.context.file.require().task)).fingerprint;
  }

  /** The restart prompt, for an agent that works in `folder`. */
  async prompt(folder: string, tools?: string): Promise<string> {
    return restartPrompt(await this.snapshot({ withChanges: true }), {
      file: relativePath(folder, this.file),
      mask: this.mask,
      tools,
    });
  }

  history(): TaskEvent[] {
    const store = this.context.storeOf(this.context.file.require().task);
    return inOrder(store.evidence.all(), store.decisions.all());
  }

  /** Whether the last snapshot's fingerprint covers a file. A tracked file counts, whatever its name. */
  isCode(realFile: string): boolean {
    const look = this.context.lastObserved?.look;
    return look?.git !== undefined && look.inputs.has(relativePath(look.git.root, realFile));
  }

  /** A changed file as it was at the base, by the last snapshot. */
  textAtBase(file: string): string {
    return this.context.lastObserved?.diff?.changes.find((change) => change.file === file)?.before ?? "";
  }

  /** The merge-base with a ref, and how the contract differs from the same task's there. */
  async compareWith(ref: string): Promise<{ base: string; differences: string[] }> {
    const { codebase, file } = this.context;
    const { task } = file.require();
    if (!codebase.root) throw new TaskError("A base needs a git repository.");
    const base = await mergeBaseWith(codebase.root, ref);
    const text = await codebase.taskTextAt(base);
    const then = text === undefined ? undefined : readTask(text);
    const isSame = then && !then.error && identityOf(then.task) === identityOf(task);
    return { base, differences: isSame ? contractDifferences(contractOf(then.task), contractOf(task)) : [] };
  }
}
