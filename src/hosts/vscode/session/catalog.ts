import fs from "node:fs";
import path from "node:path";
import {
  borrowedTask,
  findTasks,
  globMatcher,
  isTaskFileName,
  otherListsIn,
  otherWorktrees,
  projectRoot,
  readSelection,
  realPath,
  relativePath,
  summarise,
  summariseIn,
  TASK_FILE,
  taskFileIn,
  TaskService,
  titlesAwaited,
  useTask,
  type JudgedCode,
  type Snapshot,
  type TaskSummary,
  type Worktree,
} from "../../../core";
import type { EditorWindow } from "./window";

/** Stands for the code of the window's own tasks, where a worktree is named by its root. */
export const THIS_WINDOW = "";

/** Counts what may have changed, so that an edit in one worktree has only that one judged again. */
class Versions {
  /** Task files, histories, decisions and locks. */
  stored = 0;
  private count = 1;
  private everywhere = 1;
  private readonly byCheckout = new Map<string, number>();

  /** Without `checkouts`, the code may have changed anywhere. */
  codeChanged(checkouts?: string[]): void {
    const version = ++this.count;
    if (!checkouts) this.everywhere = version;
    for (const root of checkouts ?? []) this.byCheckout.set(root, version);
  }

  of(root = THIS_WINDOW): { stored: number; codeVersion: number } {
    return { stored: this.stored, codeVersion: Math.max(this.everywhere, this.byCheckout.get(root) ?? 0) };
  }
}

export type WorktreeTask = Worktree & { file: string };

/** What a person calls a worktree: its branch, or with none its folder. */
export const nameOf = ({ root, branch }: Pick<Worktree, "root" | "branch">): string => branch ?? path.basename(root);

/** The task files of the workspace, and which one is in use. */
export class Catalog {
  readonly versions = new Versions();
  private found: string[] = [];
  private isIncluded: (relative: string) => boolean = () => false;
  private lastInUse?: string;
  private readonly services = new Map<string, TaskService>();
  private readonly lastCode = new WeakMap<TaskService, JudgedCode>();
  private readonly judged = new WeakMap<TaskService, { key: string; snapshot: Promise<Snapshot> }>();

  constructor(private readonly window: EditorWindow) {}

  /** Those that exist now, nearest first. */
  list(): string[] {
    const near = this.window.folders().flatMap((folder) => taskFileIn(folder) ?? borrowedTask(folder) ?? []);
    const all = [...near, ...this.found, ...this.picked()];
    const seen = new Set<string>();
    return all.filter((file) => fs.existsSync(file) && !seen.has(realPath(file)) && seen.add(realPath(file)));
  }

  /** Other tools' lists in their usual places, but for those that are tasks already. */
  otherLists(): ReturnType<typeof otherListsIn> {
    const lists = this.window.folders().flatMap(otherListsIn);
    const tasks = lists.length > 0 ? this.list().map(realPath) : [];
    return lists.filter(({ file }) => !tasks.includes(realPath(file)));
  }

  async search(): Promise<void> {
    const patterns = this.window.includedGlobs();
    this.isIncluded = globMatcher(patterns, "");
    const lists = await Promise.all(
      this.window.folders().map((folder) => findTasks(folder, patterns, this.window.isTrusted())),
    );
    this.found = lists.flat();
  }

  /** Whether a search would take a file for a task. */
  wouldFind(file: string): boolean {
    return (
      isTaskFileName(file) || this.isIncluded(relativePath(this.window.folderHolding(file) ?? path.dirname(file), file))
    );
  }

  /** Whether some task's fingerprint covers a file. */
  isCode(file: string): boolean {
    const real = realPath(file);
    return [...this.services.values()].some((service) => this.lastCode.get(service)?.covers(real));
  }

  /** The task in use among `files`. With none, it is the place where one was or would be. */
  inUse(files: string[]): string | undefined {
    const picked = this.picked().findLast((file) => fs.existsSync(file));
    const [folder] = this.window.folders();
    this.lastInUse =
      (picked && files.find((other) => realPath(other) === realPath(picked))) ??
      files[0] ??
      this.lastInUse ??
      (folder && path.join(folder, TASK_FILE));
    return this.lastInUse;
  }

  /** Whether a file holds a task that has ended, or is an archived copy. */
  isPast(file: string): boolean {
    const service = this.service(file);
    const reading = service.read();
    return reading !== undefined && (service.isArchived || (!reading.error && service.history().status.ended !== null));
  }

  async use(file: string): Promise<void> {
    const folder = this.window.folderHolding(file);
    await useTask(folder ?? this.window.folders()[0] ?? path.dirname(file), file);
  }

  /** The repository's other checkouts, but for those that are open in this window. */
  worktrees(): Worktree[] {
    const own = new Set(this.window.folders().map(projectRoot));
    return this.window
      .folders()
      .flatMap(otherWorktrees)
      .filter(({ root }) => !own.has(root) && own.add(root));
  }

  service(file: string, worktree?: Worktree): TaskService {
    const { window } = this;
    const key = `${worktree?.root ?? THIS_WINDOW}\n${file}`;
    const known = this.services.get(key);
    if (known) return known;
    const service = new TaskService(file, {
      from: worktree?.folder ?? window.folders().find((folder) => borrowedTask(folder) === file),
      unsaved: () => window.unsavedBuffer(file),
      trusted: () => window.isTrusted(),
    });
    this.services.set(key, service);
    return service;
  }

  /** A task is judged only if something about it may have changed. */
  summarise(files: string[]): Promise<{ tasks: TaskSummary[]; past: TaskSummary[] }> {
    // The code is read once for all tasks, so the version is taken first: an edit made meanwhile is not in that reading.
    const seen = this.versions.of();
    return summarise(files, this.window.folders(), (file) => ({
      snapshot: () => this.snapshotOf(this.service(file), seen),
    }));
  }

  /** The titles of the tasks that one waits on. */
  async awaitedBy(file: string): Promise<string[]> {
    const { tasks } = await this.summarise(this.list());
    return titlesAwaited(tasks.find((task) => task.file === file)?.waitsOn ?? [], tasks);
  }

  async summariseWorktrees(worktrees: WorktreeTask[]): Promise<TaskSummary[]> {
    const summaries = [];
    for (const worktree of worktrees) {
      const { file, root } = worktree;
      summaries.push(
        await summariseIn(worktree, file, () => this.snapshotOf(this.service(file, worktree), this.versions.of(root))),
      );
    }
    return summaries;
  }

  /** Lets go of what was read in worktrees that are gone. */
  keepOnly(worktrees: Worktree[]): void {
    const roots = new Set([THIS_WINDOW, ...worktrees.map(({ root }) => root)]);
    for (const key of this.services.keys()) if (!roots.has(key.split("\n")[0] ?? "")) this.services.delete(key);
  }

  async assess(service: TaskService, codeVersion: number): Promise<Snapshot> {
    const { snapshot, code } = await service.assess({ codeVersion });
    this.lastCode.set(service, code);
    return snapshot;
  }

  private snapshotOf(service: TaskService, { stored, codeVersion }: ReturnType<Versions["of"]>): Promise<Snapshot> {
    const key = `${stored} ${codeVersion}`;
    const last = this.judged.get(service);
    if (last?.key === key) return last.snapshot;
    const snapshot = this.assess(service, codeVersion);
    this.judged.set(service, { key, snapshot });
    return snapshot;
  }

  /** The picks that apply to this workspace, the newest last. */
  private picked(): string[] {
    const roots = new Set(this.window.folders().map(projectRoot));
    return Object.entries(readSelection()).flatMap(([root, file]) => (roots.has(root) ? file : []));
  }
}
