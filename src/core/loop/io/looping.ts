import type { Restoring } from "../../approval/io/restoring";
import type { CodeState } from "../../code/code-state";
import type { Codebase } from "../../code/io/codebase";
import { differingFiles, type FileIds } from "../../code/tree";
import { TaskError } from "../../common/errors";
import type { Draft } from "../../history/events";
import type { Histories } from "../../history/io/histories";
import type { TaskLock } from "../../history/io/task-lock";
import { branchOf } from "../../history/io/worktrees";
import type { TaskFile } from "../../task/io/task-file";
import { identityOf, type Task } from "../../task/model";
import type { Reading } from "../../task/read";
import { heldText } from "../../verdict/wording";
import type { LoopEvent, LoopStart } from "../events";
import { lastLoop, type Loop } from "../history";
import { LOOP_HOLDER, LoopHold } from "./loop-hold";

/** Time for a loop to stop after its limit. */
const LAST_STEPS_MS = 10 * 60_000;

/** What an agent did to the task and the code in its turn. */
export interface Aftermath {
  changedFiles(): Promise<string[]>;
  /** Puts back the lock and the approved task. Resolves to undefined if the task was left alone. */
  repair(): Promise<{ copy: string | undefined } | undefined>;
}

/** A loop that holds its task. It goes on recording whatever becomes of the task file. */
export interface OpenLoop {
  lockBroken: AbortSignal;
  record(event: Draft<LoopEvent>): void;
  soFar(): Loop;
  saveLog(text: string): number;
  /** Notes the task file and the code. */
  beforeTurn(): Promise<Aftermath>;
  close(): void;
}

const filesOf = ({ git, inputs }: CodeState): FileIds => git?.tree.files ?? inputs;

/** What a loop needs of the workspace. */
export class Looping {
  constructor(
    private readonly file: TaskFile,
    private readonly histories: Histories,
    private readonly codebase: Codebase,
    private readonly lock: TaskLock,
    private readonly restoring: Restoring,
  ) {}

  /** The task, if an agent may be left alone with it. */
  taskToLoop(): Task {
    if (!this.codebase.isTrusted()) throw new TaskError("An agent does not run in Restricted Mode.", "needs_person");
    this.file.refuseIfArchived();
    const { task } = this.file.require();
    const { status, awaitsApproval } = this.histories.of(task);
    const { approvalState, ended } = status;
    if (ended) throw new TaskError("The task has ended, so there is nothing for an agent to do.");
    if (awaitsApproval)
      throw new TaskError("Approve the task first. An agent is only left alone with an approved one.", "needs_person");
    if (approvalState === "changed")
      throw new TaskError("The task has changed since it was approved. Approve or restore it first.", "needs_person");
    const holder = this.lock.holder(task);
    if (holder && !this.isLeftByCrash(task))
      throw new TaskError(
        holder.name === LOOP_HOLDER
          ? `An agent is already running on this task, in ${holder.worktree}.`
          : `The task is ${heldText(holder)}, in ${holder.worktree}. Release or break that lock first.`,
        "work_open",
      );
    return task;
  }

  async begin(start: Pick<LoopStart, "agent" | "command" | "limits">): Promise<OpenLoop> {
    const { histories, codebase, lock } = this;
    const task = this.taskToLoop();
    const journals = histories.journalsOf(task);
    if (this.isLeftByCrash(task)) lock.release(task, LOOP_HOLDER);
    const hold = new LoopHold(task, lock, journals.running, Date.now() + start.limits.minutes * 60_000 + LAST_STEPS_MS);
    await hold.secure();
    // The limits go by this list, and not by a history that an agent could write to.
    const own: LoopEvent[] = [];
    const record = (event: Draft<LoopEvent>): void => void own.push(journals.record<LoopEvent>(task, event));
    try {
      record({ kind: "loop", worktree: codebase.worktree, ...start });
    } catch (error) {
      hold.release();
      throw error;
    }
    return {
      lockBroken: hold.lockBroken,
      record,
      soFar: () => lastLoop(own, codebase.worktree, () => true) as Loop,
      saveLog: (text) => histories.folder.saveAgentLog(text),
      beforeTurn: () => this.aftermath(hold),
      close: () => hold.release(),
    };
  }

  private async aftermath(hold: LoopHold): Promise<Aftermath> {
    const { histories, codebase } = this;
    const before = this.file.require();
    const branch = this.branch;
    const history = histories.of(before.task);
    const files = filesOf(await codebase.state(history));
    return {
      changedFiles: async () => differingFiles(files, filesOf(await codebase.state(history))),
      repair: async () => {
        await hold.secure();
        return this.restoreTask(before, branch);
      },
    };
  }

  private get branch(): string | null {
    return this.codebase.root ? branchOf(this.codebase.root) : null;
  }

  private isLeftByCrash(task: Task): boolean {
    const holder = this.lock.holder(task);
    return (
      holder?.name === LOOP_HOLDER && this.lock.isHere(holder) && !this.histories.journalsOf(task).running.isLooping
    );
  }

  private async restoreTask(before: Reading, branch: string | null): ReturnType<Aftermath["repair"]> {
    const { file, histories } = this;
    const reading = file.read();
    const task = reading && !reading.error ? reading.task : undefined;
    const approvalState = task && histories.of(task).status.approvalState;
    const isSameTask = task !== undefined && identityOf(task) === identityOf(before.task);
    if (isSameTask && approvalState === "approved") return undefined;
    // Either may be a person's doing, and then the file is as it should be.
    if (this.branch !== branch)
      throw new TaskError(
        `Another branch was checked out, without the approved task. Switch back to ${branch ?? "the earlier commit"}.`,
        "needs_person",
      );
    if (task && !isSameTask && approvalState !== "unapproved")
      throw new TaskError("The task file now holds another approved task.", "needs_person");
    if (isSameTask || reading?.list) return { copy: await this.restoring.restore() };

    // The approved text lacks the notes that were written since.
    let copy;
    await file.replace(before.text, (old) => (copy = histories.folder.keepCopy("replaced", old)));
    // A person may have edited the task in the panel during the turn.
    if (histories.of(before.task).status.approvalState === "changed") await this.restoring.restore();
    return { copy };
  }
}
