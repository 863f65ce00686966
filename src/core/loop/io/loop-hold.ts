import { randomUUID } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { startWatchdog } from "../../check/io/kill";
import { TaskError } from "../../common/errors";
import type { RunningMarks } from "../../history/io/running";
import { DEFAULT_LEASE_MINUTES, sentinelOf, type TaskLock } from "../../history/io/task-lock";
import type { Task } from "../../task/model";
import { heldText } from "../../verdict/wording";

/** The name under which a loop holds its task. */
export const LOOP_HOLDER = "the agent loop";

const RENEW_MS = 60_000;

/** A loop's lock, and its mark of being alive. Both last as long as this process, and no longer. */
export class LoopHold {
  private readonly broken = new AbortController();
  /** Aborts when a person breaks the lock, which is how another window or terminal stops the loop. */
  readonly lockBroken = this.broken.signal;
  private held?: { files: string[]; release(): void };

  constructor(
    private readonly task: Task,
    private readonly lock: TaskLock,
    private readonly marks: RunningMarks,
    private readonly deadline: number,
  ) {}

  /** Takes the lock, or takes it again if an agent has cleaned it away. */
  async secure(): Promise<void> {
    if (this.lockBroken.aborted || this.held?.files.every((file) => fs.existsSync(file))) return;
    this.release();
    // The mark comes first, or a second loop could take this one's lock for a dead one's.
    const mark = this.marks.start(this.deadline, "loop");
    const files = [mark.file];
    try {
      const { holder, ticket } = await this.lock.take(this.task, LOOP_HOLDER, DEFAULT_LEASE_MINUTES);
      if (!ticket) throw new TaskError(`The task is ${heldText(holder)}, in ${holder.worktree}.`, "work_open");
      files.push(ticket);
      const sentinel = sentinelOf(ticket);
      fs.mkdirSync(path.dirname(sentinel), { recursive: true });
      fs.writeFileSync(sentinel, "");
      this.keep([...files, sentinel], sentinel);
    } catch (error) {
      for (const file of files) fs.rmSync(file, { force: true });
      throw error;
    }
  }

  release(): void {
    this.held?.release();
    this.held = undefined;
  }

  private keep(files: string[], sentinel: string): void {
    const abortIfBroken = (): void => {
      if (!fs.existsSync(sentinel)) this.broken.abort();
    };
    const watchdog = startWatchdog(randomUUID(), files);
    const timer = setInterval(() => {
      this.lock.renew();
      abortIfBroken();
    }, RENEW_MS);
    let watcher: fs.FSWatcher | undefined;
    try {
      watcher = fs.watch(sentinel, abortIfBroken).on("error", abortIfBroken);
    } catch {
      // The system has no watch left. The timer notices instead.
    }
    const release = (): void => {
      clearInterval(timer);
      watcher?.close();
      for (const file of files) fs.rmSync(file, { force: true });
      watchdog?.dismiss();
    };
    this.held = { files, release };
  }
}
