import * as vscode from "vscode";
import {
  clip,
  endingText,
  isLooping,
  runLoop,
  taskKeyOf,
  TaskService,
  titleOf,
  verdictLabel,
  visible,
  type Loop,
  type LoopOptions,
  type Snapshot,
} from "../../../core";
import type { Session } from "../session/session";
import { settings, tell } from "../ui";
import { runOptions } from "./series";
import { OutputTerminal, styled } from "./terminal";

/** A reload closes the terminal too, so the two cannot be told apart. */
const CLOSED = "Its terminal or window was closed or reloaded.";

const REVIEWS: Snapshot["next"]["action"][] = ["finish", "confirm", "review_findings"];

/** The loops that this window runs, one for each task at most. Their state is in the history, as any other loop's. */
export class Loops implements vscode.Disposable {
  private readonly running = new Map<string, { file: string; abort: AbortController; ended: Promise<unknown> }>();
  private readonly terminals = new Map<string, OutputTerminal>();

  constructor(
    private readonly session: Session,
    private readonly dist: string,
  ) {}

  /** Resolves when the loop has stopped. */
  async run(snapshot: Snapshot, what: Pick<LoopOptions, "agent" | "secondOpinion" | "limits">): Promise<void> {
    const { session, dist } = this;
    const worktree = session.state.worktree?.root;
    const task = taskKeyOf(snapshot);
    if (this.running.has(task)) return;
    // This service ignores unsaved text. The loop would take a person's typing for the agent's rewrite, and undo it.
    const service = new TaskService(snapshot.file, {
      folder: snapshot.folder,
      trusted: () => vscode.workspace.isTrusted,
    });
    const terminal = this.terminalOf(task, titleOf(snapshot));
    terminal.begin(settings().get<string>("revealTerminal", "always") === "always");
    const abort = new AbortController();
    const checks = runOptions(service, abort.signal, {
      write: ({ text }) => terminal.write(text),
      advance: () => undefined,
      log: (line) => session.log.info(line),
    });
    const onStep = (text: string): void => terminal.write(`${styled("bold", visible(text))}\n`);
    const ended = runLoop(service, { ...what, dist, checks, onStep });
    this.running.set(task, { file: service.file, abort, ended });
    this.publish();
    const loop = await ended.finally(() => {
      this.running.delete(task);
      this.publish();
    });
    onStep(endingText(loop));
    await session.codeChanged();
    this.tellOfEnd(loop, await service.snapshot().catch(() => snapshot), worktree);
  }

  /** Stops this window's loop on the task on show, or its only one. The agent may have broken or renamed that task. */
  stop(): boolean {
    const { service, state } = this.session;
    const all = [...this.running.values()];
    const meant =
      state.snapshot && isLooping(state.snapshot)
        ? this.running.get(taskKeyOf(state.snapshot))
        : all.find(({ file }) => all.length === 1 || file === service?.file);
    meant?.abort.abort();
    return meant !== undefined;
  }

  showOutput(snapshot: Snapshot): void {
    const terminal = this.running.has(taskKeyOf(snapshot)) ? this.terminals.get(taskKeyOf(snapshot)) : undefined;
    if (terminal) terminal.show();
    else tell("The agent's output is in the terminal or the window that started it.");
  }

  /** The editor waits a few seconds for this, in which each loop records how it ended. */
  async stopAll(): Promise<void> {
    const loops = [...this.running.values()];
    for (const { abort } of loops) abort.abort(CLOSED);
    await Promise.allSettled(loops.map(({ ended }) => ended));
  }

  dispose(): void {
    void this.stopAll();
    for (const terminal of this.terminals.values()) terminal.dispose();
  }

  private publish(): void {
    void vscode.commands.executeCommand("setContext", "taskState.runsLoop", this.running.size > 0);
  }

  private terminalOf(task: string, title: string): OutputTerminal {
    const stop = (isClosed = false): void => this.running.get(task)?.abort.abort(isClosed ? CLOSED : undefined);
    const terminal = this.terminals.get(task) ?? new OutputTerminal(stop, `Agent: ${clip(visible(title), 30)}`);
    this.terminals.set(task, terminal);
    return terminal;
  }

  private tellOfEnd(loop: Loop, snapshot: Snapshot, worktree: string | undefined): void {
    const { session } = this;
    const { executeCommand } = vscode.commands;
    const show = (command: string) => async (): Promise<void> => {
      const shown = session.state.snapshot;
      if (!shown || taskKeyOf(shown) !== taskKeyOf(snapshot))
        await (worktree
          ? executeCommand("taskState.showWorktree", worktree)
          : executeCommand("taskState.useTask", vscode.Uri.file(snapshot.file)));
      await executeCommand(command);
    };
    const need = loop.stopped === "needs_person" && !loop.cause ? ` ${verdictLabel(snapshot)}.` : "";
    const text = `${clip(titleOf(snapshot), 60)}: ${endingText(loop)}${need}`;
    session.announce(text);
    if (REVIEWS.includes(snapshot.next.action)) tell(text, { "Review and Finish": show("taskState.review") });
    else tell(text, { "Show Task": show("taskState.panel.focus") });
  }
}
