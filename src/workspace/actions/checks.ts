import { commandsOf, contractOf, renderContract, visible } from "../../judge/contract";
import { unifiedDiff } from "../../judge/drift/hunks";
import { commandKey, type Run } from "../../judge/events";
import { citedRun } from "../../judge/failed-attempts";
import { excerptOf, outcomeOf, type Exit } from "../../judge/results/outcome";
import { messageOf, TaskError } from "../../task/errors";
import { identityOf, type Task } from "../../task/model";
import { listed } from "../../task/text";
import type { CodeState } from "../code/codebase";
import { differingFiles } from "../code/working-tree";
import type { TaskContext } from "../context";
import { projectAt, testCommandsIn } from "../discovery/project";
import type { RunOptions } from "../process/run-command";
import { runCheck } from "../process/run-check";

export interface CheckOptions extends RunOptions {
  onStart?(command: string, index: number, total: number): void;
  onRun?(run: Run, command: string): void;
  /** The run was recorded, but its boxes could not be written. */
  onWarning?(message: string): void;
}

const HUNKS_KEPT = 200;

/** Runs approved commands and records what came back. */
export class Checks {
  constructor(private readonly context: TaskContext) {}

  /** The checks of the numbered criteria; with no numbers, every command. A shared command comes once. */
  commandsFor(numbers: number[] = []): string[] {
    const { task } = this.context.file.require();
    const commands = numbers.map((number) => {
      const criterion = task.criteria[number - 1];
      if (!criterion) throw new TaskError(`There is no criterion ${number}; the task has ${task.criteria.length}.`);
      if (!criterion.check) throw new TaskError(`Criterion ${number} has no check, so there is nothing to run.`);
      return criterion.check.command;
    });
    return numbers.length > 0 ? [...new Set(commands)] : commandsOf(this.context.standing(task).present);
  }

  unapproved(commands: string[]): string[] {
    const { contract, effectiveContract } = this.context.standing(this.context.file.require().task);
    const approved = new Set(contract === "unapproved" ? [] : commandsOf(effectiveContract));
    return commands.filter((command) => !approved.has(command));
  }

  /** Commands to offer a task that has none: the project's own, then those that the file mentions. */
  suggestions(): { command: string; from: "project" | "file" }[] {
    const own = testCommandsIn(this.context.folder);
    const mentioned = new Set(
      this.context.file
        .read()
        ?.task.suggestions.map(({ text }) => text)
        .filter((text) => !own.includes(text)),
    );
    return [
      ...own.map((command) => ({ command, from: "project" as const })),
      ...[...mentioned].map((command) => ({ command, from: "file" as const })),
    ];
  }

  /** Resolves to the runs that finished. A cancelled run is no result, and ends the series. */
  async run(commands: string[], options: CheckOptions = {}): Promise<Run[]> {
    const { context } = this;
    if (!context.trusted()) throw new TaskError("Checks do not run in Restricted Mode.", "needs_person");
    const { task } = context.file.require();
    if (commands.length === 0)
      throw new TaskError("There is nothing to run: the task has no check or verification command.");
    const refused = this.unapproved(commands).map((command) => context.mask(visible(command)));
    if (refused.length > 0)
      throw new TaskError(
        `Nothing was run. A person has to approve the contract first, for: ${listed(refused)}`,
        "needs_person",
      );

    const runs: Run[] = [];
    let before = await context.look(task);
    for (const [index, command] of commands.entries()) {
      options.onStart?.(context.mask(visible(command)), index, commands.length);
      const started = new Date();
      const exit = await runCheck(command, context.folder, {
        ...options,
        onOutput: (text) => options.onOutput?.(context.mask(text)),
      });
      if (!exit) break;
      const timing = { at: started.toISOString(), durationMs: Date.now() - started.getTime() };
      const after = await context.look(task);
      const run = await this.record(task, command, exit, timing, [before, after]);
      await this.writeBoxes(task, command, run).catch((error: unknown) =>
        options.onWarning?.(`The result is recorded, but its box was not written. ${messageOf(error)}`),
      );
      runs.push(run);
      options.onRun?.(run, command);
      before = after;
    }
    this.prune(task);
    return runs;
  }

  private async record(
    task: Task,
    command: string,
    exit: Exit,
    timing: Pick<Run, "at" | "durationMs">,
    [before, after]: [CodeState, CodeState],
  ): Promise<Run> {
    const { mask, folder } = this.context;
    const store = this.context.storeOf(task);
    const diff = await this.context.diff(task, after).catch(() => undefined);
    const files = [...(after.git?.tree.files ?? after.inputs).keys(), ...(diff?.changes.map(({ file }) => file) ?? [])];
    // A module that the contract names as a file is the project's, even before it is written.
    const planned = renderContract(contractOf(task)).match(/[\w./-]+(?:\.(?:py|rb|[jt]s)\b|\/)/g) ?? [];
    const result = outcomeOf(command, exit, projectAt(folder, [...files, ...planned]));
    const passed = result.outcome === "passed";
    const output = mask(exit.output);
    const patch = diff && !passed ? mask(unifiedDiff(diff.changes)) : "";
    if (passed && before.git) store.saveManifest(before.fingerprint, before.inputs);
    const run = store.record({
      kind: "run",
      id: store.saveRun(`$ ${mask(command)}\n${output}`, patch),
      ...timing,
      command: mask(command),
      key: commandKey(command),
      ...result,
      reason: result.reason && mask(result.reason),
      exitCode: exit.code,
      fingerprint: before.fingerprint,
      changedDuring: before.git && after.git ? differingFiles(before.inputs, after.inputs).slice(0, 50) : [],
      excerpt: passed ? "" : excerptOf(output),
      hasPatch: patch !== "",
      hunks: diff?.drift.hunks.slice(0, HUNKS_KEPT).map(({ id }) => id) ?? [],
    });
    this.context.tally(task);
    return run as Run;
  }

  /** A pass ticks the box and a failure clears it. A stale pass and a setup failure say nothing of the code. */
  private async writeBoxes(ran: Task, command: string, run: Run): Promise<void> {
    if (run.outcome === "setup_failed" || (run.outcome === "passed" && run.changedDuring.length > 0)) return;
    const checked = run.outcome === "passed";
    if (!ran.criteria.some(({ check }) => check?.command === command)) return;
    await this.context.file.edit(({ task }) => {
      const indexes = task.criteria.flatMap((criterion, index) =>
        criterion.check?.command === command && criterion.checked !== checked ? index : [],
      );
      return indexes.length > 0 && identityOf(task) === identityOf(ran)
        ? [{ kind: "tick", field: "criteria", indexes, checked }]
        : [];
    });
  }

  private prune(task: Task): void {
    const store = this.context.storeOf(task);
    const { candidates } = this.context.tally(task);
    const recorded = store.evidence.all().map((event) => (event.kind === "attempt" ? event.run : null));
    const written = [...task.failedAttempts, ...(this.context.file.read()?.task.failedAttempts ?? [])];
    store.prune(new Set([...candidates.map(({ id }) => id), ...recorded, ...written.map(citedRun)]));
  }
}
