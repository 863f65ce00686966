import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import type { PanelState } from "../../webview/protocol";
import type { Snapshot } from "../judge/snapshot";
import { messageOf, TaskError } from "../task/errors";
import { journalsAt, projectRoot } from "../workspace/places";
import type { TaskService } from "../workspace/service";
import { unsavedBuffer } from "./buffer";
import type { Catalog } from "./catalog";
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
    running: [],
    extraRun: null,
    unsaved: false,
    trusted: vscode.workspace.isTrusted,
    agents: [],
  };
  /** The task file in use, or where one would be. */
  file?: string;
  /** Absent where there is no task and never was an approved one. */
  service?: TaskService;
  /** Every task file of the workspace, nearest first. */
  files: string[] = [];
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
    const service = isKnown ? await this.catalog.service(file) : undefined;

    const reading = service?.read();
    const isSame = service === this.service;
    const readable = reading?.error ? undefined : reading && service;
    const timeline = readable?.timeline(TIMELINE_LENGTH).reverse() ?? [];
    const snapshot = (await readable?.snapshot({ codeVersion: this.codeVersion })) ?? null;
    const agents =
      file && reading ? (await import("./on-demand/core")).connections(projectRoot(path.dirname(file))) : [];
    this.log.debug(`Refreshed ${file ?? "with no folder open"}`);
    this.file = file;
    this.files = files;
    this.service = service;
    const lastGood = reading?.error && isSame ? this.state : { snapshot, timeline };
    this.update({
      snapshot: lastGood.snapshot,
      timeline: lastGood.timeline,
      broken: reading?.error ?? null,
      unsaved: service !== undefined && unsavedBuffer(service.file) !== undefined,
      trusted: vscode.workspace.isTrusted,
      agents,
    });
  }
}
