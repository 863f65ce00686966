// The other tasks of a checkout, whose work may be lying in it.
import path from "node:path";
import { commandsOf, definitionOf } from "../../approval/definition";
import { approvedDefinition, approvedTask } from "../../approval/meaning";
import { HISTORY, namesIn, projectFolderOf, realPath, relativePath } from "../../common/io/paths";
import { claimsOf, ticksForWork, type OtherTask } from "../../proof/other-tasks";
import { readTaskFile } from "../../task/io/task-file";
import type { Task } from "../../task/model";
import { isApproval } from "../events";
import { EvidencePlaces, foldersKeptIn } from "./evidence-places";
import { Histories } from "./histories";
import { partsOfKey, pathKey } from "./keys";

export interface TaskBeside extends OtherTask {
  /** The `order` of its last approval, which names it. */
  approval: number;
  /** A criterion was ticked since, so some of its work is there. */
  hasBegun: boolean;
}

const neverAskGit = (): boolean => false;

/** A file that cannot be read is its own task's problem. */
function taskIn(file: string): Task | undefined {
  try {
    return readTaskFile(file)?.task;
  } catch {
    return undefined;
  }
}

function* filesWithHistory(root: string, own: string): Generator<string> {
  for (const folder of new Set([realPath(path.dirname(own)), ...foldersKeptIn(root)])) {
    const keys = new Set(
      new EvidencePlaces(folder, neverAskGit).namesIn(HISTORY).map((name) => partsOfKey(name).ofPath),
    );
    keys.delete(pathKey(own));
    if (keys.size === 0) continue;
    for (const file of namesIn(folder).map((name) => path.join(folder, name))) if (keys.has(pathKey(file))) yield file;
  }
}

/**
 * Those that are open, and those that were cancelled after `since`, which leaves their work where it was. They come one
 * by one, since most callers only ask whether there is any.
 */
export function* tasksBeside(root: string, own: string, since = Infinity): Generator<TaskBeside> {
  for (const file of filesWithHistory(root, own)) {
    const decisions = new Histories(file, neverAskGit).startsAndEndsHere(undefined);
    const [last, approval] = [decisions.at(-1), decisions.findLast(isApproval)];
    const isCancelled = last?.kind === "cancel" && last.order > since;
    if (!approval || (last !== approval && !isCancelled)) continue;
    // Another task may take over the tests of a cancelled one.
    const task = isCancelled ? undefined : taskIn(file);
    yield {
      folder: relativePath(root, realPath(projectFolderOf(file))),
      commands: commandsOf(approvedDefinition(approval)),
      names: task ? claimsOf(definitionOf(task)).names : [],
      approval: approval.order,
      hasBegun: ticksForWork(task?.criteria ?? []) > ticksForWork(approvedTask(approval).criteria),
    };
  }
}
