import { randomUUID } from "node:crypto";
import fs from "node:fs";
import type { Draft } from "../../judge/events";
import type { LoopEvent, LoopStart } from "../../judge/loop/events";
import { lastLoop, type Loop } from "../../judge/loop/history";
import { heldText } from "../../present/wording";
import { TaskError } from "../../task/errors";
import { identityOf, type Task } from "../../task/model";
import type { CodeState } from "../code/code-state";
import type { Codebase } from "../code/codebase";
import { differingFiles, type FileIds } from "../code/working-tree";
import { branchKeyOf } from "../discovery/branch-task";
import type { TaskFile } from "../files/task-file";
import { startWatchdog } from "../process/watchdog";
import type { Snapshots } from "../snapshots";
import type { Stores } from "../store/stores";
import { DEFAULT_LEASE_MINUTES, type TaskLock } from "../store/task-lock";
import type { Lifecycle } from "./lifecycle";

/** The name under which a loop holds its task. */
const HOLDER = "the agent loop";

const RENEW_MS = 60_000;

/** Time for a loop to stop after its limit. */
const LAST_STEPS_MS = 10 * 60_000;

/** A loop that holds its task. It goes on recording whatever becomes of the task file. */
export interface OpenLoop {
  /** Aborts when a person breaks the lock, which is how another window or terminal stops the loop. */
  lockLost: AbortSignal;
  record(event: Draft<LoopEvent>): void;
  soFar(): Loop;
  saveLog(text: string): number;
  /** Notes the code of the last snapshot. What it returns lists the files that have changed since. */
  noteCode(): () => Promise<string[]>;
  /** Undoes what an agent did to the approved task. Resolves to undefined if it did nothing. */
  restoreTask(): Promise<{ copy: string | undefined } | undefined>;
  close(): void;
}

const filesOf = (state: CodeState | undefined): FileIds =>
  state?.git?.tree.files ?? state?.inputs ?? new Map<string, string>();

/** What a loop needs of the workspace. */
export class Looping {
  constructor(
    private readonly file: TaskFile,
    private readonly stores: Stores,
    private readonly codebase: Codebase,
    private readonly snapshots: Snapshots,
    private readonly lock: TaskLock,
    private readonly lifecycle: Lifecycle,
  ) {}

  /** The task, if an agent may be left alone with it. */
  taskToLoop(): Task {
    if (!this.codebase.isTrusted()) throw new TaskError("An agent does not run in Restricted Mode.", "needs_person");
    this.file.refuseIfArchived();
    const { task } = this.file.require();
    const { contract, ended } = this.stores.contractStatus(task);
    if (ended) throw new TaskError("The task has ended, so there is nothing for an agent to do.");
    if (contract === "unapproved")
      throw new TaskError("Approve the task first. An agent is only left alone with an approved one.", "needs_person");
    if (contract === "changed")
      throw new TaskError("The task has changed since it was approved. Approve or restore it first.", "needs_person");
    const holder = this.lock.holder(task);
    if (holder && !this.isLeftByCrash(task))
      throw new TaskError(
        holder.name === HOLDER
          ? `An agent is already running on this task, in ${holder.worktree}.`
          : `The task is ${heldText(holder)}, in ${holder.worktree}. Release or break that lock first.`,
        "work_open",
      );
    return task;
  }

  async begin(start: Pick<LoopStart, "agent" | "command" | "limits">): Promise<OpenLoop> {
    const { stores, codebase, lock } = this;
    const task = this.taskToLoop();
    const store = stores.of(task);
    if (this.isLeftByCrash(task)) lock.release(task, HOLDER);
    // The mark comes first, or a second loop could take this one's lock for a dead one's.
    const mark = store.running.start(Date.now() + start.limits.minutes * 60_000 + LAST_STEPS_MS, "loop");
    const taking = lock.take(task, HOLDER, DEFAULT_LEASE_MINUTES);
    taking.catch(() => mark.remove());
    const { holder, ticket } = await taking;
    if (!ticket) {
      mark.remove();
      throw new TaskError(`The task is ${heldText(holder)}, in ${holder.worktree}.`, "work_open");
    }
    const held = this.hold(ticket, mark.file);
    const branch = branchKeyOf(codebase.folder);
    // The limits go by this list, and not by a history that an agent can delete.
    const own: LoopEvent[] = [];
    const loop: OpenLoop = {
      ...held,
      record: (event) => {
        own.push({ ...event, at: new Date().toISOString(), order: own.length });
        store.record<LoopEvent>(task, event);
      },
      soFar: () => lastLoop(own, () => true) as Loop,
      saveLog: (text) => stores.folder.saveAgentLog(text),
      noteCode: () => {
        const before = filesOf(this.snapshots.lastObservation?.state);
        const contract = stores.contractStatus(task).effectiveContract;
        return async () => differingFiles(before, filesOf(await codebase.state(contract, store.events())));
      },
      restoreTask: () => this.restoreTask(task, branch),
    };
    try {
      loop.record({ kind: "loop", ...start });
    } catch (error) {
      held.close();
      throw error;
    }
    return loop;
  }

  /** Keeps the lock for as long as this process lives, and no longer. */
  private hold(ticket: string, mark: string): Pick<OpenLoop, "lockLost" | "close"> {
    const lost = new AbortController();
    const look = (): void => void (fs.existsSync(ticket) || lost.abort());
    const watchdog = startWatchdog(randomUUID(), [mark, ticket]);
    const timer = setInterval(() => {
      this.lock.renew();
      look();
    }, RENEW_MS);
    let watcher: fs.FSWatcher | undefined;
    try {
      watcher = fs.watch(ticket, look).on("error", look);
    } catch {
      // The system has no watch left. The timer notices instead.
    }
    const close = (): void => {
      clearInterval(timer);
      watcher?.close();
      for (const file of [mark, ticket]) fs.rmSync(file, { force: true });
      watchdog?.dismiss();
    };
    return { lockLost: lost.signal, close };
  }

  private isLeftByCrash(task: Task): boolean {
    const holder = this.lock.holder(task);
    return holder?.name === HOLDER && this.lock.isHere(holder) && !this.stores.of(task).running.isLooping;
  }

  private async restoreTask(approved: Task, branch: string | undefined): ReturnType<OpenLoop["restoreTask"]> {
    const reading = this.file.read();
    const task = reading && !reading.error ? reading.task : undefined;
    const contract = task && this.stores.contractStatus(task).contract;
    const isSameTask = task !== undefined && identityOf(task) === identityOf(approved);
    if (isSameTask && contract === "approved") return undefined;
    // Either may be a person's doing, and then the file is as it should be.
    if (branchKeyOf(this.codebase.folder) !== branch)
      throw new TaskError("Another branch was checked out, which does not have the approved task.", "needs_person");
    if (task && !isSameTask && contract !== "unapproved")
      throw new TaskError("The task file now holds another approved task.", "needs_person");
    return { copy: await this.lifecycle.restore() };
  }
}
