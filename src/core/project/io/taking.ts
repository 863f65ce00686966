import { TaskError } from "../../common/errors";
import type { Histories } from "../../history/io/histories";
import { DEFAULT_LEASE_MINUTES, type TaskLock } from "../../history/io/task-lock";
import type { TaskFile } from "../../task/io/task-file";
import { reflow } from "../../task/model";
import type { Holder } from "../../verdict/snapshot";
import { heldText } from "../../verdict/wording";

const LONGEST_NAME = 100;

function validName(name: string): string {
  const plain = reflow(name);
  if (!plain || plain.length > LONGEST_NAME || /\p{Cc}/u.test(plain))
    throw new TaskError(`Give a name of 1 to ${LONGEST_NAME} characters, with no control character.`);
  return plain;
}

/** Taking and releasing a task. A lock tells others to keep off, and stops nobody. */
export class Taking {
  constructor(
    private readonly file: TaskFile,
    private readonly histories: Histories,
    private readonly lock: TaskLock,
  ) {}

  /** Resolves to undefined if the task is held already, by whatever name. */
  async takeIfFree(name: string, leaseMinutes = DEFAULT_LEASE_MINUTES): Promise<Holder | undefined> {
    const { holder, ticket } = await this.lock.take(this.openTask(), validName(name), leaseMinutes);
    return ticket ? holder : undefined;
  }

  /** The holder may take it again, which renews the lease. */
  async take(name: string, leaseMinutes = DEFAULT_LEASE_MINUTES): Promise<Holder> {
    const task = this.openTask();
    const { holder, ticket } = await this.lock.take(task, validName(name), leaseMinutes);
    if (ticket) return holder;
    if (holder.name !== validName(name) || !this.lock.isHere(holder))
      throw new TaskError(`The task is ${heldText(holder)}, in ${holder.worktree}.`, "work_open");
    this.lock.renew();
    return this.lock.holder(task) ?? holder;
  }

  release(name: string): void {
    const { task } = this.file.require();
    if (this.lock.release(task, validName(name))) return;
    const holder = this.lock.holder(task);
    if (holder) throw new TaskError(`The task is ${heldText(holder)}. Only a person can break that lock.`, "work_open");
  }

  /** A person's decision. */
  breakLock(): Holder {
    const holder = this.lock.release(this.file.require().task);
    if (!holder) throw new TaskError("Nobody holds the task.");
    return holder;
  }

  private openTask() {
    this.file.refuseIfArchived();
    const { task } = this.file.require();
    if (this.histories.of(task).status.ended) throw new TaskError("The task has ended.", "work_open");
    return task;
  }
}
