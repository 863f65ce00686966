import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import type { PanelState } from "../../webview/protocol";
import { taskKeyOf, type Snapshot } from "../judge/snapshot";
import { messageOf, TaskError } from "../task/errors";
import { archivedCopies, journalsAt, projectRoot } from "../workspace/places";
import type { TaskService } from "../workspace/service";
import { unsavedBuffer } from "./buffer";
import { workspaceFolders, type Catalog } from "./catalog";
import { serial } from "./pacing";

/** Git and some editors replace a file by deleting it first. The panel should not blink. */
const REPLACE_MS = 150;

const TIMELINE_LENGTH = 30;

/** The task in use and its latest state. Every view draws from here, so none can disagree. */
export class Session implements vscode.Disposable {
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
    form: null,
    review: null,
    asked: null,
    trusted: vscode.workspace.isTrusted,
    agents: [],
  };
  /** The task file in use, or where one would be. */
  file?: string;
  /** Absent where there is no task and never was an approved one. */
  service?: TaskService;
  /** Every task file of the workspace, nearest first. */
  files: string[] = [];
  /** The archived copy of a past task, while that is on show. The task in use stays what it was for agents. */
  pastTask?: string;
  hasPastTasks = false;
  timelineLength = TIMELINE_LENGTH;
  /** The file on disk, when the editor last had no unsaved changes to it. */
  private saved?: { file: string; text: string | undefined };
  /** Counts the times that the code may have changed. */
  codeVersion = 1;
  private readonly changed = new vscode.EventEmitter<PanelState>();
  private readonly announced = new vscode.EventEmitter<string>();
  readonly onDidChange = this.changed.event;
  readonly onDidAnnounce = this.announced.event;

  constructor(
    readonly catalog: Catalog,
    readonly log: vscode.LogOutputChannel,
  ) {}

  /** Reads the task again. Git is asked only if `codeChanged` was called since. */
  readonly refresh = serial(() =>
    this.read().catch((error: unknown) => this.update({ broken: { line: 1, message: messageOf(error) } })),
  );

  codeChanged(): Promise<void> {
    this.codeVersion++;
    return this.refresh();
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

  update(change: Partial<PanelState>): void {
    this.state = { ...this.state, ...change };
    this.changed.fire(this.state);
  }

  /** Shows the panel with a change to its state. */
  async reveal(change: Partial<PanelState>): Promise<void> {
    this.update(change);
    // The view exists only once its context key has arrived.
    await vscode.commands.executeCommand("setContext", "taskState.hasPanel", true);
    await vscode.commands.executeCommand("taskState.panel.focus");
  }

  /** For screen readers. */
  announce(text: string): void {
    this.announced.fire(text);
  }

  dispose(): void {
    this.changed.dispose();
    this.announced.dispose();
  }

  private async read(): Promise<void> {
    if (this.exists && !this.service?.read()) await sleep(REPLACE_MS);
    const files = this.catalog.list();
    const file = this.catalog.inUse(files);
    const isKnown = file && (files.length > 0 || unsavedBuffer(file) || journalsAt(file).length > 0);
    const shown = this.pastTask ?? (isKnown ? file : undefined);
    const service = shown ? await this.catalog.service(shown) : undefined;

    const reading = service?.read();
    const isSame = service === this.service;
    const readable = reading?.error ? undefined : reading && service;
    if (!isSame) this.timelineLength = TIMELINE_LENGTH;
    const moments = readable?.timeline(this.timelineLength + 1).reverse() ?? [];
    const timeline = moments.slice(0, this.timelineLength);
    const snapshot = (await readable?.snapshot({ codeVersion: this.codeVersion })) ?? null;
    const agents = file ? (await import("./on-demand/search")).connections(projectRoot(path.dirname(file))) : [];
    const copies = archivedCopies([...workspaceFolders(), ...files.map((each) => path.dirname(each))]);
    // A task that has just ended is in its file and in the archive, and is still only one.
    this.hasPastTasks = copies.length > Number(Boolean(snapshot?.ended) && !this.pastTask);
    this.log.debug(`Refreshed ${file ?? "with no folder open"}`);
    this.file = file;
    this.files = files;
    this.service = service;
    const lastGood = reading?.error && isSame ? this.state : { snapshot, timeline };
    const before = this.state.snapshot;
    const isSameTask = before && lastGood.snapshot && taskKeyOf(before) === taskKeyOf(lastGood.snapshot);
    const unsaved = service !== undefined && unsavedBuffer(service.file) !== undefined;
    this.update({
      snapshot: lastGood.snapshot,
      timeline: lastGood.timeline,
      hasOlderMoments: moments.length > timeline.length,
      review: isSameTask && !snapshot?.ended ? this.state.review : null,
      lastEdit: (snapshot && !snapshot.ended && service?.editing.lastLabel(snapshot.task)) || null,
      onDisk: readable ? this.changesOnDisk(readable, unsaved) : null,
      broken: reading?.error ?? null,
      unsaved,
      trusted: vscode.workspace.isTrusted,
      agents,
    });
  }

  private changesOnDisk(service: TaskService, isUnsaved: boolean): PanelState["onDisk"] {
    const text = service.savedText();
    if (!isUnsaved || this.saved?.file !== service.file) this.saved = { file: service.file, text };
    return text === this.saved.text ? null : service.differencesOf(text ?? "");
  }
}
