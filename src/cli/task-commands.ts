import fs from "node:fs";
import path from "node:path";
import { InvalidArgumentError, type Command } from "commander";
import { isDefaultTask, runningCommand, withFile } from "../agents/connect/cli-command";
import { itemIn } from "../present/item-number";
import { statusJson } from "../present/status-json";
import { toSecond, withId } from "../present/wording";
import { messageOf, TaskError } from "../task/errors";
import { taskFromIssue, type IssueTask } from "../task/issue";
import { readIssueText } from "../task/issue-text/input";
import { MAX_ITEMS } from "../task/limits";
import type { NewTask } from "../task/template";
import { reflow } from "../task/model";
import {
  branchTaskNameIn,
  errorCode,
  locateTask,
  namesIn,
  TASK_FILE,
  testCommandsIn,
  useTask,
} from "../workspace/places";
import { TaskService } from "../workspace/service";
import { fileOption, keptIn, serviceFor, shown, wholeNumber } from "./options";
import { paint, printJson, say, write } from "./output";
import { statusText } from "./status-text";

/** The task file that `init` and `restore` mean, which may not exist. */
function fileHere(command: Command): string {
  const existing = namesIn(process.cwd())
    .sort()
    .find((name) => name.toLowerCase() === TASK_FILE.toLowerCase());
  return fileOption(command) ?? existing ?? TASK_FILE;
}

const isOpen = (file: string): boolean => new TaskService(file).lifecycle.isOpen;

async function issueFrom(file: string): Promise<IssueTask> {
  const name = file === "-" ? "Standard input" : file;
  try {
    const issue = taskFromIssue(await readIssueText(file === "-" ? process.stdin : fs.createReadStream(file), name));
    if (!issue.goal) throw new TaskError(`${name} has no text outside comments. Give the issue's title and text.`);
    if (issue.criteria.length > MAX_ITEMS)
      throw new TaskError(`${name} has more than 10,000 criteria. Give one issue.`);
    return issue;
  } catch (error) {
    if (error instanceof TaskError) throw error;
    if (errorCode(error) === "ENOENT") throw new TaskError(`${name} does not exist. Give a file, or - for a pipe.`);
    if (errorCode(error) === "EISDIR") throw new TaskError(`${name} is a folder. Give a file with the issue's text.`);
    throw new TaskError(`${name} could not be read: ${messageOf(error)}`);
  }
}

type NewCriteria = NonNullable<NewTask["criteria"]>;

/** One with the words of an issue's criterion gives that its check. */
function withOwnCriteria(ofIssue: NewCriteria, own: NewCriteria): NewCriteria {
  const isSame = (one: { text: string }, other: { text: string }): boolean =>
    reflow(one.text).toLowerCase() === reflow(other.text).toLowerCase();
  return [
    ...ofIssue.map((criterion) => ({
      ...criterion,
      check: own.find((each) => isSame(each, criterion))?.check ?? criterion.check,
    })),
    ...own.filter((each) => !ofIssue.some((criterion) => isSame(each, criterion))),
  ];
}

/** What an agent in this folder types to reach this CLI and this task. */
async function commandFor(service: TaskService, command: Command): Promise<string> {
  const program = runningCommand(process.argv[1] ?? path.join(__dirname, "cli.js"));
  const needsFile = fileOption(command) !== undefined && !(await isDefaultTask(process.cwd(), service.file));
  return needsFile ? withFile(program, process.cwd(), service.file) : program;
}

export function addTaskCommands(program: Command): void {
  // A check belongs to the criterion before it, so both options fill one list.
  const criteria: { text: string; check?: string }[] = [];
  const addCriterion = (text: string): void => void criteria.push({ text });
  const addCheck = (command: string): void => {
    // With no criterion before it, the check is of the goal itself.
    if (criteria.length === 0) criteria.push({ text: "" });
    const last = criteria.at(-1);
    if (!last || last.check || !command.trim())
      throw new InvalidArgumentError("Give one command after each --criterion.");
    last.check = command.trim();
  };

  program.commandsGroup("Working on a task:");
  program
    .command("init")
    .description("start a task file; never overwrites a task that has not ended")
    .argument("[goal...]", "what is true when the task is done")
    .option("--goal <text>", "the same as the argument")
    .option("--from <file>", "an issue's text, or - for standard input; the task then requires proof")
    .option("--criterion <text>", "an acceptance criterion; may be repeated", addCriterion)
    .option(
      "--check <command>",
      "the check of the criterion before it, or else of the goal; the task then requires proof",
      addCheck,
    )
    .option("--verify <command>", "a check for the task as a whole (default: the project's test command)")
    .action(async (words: string[], options: { goal?: string; from?: string; verify?: string }, command: Command) => {
      const usualFile = new TaskService(fileHere(command));
      const [usual] = testCommandsIn(path.dirname(usualFile.file));
      const verify = options.verify ?? (criteria.some(({ check }) => check === usual) ? undefined : usual);
      const issue = options.from === undefined ? undefined : await issueFrom(options.from);
      const goal = options.goal ?? words.join(" ");
      const wanted = goal.trim() || (issue?.goal ?? "");
      const own = fileOption(command) ? undefined : await usualFile.lifecycle.fileForBranch(wanted, isOpen);
      const service = own ? new TaskService(own) : usualFile;
      const given = criteria.map(({ text, check }) => ({ text: check ? text || wanted : text, check }));
      if (given.some(({ text, check }) => check && !text))
        throw new TaskError("Give a goal or a --criterion for the check.");
      const archive = await service.lifecycle.create({
        goal: wanted,
        // An issue of one sentence has only its goal, which stays as the title if another is given.
        title: issue?.title ?? (goal.trim() && !issue?.description ? issue?.goal : null),
        description: issue?.description,
        criteria: withOwnCriteria(issue?.criteria ?? [], given),
        requiresProof: issue !== undefined || criteria.some(({ check }) => check),
        command: verify,
      });
      const inUse = locateTask(process.cwd());
      if (own && inUse && !isOpen(inUse)) await useTask(process.cwd(), own);
      if (archive) say(`Archived the ended task as ${shown(archive)}`);
      const first = service.task().criteria.length > 0 ? "Read it" : "Write its criteria into that file";
      say(`Created ${shown(service.file)}. ${first}, then run "taskstate approve".`);
    });

  program
    .command("status")
    .description("show the task and where it stands; runs nothing")
    .option("--json", "print JSON")
    .action(async ({ json }: { json?: boolean }, command: Command) => {
      const snapshot = await (await serviceFor(command)).snapshot();
      if (json) printJson(statusJson(snapshot, shown(snapshot.file)));
      else write(statusText(snapshot, shown(snapshot.file)));
    });

  for (const [name, checked, description] of [
    ["tick", true, "tick a criterion or a step; a tick alone proves nothing"],
    ["untick", false, "take a tick back"],
  ] as const) {
    program
      .command(name)
      .description(description)
      .argument("[n]", "the criterion's number, from 1", wholeNumber)
      .option("--step <n>", "a step's number, in place of a criterion's", wholeNumber)
      .action(async (criterion: number | undefined, { step }: { step?: number }, command: Command) => {
        const item = itemIn({ criterion, step });
        if (!item) throw new TaskError(`Give a number: "${name} N" for a criterion, or "${name} --step N".`);
        const { task, index } = await (await serviceFor(command)).progress.tick(item, checked);
        const text = reflow(withId(task[item.field][index] ?? { text: "" }));
        say(`${item.field === "steps" ? "Step " : ""}${item.number}. [${checked ? "x" : " "}] ${text}`);
      });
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
    .description("update the status or the next step, or stop to ask a person")
    .option("--status <text>", "the status in your own words; it proves nothing")
    .option("--next <text>", "the one next step")
    .option("--hand-back <why>", "stop, and leave the task to a person")
    .action(async (note: { status?: string; next?: string; handBack?: string }, command: Command) => {
      const copy = await (await serviceFor(command)).progress.note(note);
      say(`${note.handBack ? "Stopped to ask. The task now waits for a person." : "Noted."}${keptIn(copy)}`);
    });

  program
    .command("resume")
    .description("print the restart prompt for an agent")
    .option("--criterion <n>", "have the agent work on only this criterion", wholeNumber)
    .option("--step <n>", "have the agent work on only this step", wholeNumber)
    .action(async (numbers: { criterion?: number; step?: number }, command: Command) => {
      const only = itemIn(numbers);
      const service = await serviceFor(command);
      const prompt = await service.prompt(process.cwd(), { command: await commandFor(service, command) }, only);
      say(prompt.trimEnd());
    });

  program
    .command("report")
    .description("print a pull request's description from what is recorded; runs nothing")
    .action(async (_: unknown, command: Command) => say((await (await serviceFor(command)).description()).trimEnd()));

  program
    .command("restore")
    .description("put the task back as it was approved, keeping the progress and a copy of the file")
    .action(async (_: unknown, command: Command) => {
      const here = new TaskService(fileOption(command) ?? branchTaskNameIn(process.cwd()) ?? fileHere(command));
      const service = !here.read() && here.lifecycle.restorable ? here : await serviceFor(command);
      const copy = await service.lifecycle.restore();
      say(`Restored the approved task in ${shown(service.file)}.${keptIn(copy)}`);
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
