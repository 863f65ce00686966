import * as vscode from "vscode";
import {
  clip,
  criterionNotes,
  isLooping,
  passesInFull,
  TaskError,
  taskKeyOf,
  titleOf,
  visible,
  type ProofOptions,
  type Run,
  type Snapshot,
  type TaskService,
} from "../../../core";
import { showApproval } from "../panel/approval";
import type { Session, Subscription } from "../session/session";
import { asLabel, disposeAll, settings } from "../ui";
import { isDocumentOf } from "../workspace";
import { IDLE, runOptions, summaryOf, type Activity, type Ending, type Output, type Series } from "./series";
import { OutputTerminal, styled } from "./terminal";

/** Keeps Cancel Run within reach while the checks of a task that is not in use are running. */
class RunElsewhere implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("taskState.cancelRun", vscode.StatusBarAlignment.Left);

  constructor() {
    this.item.name = "Task State: Cancel Run";
    this.item.command = "taskState.cancelRun";
  }

  show(series: Series | undefined): void {
    const { item } = this;
    if (!series) return item.hide();
    const words = `The checks of "${series.title}" are running. Click to cancel the run.`;
    item.text = `$(debug-stop) Cancel Run: ${asLabel(clip(series.title, 30))}`;
    item.tooltip = words;
    item.accessibilityInformation = { label: words };
    item.show();
  }

  dispose(): void {
    this.item.dispose();
  }
}

/** The moving line at the top of the panel. */
class ProgressBar implements vscode.Disposable {
  private stop?: () => void;

  show(isShown: boolean): void {
    if (!isShown) return this.dispose();
    if (this.stop) return;
    const stopped = new Promise<void>((resolve) => (this.stop = resolve));
    void vscode.window.withProgress({ location: { viewId: "taskState.panel" } }, () => stopped);
  }

  dispose(): void {
    this.stop?.();
    this.stop = undefined;
  }
}

/** A result is about the code on disk, so, as in the Testing view, that is saved first. The task file is left alone. */
async function saveCode(taskFile: string): Promise<void> {
  if (!vscode.workspace.getConfiguration("testing").get<boolean>("saveBeforeTest", true)) return;
  const dirty = vscode.workspace.textDocuments.filter(
    (document) => document.isDirty && document.uri.scheme === "file" && !isDocumentOf(document, taskFile),
  );
  await Promise.all(dirty.map(async (document) => document.save()));
}

type Start = (service: TaskService, options: ProofOptions) => Promise<Run[]>;

/** Runs checks in the editor, one series at a time. A series shows only while its own task is in use. */
export class Runs implements vscode.Disposable {
  private series?: Series;
  /** By task, the series that ended while another task was in use. */
  private readonly unannounced = new Map<string, Ending>();
  private announced?: { task: string; ending: Ending; text: string };
  private readonly terminal = new OutputTerminal(() => this.cancel());
  private readonly elsewhere = new RunElsewhere();
  private readonly progressBar = new ProgressBar();
  private readonly changed = new vscode.EventEmitter<void>();
  private readonly listener: Subscription;
  /** A series began, wrote output, was cancelled or ended. */
  readonly onDidChange = this.changed.event;

  constructor(private readonly session: Session) {
    this.listener = session.onDidChange(() => this.publish());
  }

  /** The series of the task in use. */
  get current(): Series | undefined {
    return this.series?.task === this.taskInUse ? this.series : undefined;
  }

  cancel(): void {
    this.series?.abort.abort();
    this.changed.fire();
  }

  dispose(): void {
    this.cancel();
    disposeAll(this.listener, this.changed, this.elsewhere, this.progressBar, this.terminal).dispose();
  }

  /** `request` comes from the Testing view, which shows the output itself, so the terminal is not revealed. */
  run(commands: string[], request?: vscode.TestRunRequest): Promise<Run[]> {
    return this.runSeries(commands, (service, options) => service.proving.run(commands, options), request);
  }

  /** Makes the extra runs, after any check that is not verified. */
  async prove(): Promise<Run[]> {
    const { service } = await this.session.current();
    return this.runSeries(service.checks.commandsFor(), (_, options) => service.proving.proveAll(options));
  }

  private get taskInUse(): string | undefined {
    const { snapshot } = this.session.state;
    return snapshot ? taskKeyOf(snapshot) : undefined;
  }

  private refuseSecondSeries(): void {
    if (this.series)
      throw new TaskError(`The checks of "${this.series.title}" are still running. Wait for them, or use Cancel Run.`);
  }

  private async runSeries(commands: string[], start: Start, request?: vscode.TestRunRequest): Promise<Run[]> {
    if (!vscode.workspace.isTrusted) throw new TaskError("Checks do not run in Restricted Mode.");
    const { service, snapshot } = await this.session.current();
    this.refuseSecondSeries();
    if (isLooping(snapshot))
      throw new TaskError("An agent is running on this task, and its checks are run after each round.");
    if (service.checks.unapproved(commands).length > 0) {
      await showApproval(this.session, { runs: true });
      return [];
    }
    const abort = new AbortController();
    this.series = { task: taskKeyOf(snapshot), title: titleOf(snapshot), abort, activity: IDLE, output: [], request };
    void vscode.commands.executeCommand("setContext", "taskState.cancellable", true);
    try {
      this.publish();
      return await this.perform(this.series, service, start);
    } finally {
      this.series = undefined;
      void vscode.commands.executeCommand("setContext", "taskState.cancellable", false);
      this.publish();
      this.changed.fire();
    }
  }

  private async perform(series: Series, service: TaskService, start: Start): Promise<Run[]> {
    const { session, terminal } = this;
    const { signal } = series.abort;
    const reveal = series.request ? "never" : settings().get<string>("revealTerminal", "always");
    await saveCode(service.file);
    terminal.begin(reveal === "always");
    const options = runOptions(service, signal, {
      write: (output) => this.write(series, output),
      advance: (activity) => void this.advance(series, activity),
      log: (line) => session.log.info(line),
    });
    const runs = await start(service, options);
    await session.codeChanged();
    await this.close(series, service, { runs, wasCancelled: signal.aborted });
    if (reveal === "onFailure" && !runs.every(passesInFull)) terminal.show();
    return runs;
  }

  private write(series: Series, output: Output): void {
    this.terminal.write(output.text);
    series.output.push(output);
    this.changed.fire();
  }

  /** A check stays Running until its result has been read, or its earlier result would show in between. */
  private async advance(series: Series, activity: Activity): Promise<void> {
    if (series.activity !== IDLE) await this.session.refresh();
    series.activity = activity;
    this.publish();
  }

  private async close(series: Series, service: TaskService, ending: Ending): Promise<void> {
    const snapshot = await this.snapshotOf(series, service);
    const notes = snapshot && !ending.wasCancelled ? criterionNotes(snapshot.criteria) : [];
    if (notes.length > 0) this.write(series, { text: `${notes.map(visible).join("\n")}\n\n` });
    const whose = this.current ? "" : `${visible(series.title)}: `;
    const summary = styled("bold", whose + summaryOf(ending, snapshot));
    this.write(series, { text: ending.wasCancelled ? `\n${summary}` : summary });
    this.unannounced.set(series.task, ending);
  }

  private async snapshotOf(series: Series, service: TaskService): Promise<Snapshot | undefined> {
    const snapshot = this.current ? this.session.state.snapshot : await service.snapshot().catch(() => null);
    return snapshot && taskKeyOf(snapshot) === series.task ? snapshot : undefined;
  }

  /** Tells the session what runs in the task in use. It is called again by its own update, which then changes nothing. */
  private publish(): void {
    const { session } = this;
    const activity = this.current?.activity ?? IDLE;
    const { running } = session.state;
    if (running !== activity.running && running.length + activity.running.length > 0) session.update(activity);
    this.elsewhere.show(this.current ? undefined : this.series);
    this.progressBar.show(this.current !== undefined);
    this.announce();
  }

  private announce(): void {
    const { snapshot } = this.session.state;
    const task = this.taskInUse;
    const said = this.announced;
    // A screen reader can still reach the last announcement, so it goes once it is no longer true.
    if (said && (said.task !== task || summaryOf(said.ending, snapshot ?? undefined) !== said.text)) {
      this.announced = undefined;
      this.session.announce("");
    }
    const ending = task && this.unannounced.get(task);
    if (!snapshot || !ending) return;
    this.unannounced.delete(task);
    this.announced = { task, ending, text: summaryOf(ending, snapshot) };
    this.session.announce(this.announced.text);
  }
}
