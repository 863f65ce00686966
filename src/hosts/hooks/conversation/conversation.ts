import fs from "node:fs";
import path from "node:path";
import {
  environment,
  gitRoot,
  isInside,
  LOOP_VARIABLE,
  mainCheckoutOf,
  namesIn,
  projectRoot,
  realPath,
  stateHome,
} from "../../../core";
import { Marks, nameFor } from "../marks";
import type { Agent } from "../protocols";

// The hook before every edit loads this file, so it judges nothing.

const KEPT_MS = 30 * 24 * 3600 * 1000;

const conversationsFolder = (): string => path.join(stateHome(), "conversations");

export const hooksAreOff = (): boolean => environment().TASKSTATE_HOOKS?.trim().toLowerCase() === "off";

/** The root of the main checkout, from a folder in any worktree. */
function repositoryOf(folder: string): string | undefined {
  const root = gitRoot(folder);
  return root && (mainCheckoutOf(root) ?? root);
}

/** Whether two folders are in one repository, whichever of its worktrees. Outside git, whether one holds the other. */
export function isSameProject(one: string, other: string): boolean {
  const repository = repositoryOf(one);
  const otherRepository = repositoryOf(other);
  if (repository || otherRepository) return repository === otherRepository;
  return isInside(realPath(one), realPath(other)) || isInside(realPath(other), realPath(one));
}

/** For an agent that a loop started, and for its hooks and commands, the loop's task. */
export function taskOfLoop(cwd: string): string | undefined {
  const file = environment()[LOOP_VARIABLE];
  return file && isSameProject(path.dirname(file), cwd) ? file : undefined;
}

/** The same file or folder in the worktree around `folder`, if that has it. */
export function inCheckoutOf(place: string, folder: string): string {
  const home = gitRoot(place);
  const root = gitRoot(folder);
  if (!home || !root || home === root || !isSameProject(home, root)) return place;
  const twin = path.join(root, path.relative(home, realPath(place)));
  return fs.existsSync(twin) ? twin : place;
}

/** What the hooks remember of one conversation with an agent. */
export class Conversation {
  readonly marks: Marks;

  constructor(readonly name: string) {
    this.marks = new Marks(path.join(conversationsFolder(), name));
  }

  static of(agent: Agent, session: string, cwd: string): Conversation {
    return new Conversation(`${agent}-${nameFor(session || projectRoot(cwd))}`);
  }

  static all(): Conversation[] {
    return namesIn(conversationsFolder()).map((name) => new Conversation(name));
  }

  /** The file of its task, for work in `cwd`. The file may be gone. */
  taskFile(cwd: string): string | undefined {
    const file = this.marks.get("task");
    return file ? inCheckoutOf(file, cwd) : undefined;
  }

  /** The folder that it was in when it got its task. */
  get firstFolder(): string | undefined {
    return this.marks.get("folder");
  }

  keep(file: string, cwd: string): void {
    this.marks.set("task", file);
    this.marks.set("folder", cwd);
  }

  /** It has locked a task, and works on that from now on. */
  takeUp(file: string, cwd: string): void {
    const kept = this.taskFile(cwd);
    if (kept && realPath(kept) !== realPath(file)) {
      this.marks.set("since", String(Date.now()));
      this.marks.take("contract");
    }
    this.keep(file, cwd);
    this.marks.set("engaged");
  }

  /** Its next hook takes the task that is picked then. */
  letGo(): void {
    this.marks.take("task");
  }
}

export function forgetOldConversations(): void {
  for (const folder of namesIn(conversationsFolder()).map((name) => path.join(conversationsFolder(), name))) {
    if (Date.now() - (fs.statSync(folder, { throwIfNoEntry: false })?.mtimeMs ?? Infinity) > KEPT_MS)
      fs.rmSync(folder, { recursive: true, force: true });
  }
}
