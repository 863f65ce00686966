// What hosts ask of all of a project's tasks at once.
import fs from "node:fs";
import path from "node:path";
import { TaskError } from "../../common/errors";
import { projectRoot, relativePath } from "../../common/io/paths";
import { mainCheckoutOf } from "../../history/io/worktrees";
import { TaskService } from "../../service";
import { reflow } from "../../task/model";
import { rankOf } from "../../task/status";
import type { Holder } from "../../verdict/snapshot";
import type { TaskSummary } from "../summary";
import { findTasks, otherWorktrees, projectTasks } from "./find-tasks";
import { locateTask } from "./locate";
import { summarise, summariseIn } from "./summarise";

export { DEFAULT_LEASE_MINUTES } from "../../history/io/task-lock";

/** The file of the task with this id, or at this path. */
export async function taskNamed(folder: string, name: string): Promise<string> {
  const given = path.resolve(folder, name);
  if (fs.statSync(given, { throwIfNoEntry: false })?.isFile()) return given;
  const hasId = (file: string): boolean =>
    new TaskService(file).read()?.task.id?.text.toLowerCase() === name.toLowerCase();
  const [file, other] = (await tasksToTake(folder)).filter(hasId);
  if (!file) throw new TaskError(`No task has the id or path "${name}". See "taskstate list".`);
  if (other)
    throw new TaskError(
      `Both ${relativePath(folder, file)} and ${relativePath(folder, other)} have the id "${name}". Give the path.`,
    );
  return file;
}

/** For a linked worktree, the main checkout's tasks that it lacks, since they were never committed. */
export async function tasksOfMainCheckout(folder: string): Promise<string[]> {
  const root = projectRoot(folder);
  const main = mainCheckoutOf(root);
  const isLacking = (file: string): boolean => !fs.existsSync(path.join(root, path.relative(main ?? root, file)));
  return main ? (await findTasks(main)).filter(isLacking) : [];
}

async function tasksToTake(folder: string): Promise<string[]> {
  return [...new Set([...(await projectTasks(folder, locateTask(folder))), ...(await tasksOfMainCheckout(folder))])];
}

export async function tasksHeldBy(folder: string, name: string): Promise<TaskService[]> {
  const services = (await tasksToTake(folder)).map((file) => new TaskService(file, { from: folder }));
  return services.filter(({ holder }) => holder?.name === reflow(name));
}

/** The task in use in each other worktree, judged on that worktree's code. */
export async function worktreeTasks(folder: string): Promise<TaskSummary[]> {
  const summaries = [];
  for (const worktree of otherWorktrees(folder)) {
    const { file, folder: from } = worktree;
    if (file) summaries.push(await summariseIn(worktree, file, () => new TaskService(file, { from }).snapshot()));
  }
  return summaries;
}

/** An agent could do nothing for a task that is done or waits for a person. */
const hasWork = ({ verdict }: Pick<TaskSummary, "verdict">): boolean => verdict === "in_progress";

const isFree = (task: TaskSummary): boolean =>
  hasWork(task) &&
  !task.ended &&
  !task.heldBy &&
  task.waitsOn.length + task.problems.length === 0 &&
  !["blocked", "cancelled"].includes(task.statusCategory) &&
  !(task.checklist && task.statusCategory === "done");

/** The work may be complete in the worktree that did it, and only not merged yet. */
async function isDoneElsewhere(service: TaskService): Promise<boolean> {
  for (const copy of service.otherCopies()) {
    const snapshot = await new TaskService(copy).snapshot().catch(() => undefined);
    if (snapshot?.finishable && snapshot.task.id?.text === service.task().id?.text) return true;
  }
  return false;
}

const urgency = ({ priority }: TaskSummary): number => rankOf(priority ?? "") ?? rankOf("medium") ?? 0;

/**
 * Locks the most urgent task whose dependencies are met. Resolves to undefined if none is free. A name that holds a task
 * gets another, since several agents may go by one name.
 */
export async function takeNextTask(
  folder: string,
  name: string,
  leaseMinutes?: number,
): Promise<{ service: TaskService; holder: Holder } | undefined> {
  const open = (file: string): TaskService => new TaskService(file, { from: folder });
  const { tasks } = await summarise(await tasksToTake(folder), [projectRoot(folder)], open);
  for (const { file } of tasks.filter(isFree).sort((a, b) => urgency(a) - urgency(b))) {
    const service = open(file);
    const holder = (await isDoneElsewhere(service)) ? undefined : await service.taking.takeIfFree(name, leaseMinutes);
    if (holder) return { service, holder };
  }
  return undefined;
}
