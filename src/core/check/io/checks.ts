import fs from "node:fs";
import path from "node:path";
import { commandsOf, definitionOf } from "../../approval/definition";
import { visible } from "../../approval/wording";
import type { Codebase } from "../../code/io/codebase";
import { messageOf, TaskError } from "../../common/errors";
import { listed } from "../../common/text";
import { commandKey, type Run } from "../../history/events";
import type { Histories } from "../../history/io/histories";
import type { RunningMark } from "../../history/io/running";
import { MaskedStream, withSecretsOf, type Mask } from "../../secrets/mask";
import type { TaskFile } from "../../task/io/task-file";
import { identityOf, type Task } from "../../task/model";
import { reasonText } from "../../verdict/reasons";
import type { TestResult } from "../results/test-result";
import { ticksAfter } from "../run-event";
import { withJunitReport } from "../runners/report-options";
import { OVERFLOW_NOTICE } from "./capture";
import { runOnOwnCode } from "./other-checkouts";
import { RunRecorder, type FailedBefore, type Recorded } from "./record-run";
import { DEFAULT_TIMEOUT_SECONDS, type RunOptions } from "./run-command";
import { testCommandsIn } from "./suggested-checks";

export interface CheckOptions extends RunOptions {
  /** `label` is the command, fit to show. `queue` is this command and those that wait. */
  onStart?(label: string, queue: string[]): void;
  onRun?(run: Run, command: string): void;
  /** The run was recorded, but its box or log could not be written. */
  onWarning?(message: string): void;
  failedBefore?: FailedBefore;
}

const RERUN = "Files were written during the run. Running once more, to see whether they are the check's own output.\n";

/** Runs approved commands and records what came back. */
export class Checks {
  constructor(
    private readonly file: TaskFile,
    private readonly histories: Histories,
    private readonly codebase: Codebase,
    private readonly mask: Mask,
  ) {}

  /** The checks of the numbered criteria; with no numbers, every command. A shared command comes once. */
  commandsFor(numbers: number[] = []): string[] {
    const { task } = this.file.require();
    const commands = numbers.map((number) => {
      const criterion = task.criteria[number - 1];
      if (!criterion) throw new TaskError(`There is no criterion ${number}; the task has ${task.criteria.length}.`);
      if (!criterion.check) throw new TaskError(`Criterion ${number} has no check, so there is nothing to run.`);
      return criterion.check.command;
    });
    const { commandsReadAnew } = this.histories.of(task);
    const all = commandsOf(definitionOf(task)).filter((command) => !commandsReadAnew.includes(command));
    return numbers.length > 0 ? [...new Set(commands)] : all;
  }

  unapproved(commands: string[]): string[] {
    const approved = new Set(this.histories.of(this.file.require().task).approvedCommands);
    return commands.filter((command) => !approved.has(command));
  }

  /** Commands to offer a task that has none: the project's own, then those that the file mentions. */
  suggestions(): { command: string; from: "project" | "file" }[] {
    const own = testCommandsIn(this.codebase.folder);
    const mentioned = this.file.read()?.task.suggestions.map(({ text }) => text) ?? [];
    return [...new Set([...own, ...mentioned])].map((command) => ({
      command,
      from: own.includes(command) ? "project" : "file",
    }));
  }

  lastRunOf(command: string): Run | undefined {
    const key = commandKey(command);
    return this.histories.of(this.file.require().task).runs.findLast((run) => run.key === key && !run.elsewhere);
  }

  /** The tests that a command's last run named. */
  testsOf(command: string): TestResult[] {
    return this.histories.folder.testList(commandKey(command))?.tests ?? [];
  }

  /** The command with the options by which its runner would name every test, where they are known. */
  namingEveryTest(command: string): string | undefined {
    const manifest = path.join(this.codebase.folder, "package.json");
    return withJunitReport(command, fs.existsSync(manifest) ? fs.readFileSync(manifest, "utf8") : "");
  }

  /** Resolves to a run for each command that finished. A cancelled run is no result, and ends the series. */
  async run(commands: string[], options: CheckOptions = {}): Promise<Run[]> {
    const task = this.taskToRun(commands);
    const branch = await this.codebase.awaitedBranch(this.histories.of(task));
    if (branch) throw new TaskError(`Nothing was run. ${reasonText({ code: "other_branch", branch })}`, "needs_person");
    this.file.noteActivity();
    // Each command may run a second time.
    const longestMs = 2 * commands.length * (options.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS) * 1000;
    const mark = this.histories.journalsOf(task).running.start(Date.now() + longestMs);
    try {
      const first = await this.runEach(task, commands, mark, options);
      const again = first.length === commands.length ? worthRerunning(first) : [];
      if (again.length > 0) options.onOutput?.(RERUN);
      const second = await this.runEach(task, again, mark, options);
      return first.map(({ command, run }) => second.find((other) => other.command === command)?.run ?? run);
    } finally {
      mark.remove();
    }
  }

  /** The task, if these commands may run now. */
  taskToRun(commands: string[]): Task {
    if (!this.codebase.isTrusted()) throw new TaskError("Checks do not run in Restricted Mode.", "needs_person");
    this.file.refuseIfArchived();
    const { task } = this.file.require();
    if (commands.length === 0)
      throw new TaskError("There is nothing to run: the task has no check. Give a criterion one.");
    const refused = this.unapproved(commands).map((command) => this.mask(visible(command)));
    if (refused.length > 0)
      throw new TaskError(
        `Nothing was run. A person has to approve the task first, for: ${listed(refused)}`,
        "needs_person",
      );
    if (!fs.existsSync(this.codebase.folder))
      throw new TaskError(`Nothing was run, since this worktree has no folder ${this.codebase.folder}.`);
    return task;
  }

  private async runEach(task: Task, commands: string[], mark: RunningMark, options: CheckOptions): Promise<Recorded[]> {
    const { codebase } = this;
    const mask = withSecretsOf(options.env, this.mask);
    const recorder = new RunRecorder(this.histories, codebase, mask, options.failedBefore);
    const journals = this.histories.journalsOf(task);
    const definition = this.histories.of(task).definition;
    const results: Recorded[] = [];
    for (const [index, command] of commands.entries()) {
      const before = results.at(-1)?.after ?? (await codebase.state(journals.history(task), definition));
      options.onStart?.(mask(visible(command)), commands.slice(index));
      const began = journals.nextOrder(task);
      const startedMs = Date.now();
      const shown = new MaskedStream(mask, (text) => options.onOutput?.(text));
      const exit = await runOnOwnCode(command, codebase.folder, before.git, {
        ...options,
        reportGlobs: definition.junit,
        onOutput: (text) => {
          if (text === OVERFLOW_NOTICE) shown.end({ wasCut: true });
          shown.write(text);
        },
      });
      shown.end({ wasCut: !exit || exit.timedOut });
      if (!exit) break;
      const endedMs = Date.now();
      const after = await codebase.state(journals.history(task), definition);
      const result = await recorder
        .record(task, definition, { command, exit, began, startedMs, endedMs, before, after })
        .catch((error: unknown) => {
          mark.lose(journals.nextOrder(task));
          throw error;
        });
      if (result.warning) options.onWarning?.(result.warning);
      await this.writeBoxes(task, result).catch((error: unknown) =>
        options.onWarning?.(`The result is recorded, but its box was not written. ${messageOf(error)}`),
      );
      results.push(result);
      options.onRun?.(result.run, command);
    }
    return results;
  }

  private async writeBoxes(ran: Task, { command, run }: Recorded): Promise<void> {
    if (run.outcome === "setup_failed" || !ran.criteria.some(({ check }) => check?.command === command)) return;
    await this.file.edit(({ task }) =>
      identityOf(task) === identityOf(ran) ? ticksAfter(run, command, this.histories.of(task)) : [],
    );
  }
}

/** The passes that the checks' own files made stale. The writers go first, so that the others run on settled code. */
function worthRerunning(results: Recorded[]): string[] {
  const isStale = ({ run }: Recorded): boolean =>
    run.changedDuring.length > 0 || run.fingerprint !== results.at(-1)?.after.fingerprint;
  const writers = results.filter(({ run }) => run.changedDuring.length + run.generated.length > 0);
  const allPassed = results.every(({ run }) => run.outcome === "passed");
  if (!allPassed || writers.length === 0 || !writers.every(({ isWorthRerun }) => isWorthRerun)) return [];
  return [...new Set([...writers, ...results])].filter(isStale).map(({ command }) => command);
}
