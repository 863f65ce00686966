import path from "node:path";
import type { Command } from "commander";
import {
  branchTaskNameIn,
  codeSpan,
  HANDED_BACK,
  isDefaultTask,
  itemIn,
  reflow,
  runningCommand,
  statusJson,
  TaskError,
  TaskService,
  toSecond,
  withFile,
  withId,
  workingFolder,
} from "../../core";
import { refuseAgents } from "./ask";
import { addInitCommand } from "./init";
import {
  copyNote,
  fileHere,
  fileOption,
  repeatable,
  serviceFor,
  shownPath,
  taskInUse,
  typedPath,
  wholeNumber,
} from "./options";
import { statusText } from "./status-text";
import { paint, printJson, say, write } from "./terminal";

/** What an agent in this folder types to reach this CLI and this task. */
async function commandFor(service: TaskService, command: Command): Promise<string> {
  const program = runningCommand(path.join(__dirname, "cli.js"));
  const needsFile = fileOption(command) !== undefined && !(await isDefaultTask(workingFolder(), service.file));
  return needsFile ? withFile(program, workingFolder(), service.file) : program;
}

async function bringBackEdit(service: TaskService, from: string): Promise<void> {
  refuseAgents();
  await service.restoring.bringBackEdit(typedPath(from));
  say(`The edit is back in ${shownPath(service.file)}. Read it, then run "taskstate approve".`);
}

interface TickOptions {
  step?: number;
  tests?: string[];
}

export function addTaskCommands(program: Command): void {
  program.commandsGroup("Working on a task:");
  addInitCommand(program);

  program
    .command("status")
    .description("show the task and where it stands; runs nothing")
    .option("--json", "print JSON")
    .action(async ({ json }: { json?: boolean }, command: Command) => {
      const snapshot = await (await serviceFor(command)).snapshot();
      if (json) printJson(statusJson(snapshot, shownPath(snapshot.file)));
      else write(statusText(snapshot, shownPath(snapshot.file)));
    });

  for (const [name, checked, description] of [
    ["tick", true, "tick a criterion or a step; a tick alone proves nothing"],
    ["untick", false, "take a tick back"],
  ] as const) {
    const ticking = program
      .command(name)
      .description(description)
      .argument("[n]", "the criterion's number, from 1", wholeNumber)
      .option("--step <n>", "a step's number, in place of a criterion's", wholeNumber)
      .action(async (criterion: number | undefined, { step, tests }: TickOptions, command: Command) => {
        const item = itemIn({ criterion, step });
        if (!item) throw new TaskError(`Give a number: "${name} N" for a criterion, or "${name} --step N".`);
        const { progress } = await serviceFor(command);
        if (tests) await progress.nameTests(item, tests);
        const { task, index } = await progress.tick(item, checked);
        const text = reflow(withId(task[item.field][index] ?? { text: "" }));
        say(`${item.field === "steps" ? "Step " : ""}${item.number}. [${checked ? "x" : " "}] ${text}`);
        if (tests) say(`Its tests: ${tests.map(codeSpan).join(", ")}. Run the checks to prove it.`);
      });
    if (checked)
      ticking.option(
        "--tests <name>",
        "a part of the names of its own tests, with * for anything; may be repeated",
        repeatable(String),
      );
  }

  program
    .command("attempt")
    .description("record a failed attempt, with a link to the last failing run")
    .requiredOption("--change <text>", "what was tried")
    .option("--result <text>", "what came of it (default: from the last failing run)")
    .action(async ({ change, result }: { change: string; result?: string }, command: Command) => {
      await (await serviceFor(command)).progress.recordAttempt(change, result);
      say("Recorded the failed attempt.");
    });

  program
    .command("note")
    .description("leave a note, update the status or the next step, or stop to ask a person")
    .argument("[text...]", "what was learned or decided, for the next agent and the reviewer")
    .option("--status <text>", "the status in your own words; it proves nothing")
    .option("--next <text>", "the one next step")
    .option("--hand-back <why>", "stop, and leave the task to a person")
    .action(async (words: string[], note: { status?: string; next?: string; handBack?: string }, command: Command) => {
      const copy = await (
        await serviceFor(command)
      ).progress.note({ ...note, text: words.length > 0 ? words.join(" ") : undefined });
      say(`${note.handBack ? HANDED_BACK : "Noted."}${copyNote(copy)}`);
    });

  program
    .command("resume")
    .description("print the restart prompt for an agent")
    .option("--criterion <n>", "have the agent work on only this criterion", wholeNumber)
    .option("--step <n>", "have the agent work on only this step", wholeNumber)
    .option("--add-checks", "have the agent only give checks to the criteria that have none")
    .action(async (options: { criterion?: number; step?: number; addChecks?: true }, command: Command) => {
      const only = itemIn(options);
      const service = await serviceFor(command);
      if (options.addChecks) return say(service.checksPrompt(workingFolder()).trimEnd());
      const prompt = await service.prompt(workingFolder(), { command: await commandFor(service, command) }, only);
      say(prompt.trimEnd());
    });

  program
    .command("report")
    .description("print a pull request's description from what is recorded; runs nothing")
    .action(async (_: unknown, command: Command) => say((await (await serviceFor(command)).description()).trimEnd()));

  program
    .command("restore")
    .description("put the task back as it was approved, keeping the progress and a copy of the file")
    .option("--from <copy>", "bring back the edit in a copy that a restore made; it then needs approval")
    .action(async ({ from }: { from?: string }, command: Command) => {
      if (from !== undefined) return bringBackEdit(await serviceFor(command), from);
      const here = new TaskService(fileOption(command) ?? branchTaskNameIn(workingFolder()) ?? fileHere(command));
      const isHere = !here.read() && (here.restoring.isPossible || !(await taskInUse(command)));
      const service = isHere ? here : await serviceFor(command);
      const copy = await service.restoring.restore();
      say(`Restored the task in ${shownPath(service.file)}.${copyNote(copy)}`);
    });

  program
    .command("log")
    .description("show the history of runs and decisions, oldest first")
    .option("--json", "print JSON")
    .option("-n, --limit <n>", "only the last n entries", wholeNumber)
    .action(async ({ json, limit }: { json?: boolean; limit?: number }, command: Command) => {
      const moments = (await serviceFor(command)).timeline(limit);
      const lines = moments.map(
        ({ at, summary, run }) =>
          `${paint("dim", toSecond(at))}  ${paint(undefined, `${run ? `run ${run.id}: ` : ""}${reflow(summary)}`)}`,
      );
      if (json) printJson({ version: 1, entries: moments });
      else write(lines.join("\n") || "Nothing has been run or decided yet.");
    });
}
