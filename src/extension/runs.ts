import * as vscode from "vscode";
import type { Run } from "../judge/events";
import { passesInFull } from "../judge/results/named-tests";
import { visible } from "../present/contract-text";
import { criterionNotes, EXTRA_RUN_LABELS, extraRunLine } from "../present/proof";
import { progressOf, runColour, runLine, verdictLabel } from "../present/wording";
import { TaskError } from "../task/errors";
import { count } from "../task/text";
import type { ProofOptions, TaskService } from "../workspace/service";
import { isDocumentOf } from "./buffer";
import type { Session } from "./session";
import { OutputTerminal } from "./terminal";
import { notice, settings } from "./ui";

const STYLES = { bold: 1, red: 31, green: 32, yellow: 33 };
const styled = (style: keyof typeof STYLES, text: string): string => `\x1b[${STYLES[style]}m${text}\x1b[0m\n`;

/** A result is about the code on disk, so, as in the Testing view, that is saved first. The task file is left alone. */
async function saveCode(taskFile: string): Promise<void> {
  if (!vscode.workspace.getConfiguration("testing").get<boolean>("saveBeforeTest", true)) return;
  const dirty = vscode.workspace.textDocuments.filter(
    (document) => document.isDirty && document.uri.scheme === "file" && !isDocumentOf(document, taskFile),
  );
  await Promise.all(dirty.map(async (document) => document.save()));
}

type Observer = Pick<ProofOptions, "onOutput">;

/** Runs checks in the editor, one series at a time. */
export class Runs implements vscode.Disposable {
  private series?: AbortController;
  private readonly terminal = new OutputTerminal(() => this.cancel());

  /** `approve` shows the contract, and resolves to whether a person approved it. */
  constructor(
    private readonly session: Session,
    private readonly approve: () => Promise<boolean>,
  ) {}

  cancel(): void {
    this.series?.abort();
  }

  dispose(): void {
    this.cancel();
    this.terminal.dispose();
  }

  /** `observer` is the Testing view, which then shows the output in place of the terminal. */
  run(commands: string[], observer?: Observer): Promise<Run[]> {
    return this.show(commands, (service, options) => service.proving.run(commands, options), observer);
  }

  /** Makes the extra runs, after any check that is not verified. */
  async prove(): Promise<Run[]> {
    const { service } = await this.session.current();
    return this.show(service.checks.commandsFor(), (_, options) => service.proving.proveAll(options));
  }

  private async show(
    commands: string[],
    start: (service: TaskService, options: ProofOptions) => Promise<Run[]>,
    observer?: Observer,
  ): Promise<Run[]> {
    const { session, terminal } = this;
    if (!vscode.workspace.isTrusted) throw new TaskError("Checks do not run in Restricted Mode.");
    const { service } = await session.current();
    if (service.checks.unapproved(commands).length > 0 && !(await this.approve())) return [];
    if (this.series) throw new TaskError("Checks are running already.");
    const { signal } = (this.series = new AbortController());
    const reveal = observer ? "never" : settings().get<string>("revealTerminal", "always");
    try {
      await saveCode(service.file);
      terminal.begin(reveal === "always");
      const options: ProofOptions = {
        signal,
        timeoutSeconds: settings().get<number>("timeoutSeconds"),
        onStart: (label, queue) => {
          terminal.write(styled("bold", `$ ${label}`));
          session.update({ running: queue, extraRun: null });
        },
        onOutput: (text) => {
          terminal.write(text);
          observer?.onOutput?.(text);
        },
        onRun: (run) => {
          terminal.write(`\n${styled(runColour(run), runLine(run))}\n`);
          session.log.info(`${run.command}: ${runLine(run)}`);
          void session.refresh();
        },
        onExtraStart: (purpose, command) => {
          const heading = `${EXTRA_RUN_LABELS[purpose]}: ${service.mask(visible(command))}`;
          terminal.write(styled("bold", heading));
          observer?.onOutput?.(`${heading}\n`);
          session.update({ running: [command], extraRun: purpose });
        },
        onExtraRun: (run) => {
          terminal.write(`${extraRunLine(run)}\n\n`);
          observer?.onOutput?.(`${extraRunLine(run)}\n`);
        },
        onWarning: (message) => void vscode.window.showWarningMessage(notice(message)),
      };
      const runs = await vscode.window.withProgress({ location: { viewId: "taskState.panel" } }, () =>
        start(service, options),
      );
      await session.codeChanged();
      const failed = runs.filter((run) => !passesInFull(run)).length;
      const { snapshot } = session.state;
      const verdict = snapshot ? ` ${verdictLabel(snapshot)}, ${progressOf(snapshot).label}.` : "";
      const counts = runs.length > 0 ? `${count(runs.length - failed, "check")} passed, ${failed} failed.` : "";
      const summary = signal.aborted ? "Cancelled." : (counts + verdict).trim();
      const notes = snapshot && !signal.aborted ? criterionNotes(snapshot.criteria) : [];
      if (notes.length > 0) terminal.write(`${notes.map(visible).join("\n")}\n\n`);
      terminal.write(`${signal.aborted ? "\n" : ""}${styled("bold", summary)}`);
      session.announce(summary);
      if (failed > 0 && reveal === "onFailure") terminal.show();
      return runs;
    } finally {
      this.series = undefined;
      session.update({ running: [], extraRun: null });
    }
  }
}
