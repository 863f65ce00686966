import fs from "node:fs";
import path from "node:path";
import { contractOf, isSameWork } from "../../judge/contract";
import { isApproval, type Approval } from "../../judge/events";
import { restoreContract } from "../../judge/restore";
import { applyEdit } from "../../task/edit";
import { TaskError } from "../../task/errors";
import { splitNotes } from "../../task/lists/notes";
import { identityOf, type Task } from "../../task/model";
import { readTask, type Reading } from "../../task/read";
import { newTaskText, slugOf, type NewTask } from "../../task/template";
import type { Codebase } from "../code/codebase";
import { gitLine } from "../code/git";
import { isSharedPath } from "../code/shared-path";
import {
  branchKeyOf,
  branchTaskNameIn,
  branchTasksFile,
  readBranchTasks,
  type BranchTasks,
} from "../discovery/branch-task";
import { isTaskFileName, namesIn, textOf } from "../files/paths";
import { updateFile } from "../files/safe-write";
import type { TaskFile } from "../files/task-file";
import { lastTakenFile } from "../files/tickets";
import type { Stores } from "../store/stores";

/** Gives a renamed task its approved id back, or its title where it had no id. */
function withNameOf(approved: Task, reading: Reading): Reading {
  if (identityOf(reading.task) === identityOf(approved)) return reading;
  if (approved.id) return applyEdit(reading, { kind: "setText", field: "id", text: approved.id.text });
  if (reading.task.id) return withNameOf(approved, applyEdit(reading, { kind: "remove", field: "id", index: 0 }));
  return reading;
}

/** The ids of the other tasks in a file's folder. With two alike, "taskstate use ID" could mean either. */
function idsBeside(file: string): Set<string> {
  const folder = path.dirname(file);
  const others = namesIn(folder).filter((name) => isTaskFileName(name) && name !== path.basename(file));
  return new Set(others.flatMap((name) => readTask(textOf(path.join(folder, name)) ?? "").task.id?.text ?? []));
}

/** Starting a task file, and putting an approved one back. Whatever is replaced is copied aside first. */
export class Lifecycle {
  constructor(
    private readonly file: TaskFile,
    private readonly stores: Stores,
    private readonly codebase: Codebase,
  ) {}

  /** Never overwrites a task that is still going. Resolves to where an ended one was archived. */
  async create(task: NewTask): Promise<string | undefined> {
    const { file, stores } = this;
    file.refuseIfArchived();
    const old = file.read();
    const isEmpty = old && !old.error && old.text.trim() === "";
    const isEnded = old && !old.error && stores.contractStatus(old.task).ended;
    const exists = new TaskError(
      `${path.basename(file.path)} exists already. Finish or cancel that task before starting another.`,
    );
    if (old?.list)
      throw new TaskError(`${path.basename(file.path)} is another tool's list. Start the task in a file of its own.`);
    if (old && !isEmpty && !isEnded) throw exists;
    const goal = task.goal.trim();
    // An id that was used here before would bring that task's approval and history with it.
    const taken = idsBeside(file.path);
    let id = slugOf(goal);
    for (let number = 2; stores.named(id).isUsed || taken.has(id); number++) id = `${slugOf(goal)}-${number}`;
    const archive = isEnded ? stores.folder.archive(old.text) : undefined;
    await updateFile(file.path, (text) => {
      if (text !== old?.text) throw exists;
      return newTaskText(id, { ...task, goal });
    });
    // The new task is the one in use, and not one that was taken here earlier.
    if (this.codebase.root) fs.rmSync(lastTakenFile(this.codebase.root), { force: true });
    return archive;
  }

  /**
   * Where branches share this file's path, names a file beside it for the next task, and makes that the branch's own.
   * While the branch's own file `isOpen`, it is the answer, so that creating a task there is refused.
   */
  async fileForBranch(goal: string, isOpen: (file: string) => boolean): Promise<string | undefined> {
    const { codebase } = this;
    const { root } = codebase;
    const folder = path.dirname(this.file.path);
    const key = branchKeyOf(folder);
    if (!root || !key || this.isOpen || !codebase.isTrusted()) return undefined;
    const earlier = branchTaskNameIn(folder);
    if (earlier && isOpen(path.join(folder, earlier))) return path.join(folder, earlier);
    if (!(await isSharedPath(root, codebase.taskPathIn(root)))) return undefined;

    const stem = slugOf(goal.trim() || ((await gitLine(root, ["branch", "--show-current"])) ?? ""));
    const taken = namesIn(folder).map((name) => name.toLowerCase());
    let name = `${stem}.task.md`;
    for (let number = 2; taken.includes(name); number++) name = `${stem}-${number}.task.md`;
    fs.mkdirSync(path.dirname(branchTasksFile()), { recursive: true });
    await updateFile(branchTasksFile(), () =>
      JSON.stringify({ v: 1, names: { ...readBranchTasks(), [key]: name } } satisfies BranchTasks, null, 2),
    );
    return path.join(folder, name);
  }

  /** Whether the file holds something other than an ended task. */
  get isOpen(): boolean {
    const reading = this.file.read();
    return reading !== undefined && (reading.error !== undefined || !this.stores.contractStatus(reading.task).ended);
  }

  /** Keeps an ended task as its file has it now, before someone else writes a new one there. */
  archiveIfEnded(): boolean {
    const old = this.file.read();
    if (!old || old.error || !this.stores.contractStatus(old.task).ended) return false;
    this.stores.folder.archive(old.text);
    return true;
  }

  /** Whether a task that was approved at this path, and has not ended, could be put back. */
  get restorable(): boolean {
    return this.stores.displacedBy(this.file.read()) !== undefined;
  }

  /** Restores the approved contract, keeping the progress. Resolves to the copy of what it replaced. */
  async restore(): Promise<string | undefined> {
    const { stores } = this;
    this.file.refuseIfArchived();
    const reading = this.file.read();
    const task = reading?.error ? undefined : reading?.task;
    const own = task && stores.of(task).decisions().findLast(isApproval);
    if (task && own && stores.contractStatus(task).contract !== "changed")
      throw new TaskError("The task is as it was approved. There is nothing to restore.");
    const approval = own ?? (await this.approvalMeant(task));
    if (!approval) throw new TaskError("No task was approved in this file, so there is nothing to restore.");
    const name = identityOf(stores.taskAt(approval));
    if (!own && reading?.list?.otherTags.includes(name))
      throw new TaskError(
        `The approved task is the tag "${name}", which is still in the file. Switch to it in ${reading.list.format}.`,
      );
    const isRenamed = task && isSameWork(approval.contract, contractOf(task));
    if (!own && isRenamed && reading?.list && identityOf(task) !== name && reading.list.isNamedByTag)
      throw new TaskError(
        `The approved tag "${name}" is now called "${identityOf(task)}". Rename it back in ${reading.list.format}, or approve it anew.`,
      );
    const isListGone = !reading?.list && splitNotes(approval.source).notes !== undefined;
    return (own || isRenamed) && !isListGone ? this.splice(approval) : this.replace(approval);
  }

  private async splice(approval: Approval): Promise<string | undefined> {
    let copy;
    await this.file.update((reading) => {
      const named = withNameOf(this.stores.taskAt(approval), reading);
      const restored = restoreContract(named, approval.contract, approval.source);
      copy = this.stores.folder.keepCopy("replaced", reading.text);
      return restored;
    });
    return copy;
  }

  /** The file is gone, broken or holds other work, so there is no progress to splice around. */
  private async replace(approval: Approval): Promise<string | undefined> {
    let copy;
    await this.file.replace(approval.source, (old) => (copy = this.stores.folder.keepCopy("replaced", old)));
    return copy;
  }

  /** Each branch may have its own task here: the one with this work is meant, else the committed one, else the newest. */
  private async approvalMeant(present: Task | undefined): Promise<Approval | undefined> {
    const { stores } = this;
    const approvals = stores.openApprovals();
    const text = await this.codebase.taskTextAt("HEAD");
    const committed = text && identityOf(readTask(text).task);
    const isCommitted = (approval: Approval): boolean => identityOf(stores.taskAt(approval)) === committed;
    const ofThisWork = approvals.filter(({ contract }) => present && isSameWork(contract, contractOf(present)));
    return ofThisWork.find(isCommitted) ?? ofThisWork[0] ?? approvals.find(isCommitted) ?? stores.lastApproval();
  }
}
