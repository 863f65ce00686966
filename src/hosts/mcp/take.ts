// The task_take tool.
import { realPath, relativePath, takeNextTask, TaskError, taskNamed, TaskService, tasksHeldBy } from "../../core";

export interface TakeRequest {
  task?: string;
  as: string;
  release?: boolean;
}

/** `only` is the one task of a server that was started for it. */
async function requestedTask({ task }: TakeRequest, folder: string, only?: string): Promise<TaskService | undefined> {
  const file = task === undefined ? only : await taskNamed(folder, task);
  if (file && only && realPath(file) !== realPath(only))
    throw new TaskError(`This server is for ${relativePath(folder, only)} alone.`);
  return file ? new TaskService(file, { from: folder }) : undefined;
}

export async function take(request: TakeRequest, folder: string, only?: string): Promise<TaskService> {
  const service = await requestedTask(request, folder, only);
  await service?.taking.take(request.as);
  const taken = service ?? (await takeNextTask(folder, request.as))?.service;
  if (!taken) throw new TaskError("No task is free. task_list shows who holds which, and what waits.");
  return taken;
}

export async function release(request: TakeRequest, folder: string, only?: string): Promise<string> {
  const service = await requestedTask(request, folder, only);
  const services = service ? [service] : await tasksHeldBy(folder, request.as);
  for (const each of services) each.taking.release(request.as);
  return services.map(({ file }) => `${relativePath(folder, file)} is free.`).join("\n") || "You hold no task.";
}
