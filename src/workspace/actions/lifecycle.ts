import fs from "node:fs";
import path from "node:path";
import { isApproval, type Approval } from "../../judge/events";
import { restoreContract } from "../../judge/restore";
import { TaskError } from "../../task/errors";
import { identityOf, type Task } from "../../task/model";
import { readTask } from "../../task/read";
import { newTaskText, slugOf, type NewTask } from "../../task/template";
import type { TaskContext } from "../context";
import { updateFile } from "../files/safe-write";
import { lastApprovalAt, openApprovalsAt, Store } from "../store/store";

/** Starting a task file, and putting an approved one back. Whatever is replaced is copied aside first. */
export class Lifecycle {
  constructor(private readonly context: TaskContext) {}

  /** Never overwrites a task that is still going. Resolves to where an ended one was archived. */
  async create(task: NewTask): Promise<string | undefined> {
    const { file, mask } = this.context;
    const old = file.read();
    const isEmpty = old && !old.error && old.text.trim() === "";
    const isEnded = old && !old.error && this.context.standing(old.task).ended;
    const exists = new TaskError(
      `${path.basename(file.path)} exists already. Finish or cancel that task before starting another.`,
    );
    if (old && !isEmpty && !isEnded) throw exists;
    const goal = mask(task.goal.trim());
    // An id that was used here before would bring that task's approval and history with it.
    const isUsed = (id: string): boolean => {
      const { decisions, evidence } = new Store(file.path, id);
      return fs.existsSync(decisions.file) || fs.existsSync(evidence.file);
    };
    let id = slugOf(goal);
    for (let number = 2; isUsed(id); number++) id = `${slugOf(goal)}-${number}`;
    const archive = isEnded ? this.context.storeOf(old.task).keepCopy("archive", old.text) : undefined;
    await updateFile(file.path, (text) => {
      if (text !== old?.text) throw exists;
      return newTaskText(id, { ...task, goal });
    });
    return archive;
  }

  /** Whether a task that was approved at this path, and has not ended, could be put back. */
  get restorable(): boolean {
    return lastApprovalAt(this.context.file.path) !== undefined;
  }

  /** Restores the approved contract, keeping the progress. Resolves to the copy of what it replaced. */
  async restore(): Promise<string | undefined> {
    const { context } = this;
    const { file } = context;
    const reading = file.read();
    const own =
      reading && !reading.error ? context.storeOf(reading.task).decisions.all().findLast(isApproval) : undefined;
    if (reading && own) {
      if (context.standing(reading.task).contract !== "changed")
        throw new TaskError("The contract is as it was approved. There is nothing to restore.");
      let copy;
      await file.update((fresh) => {
        const restored = restoreContract(fresh, own.contract, own.source);
        copy = context.storeOf(fresh.task).keepCopy("replaced", fresh.text);
        return restored;
      });
      return copy;
    }
    const approval = await this.approvalMeant(reading?.task);
    if (!approval) throw new TaskError("No contract was approved for this file, so there is nothing to restore.");
    // The file is gone, broken or holds another task, so there is no progress to splice around.
    let copy;
    await updateFile(file.path, (text) => {
      if (text !== undefined) copy = context.storeOf(readTask(approval.source).task).keepCopy("replaced", text);
      return approval.source;
    });
    return copy;
  }

  /** Each branch may have its own task here: the one with this goal is meant, else the committed one, else the newest. */
  private async approvalMeant(present: Task | undefined): Promise<Approval | undefined> {
    const { file, codebase } = this.context;
    const approvals = openApprovalsAt(file.path);
    const text = this.context.trusted() ? await codebase.taskTextAt("HEAD") : undefined;
    const committed = text && identityOf(readTask(text).task);
    return (
      approvals.find(({ contract }) => contract.goal === present?.goal?.text) ??
      approvals.find(({ source }) => identityOf(readTask(source).task) === committed) ??
      lastApprovalAt(file.path)
    );
  }
}
