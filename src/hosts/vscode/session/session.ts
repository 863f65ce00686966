import fs from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { PanelState, Screen } from "../../../../webview/protocol";
import {
  archivedCopies,
  journalsAt,
  LONGEST_TIMER_MS,
  messageOf,
  projectRoot,
  recentPlans,
  TaskError,
  taskKeyOf,
  type JudgedCode,
  type LineComment,
  type Snapshot,
  type TaskService,
  type Worktree,
} from "../../../core";
import { connections } from "../../connect/status";
import { Catalog, nameOf, type WorktreeTask } from "./catalog";
import { serial } from "./pacing";
import type { Typed } from "./typed";
import type { EditorWindow } from "./window";

/** Git and some editors replace a file by deleting it first. The panel should not blink. */
const REPLACE_MS = 150;

const TIMELINE_LENGTH = 30;
const LEASE_MARGIN_MS = 100;

export interface Subscription {
  dispose(): void;
}

function subscribe<T>(listeners: Set<T>, listener: T): Subscription {
  listeners.add(listener);
  return { dispose: () => void listeners.delete(listener) };
}

/** A review or an approval is of one task, and ends once there is nothing left in it to decide. */
function screenAfter(screen: Screen | null, sameTask: Snapshot | null): Screen | null {
  if (!screen || screen.name === "form") return screen;
  if (!sameTask) return null;
  if (screen.name === "review") return sameTask.ended ? null : screen;
  return (screen.isOfTests ? sameTask.can.approveTests : sameTask.can.approve) ? screen : null;
}

/** The task in use and its latest state. Every view draws from here, so none can disagree. */
export class Session {
  state: PanelState = {
    snapshot: null,
    broken: null,
    timeline: [],
    hasOlderMoments: false,
    running: [],
    extraRun: null,
    unsaved: false,
    onDisk: null,
    lastEdit: null,
    screen: null,
    comments: [],
    waitsOn: [],
    plans: [],
    deleted: [],
    trusted: false,
    agents: [],
    worktree: null,
  };
  /** The task file in use, or where one would be. */
  file?: string;
  /** Absent where there is no task and never was an approved one. */
  service?: TaskService;
  /** Every task file of the workspace, nearest first. */
  files: string[] = [];
  /** The file or archived copy of a task that has ended, while that is on show. The task in use stays what it was for agents. */
  pastTask?: string;
  hasPastTasks = false;
  /** The repository's other checkouts. */
  worktrees: Worktree[] = [];
  /** The root of the one whose task is on show. */
  shownWorktree?: string;
  /** The checkout on show, whose agents are listed and connected. */
  agentRoot?: string;
  timelineLength = TIMELINE_LENGTH;
  /** The file on disk, when the editor last had no unsaved changes to it. */
  private saved?: { file: string; text: string | undefined };
  private leaseTimer?: { at: number; timer: NodeJS.Timeout };
  private readonly changeListeners = new Set<(state: PanelState) => void>();
  private readonly announceListeners = new Set<(text: string) => void>();
  readonly catalog: Catalog;

  constructor(
    readonly window: EditorWindow,
    readonly typed: Typed,
  ) {
    this.catalog = new Catalog(window);
    this.state.trusted = window.isTrusted();
  }

  get log(): EditorWindow["log"] {
    return this.window.log;
  }

  onDidChange(listener: (state: PanelState) => void): Subscription {
    return subscribe(this.changeListeners, listener);
  }

  onDidAnnounce(listener: (text: string) => void): Subscription {
    return subscribe(this.announceListeners, listener);
  }

  private readonly reread = serial(() =>
    this.read().catch((error: unknown) => this.update({ broken: { line: 1, message: messageOf(error) } })),
  );

  /** Reads the tasks again. Git is asked only if `codeChanged` was called since. */
  refresh(): Promise<void> {
    this.catalog.versions.stored++;
    return this.reread();
  }

  /** Without `checkouts`, any code may have changed. */
  codeChanged(checkouts?: string[]): Promise<void> {
    this.catalog.versions.codeChanged(checkouts);
    return this.reread();
  }

  /** A lease runs out with no event to tell of it. */
  refreshAt(time: string | null | undefined): void {
    const at = Date.parse(time ?? "");
    if (Number.isNaN(at) || at >= (this.leaseTimer?.at ?? Infinity)) return;
    clearTimeout(this.leaseTimer?.timer);
    const wake = (): void => {
      this.leaseTimer = undefined;
      void this.refresh();
    };
    this.leaseTimer = { at, timer: setTimeout(wake, Math.min(at - Date.now() + LEASE_MARGIN_MS, LONGEST_TIMER_MS)) };
  }

  get worktreeTasks(): WorktreeTask[] {
    return this.worktrees.filter((worktree): worktree is WorktreeTask => worktree.file !== undefined);
  }

  /** Whether there is another task to switch to. */
  get hasSeveral(): boolean {
    return this.files.length > 1 || this.hasPastTasks || this.worktreeTasks.length > 0;
  }

  get exists(): boolean {
    return this.state.snapshot !== null || this.state.broken !== null;
  }

  /** The task for a command to act on, as it is now. */
  async current(): Promise<{ service: TaskService; snapshot: Snapshot }> {
    await this.refresh();
    const { snapshot, broken } = this.state;
    if (broken) throw new TaskError(`The task file cannot be read. Line ${broken.line}: ${broken.message}`);
    if (!snapshot || !this.service) throw new TaskError("There is no task yet. Start one with Task State: New Task.");
    return { service: this.service, snapshot };
  }

  /** The code of the task on show as it is now, with its changes. */
  async codeOf(service: TaskService): Promise<JudgedCode> {
    const { codeVersion } = this.catalog.versions.of(this.state.worktree?.root);
    return (await service.assess({ codeVersion, withChanges: true, ofPresentCode: true })).code;
  }

  update(change: Partial<PanelState>): void {
    this.state = { ...this.state, ...change };
    for (const listener of this.changeListeners) {
      try {
        listener(this.state);
      } catch (error) {
        // One view's fault must not leave the others showing an old state.
        this.logError(error);
      }
    }
  }

  /** A refusal is logged as a sentence, and anything else with its stack. */
  logError(error: unknown): void {
    this.log.error(error instanceof TaskError ? error.message : (error as Error));
  }

  /** Keeps the comments that have not been sent yet, for the task on show. */
  keepComments(comments: LineComment[]): void {
    if (!this.state.snapshot) return;
    this.typed.keepComments(this.state.snapshot, comments);
    this.update({ comments });
  }

  /** Shows the panel with this screen. */
  async reveal(screen: Screen): Promise<void> {
    this.update({ screen });
    // The view exists only once its context key has arrived.
    await this.window.execute("setContext", "taskState.hasPanel", true);
    await this.window.execute("taskState.panel.focus");
  }

  /** For screen readers. */
  announce(text: string): void {
    for (const listener of this.announceListeners) listener(text);
  }

  dispose(): void {
    clearTimeout(this.leaseTimer?.timer);
    this.changeListeners.clear();
    this.announceListeners.clear();
  }

  private async read(): Promise<void> {
    if (this.exists && !this.service?.read()) await sleep(REPLACE_MS);
    const files = this.catalog.list();
    const file = this.catalog.inUse(files);
    const isKnown = file && (files.length > 0 || this.window.unsavedBuffer(file) || journalsAt(file).length > 0);
    this.worktrees = this.catalog.worktrees();
    this.catalog.keepOnly(this.worktrees);
    // Its file may have gone, or hold new work by now.
    if (this.pastTask && (this.pastTask === file || !this.catalog.isPast(this.pastTask))) this.pastTask = undefined;
    const worktree = this.worktreeTasks.find(({ root }) => root === this.shownWorktree);
    const shown = worktree?.file ?? this.pastTask ?? (isKnown ? file : undefined);
    const service = shown ? this.catalog.service(shown, worktree) : undefined;

    const reading = service?.read();
    const isSameService = service === this.service;
    const readable = reading?.error ? undefined : reading && service;
    if (!isSameService) this.timelineLength = TIMELINE_LENGTH;
    const moments = readable?.timeline(this.timelineLength + 1).reverse() ?? [];
    const timeline = moments.slice(0, this.timelineLength);
    const snapshot = readable
      ? await this.catalog.assess(readable, this.catalog.versions.of(worktree?.root).codeVersion)
      : null;
    this.refreshAt(snapshot?.holder?.until);
    this.agentRoot = worktree?.root ?? (file && projectRoot(path.dirname(file)));
    const agents = this.agentRoot ? connections(this.agentRoot) : [];
    const waitsOn = snapshot?.task.dependsOn.length && !worktree ? await this.catalog.awaitedBy(snapshot.file) : [];
    const isFree = !reading?.error && (!snapshot || snapshot.ended !== null);
    const plans = isFree ? (await Promise.all(this.window.folders().map(recentPlans))).flat() : [];
    // With no other task left, the empty view offers to restore.
    const deleted = [...new Set([...this.state.deleted, ...this.files])].filter(
      (each) => files.length > 0 && !fs.existsSync(each) && this.catalog.service(each).restoring.isPossible,
    );
    const copies = archivedCopies([...this.window.folders(), ...files.map((each) => path.dirname(each))]);
    // A task that has just ended is in its file and in the archive, and is still only one.
    const copiesOfShownTask = snapshot?.ended && !service?.isArchived ? 1 : 0;
    this.hasPastTasks = copies.length > copiesOfShownTask;
    this.log.debug(`Refreshed ${file ?? "with no folder open"}`);
    this.file = file;
    this.files = files;
    this.service = service;
    const lastGood = reading?.error && isSameService ? this.state : { snapshot, timeline };
    const before = this.state.snapshot;
    const isSameTask =
      isSameService && before && lastGood.snapshot && taskKeyOf(before) === taskKeyOf(lastGood.snapshot);
    const unsaved = service !== undefined && this.window.unsavedBuffer(service.file) !== undefined;
    this.update({
      snapshot: lastGood.snapshot,
      timeline: lastGood.timeline,
      hasOlderMoments: moments.length > timeline.length,
      screen: screenAfter(this.state.screen, isSameTask ? lastGood.snapshot : null),
      comments: lastGood.snapshot ? this.typed.commentsOn(lastGood.snapshot) : [],
      waitsOn,
      plans,
      deleted,
      lastEdit: (snapshot && !snapshot.ended && service?.editing.offer(snapshot.task)) || null,
      onDisk: readable ? this.changesOnDisk(readable, unsaved) : null,
      broken: reading?.error ?? null,
      unsaved,
      trusted: this.window.isTrusted(),
      agents,
      worktree: worktree ? { root: worktree.root, name: nameOf(worktree) } : null,
    });
  }

  private changesOnDisk(service: TaskService, isUnsaved: boolean): PanelState["onDisk"] {
    const text = service.savedText();
    if (!isUnsaved || this.saved?.file !== service.file) this.saved = { file: service.file, text };
    return text === this.saved.text ? null : service.differencesOf(text ?? "");
  }
}
