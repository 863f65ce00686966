import fs from "node:fs";
import path from "node:path";
import { isSharedPath } from "../../code/io/branches";
import type { Codebase } from "../../code/io/codebase";
import { gitLine } from "../../code/io/git";
import { branchOfTask } from "../../code/io/own-branch";
import { TaskError } from "../../common/errors";
import { namesIn, textOf } from "../../common/io/paths";
import { updateFile } from "../../common/io/safe-write";
import { isTaskFileName } from "../../common/our-files";
import { slugOf } from "../../common/text";
import type { Histories } from "../../history/io/histories";
import { lastTakenFile } from "../../history/io/task-lock";
import { branchOf } from "../../history/io/worktrees";
import {
  branchKeyOf,
  branchTaskNameIn,
  branchTasksFile,
  readBranchTasks,
  type BranchTasks,
} from "../../project/io/locate";
import { newTaskText, type NewTask } from "../new-task";
import { readTask } from "../read";
import type { TaskFile } from "./task-file";

/** The ids of the other tasks in a file's folder. With two alike, "taskstate use ID" could mean either. */
function idsBeside(file: string): Set<string> {
  const folder = path.dirname(file);
  const others = namesIn(folder).filter((name) => isTaskFileName(name) && name !== path.basename(file));
  return new Set(others.flatMap((name) => readTask(textOf(path.join(folder, name)) ?? "").task.id?.text ?? []));
}

/** Starting a task file. An ended task that it replaces is archived first. */
export class Lifecycle {
  constructor(
    private readonly file: TaskFile,
    private readonly histories: Histories,
    private readonly codebase: Codebase,
  ) {}

  /** Never overwrites a task that is still going. Resolves to where an ended one was archived. */
  async create(task: NewTask): Promise<string | undefined> {
    const { file, histories } = this;
    file.refuseIfArchived();
    const old = file.read();
    const isEmpty = old && !old.error && old.text.trim() === "";
    const isEnded = old && !old.error && histories.of(old.task).status.ended;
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
    for (let number = 2; histories.named(id).isUsed || taken.has(id); number++) id = `${slugOf(goal)}-${number}`;
    const archive = isEnded ? histories.folder.archive(old.text) : undefined;
    await updateFile(file.path, (text) => {
      if (text !== old?.text) throw exists;
      return newTaskText(id, { ...task, goal });
    });
    // The new task is the one in use, and not one that was taken here earlier.
    if (this.codebase.root) fs.rmSync(lastTakenFile(this.codebase.root), { force: true });
    return archive;
  }

  /**
   * Where branches share this file's path, or it holds another branch's task, names a file beside it for the next task, and makes that the branch's own.
   * While the branch's own file `isOpen`, it is the answer, so that creating a task there is refused.
   */
  async fileForBranch(goal: string, isOpen: (file: string) => boolean): Promise<string | undefined> {
    const { codebase } = this;
    const { root } = codebase;
    const folder = path.dirname(this.file.path);
    const key = branchKeyOf(folder);
    if (!root || !key || !codebase.isTrusted()) return undefined;
    const { task } = this.file;
    const own = task && this.isOpen ? branchOfTask(this.histories.of(task)) : undefined;
    const isLeftBehind =
      own !== undefined && own !== branchOf(root) && (await codebase.taskTextAt("HEAD")) === undefined;
    if (this.isOpen && !isLeftBehind) return undefined;
    const earlier = branchTaskNameIn(folder);
    if (earlier && isOpen(path.join(folder, earlier))) return path.join(folder, earlier);
    if (!isLeftBehind && !(await isSharedPath(root, codebase.taskPathIn(root)))) return undefined;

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
    return reading !== undefined && (reading.error !== undefined || !this.histories.of(reading.task).status.ended);
  }

  /** Keeps an ended task as its file has it now, before someone else writes a new one there. */
  archiveIfEnded(): boolean {
    const old = this.file.read();
    if (!old || old.error || !this.histories.of(old.task).status.ended) return false;
    this.histories.folder.archive(old.text);
    return true;
  }
}
