import fs from "node:fs";
import path from "node:path";
import { InvalidArgumentError, type Command } from "commander";
import {
  errorCode,
  kindIn,
  KINDS,
  locateTask,
  MAX_ITEMS,
  messageOf,
  readIssueText,
  reflow,
  resolvedCriterion,
  TaskError,
  taskFromIssue,
  TaskService,
  testCommandsIn,
  unknownKind,
  useTask,
  workingFolder,
  type IssueTask,
  type Kind,
  type NewTask,
} from "../../core";
import { fileHere, fileOption, shownPath, typedPath } from "./options";
import { say, terminal } from "./terminal";

interface InitOptions {
  goal?: string;
  from?: string;
  verify?: string;
  kind?: Kind;
}

const isOpen = (file: string): boolean => new TaskService(file).lifecycle.isOpen;

async function issueFrom(file: string): Promise<IssueTask> {
  const name = file === "-" ? "Standard input" : file;
  try {
    const issue = taskFromIssue(
      await readIssueText(file === "-" ? terminal().stdin : fs.createReadStream(typedPath(file)), name),
    );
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

/** A `--criterion` that repeats one of the issue's is not added again. It only gives that one its `--check`. */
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

function newTask(
  goal: string,
  own: NewCriteria,
  issue: IssueTask | undefined,
  verify?: string,
  testCommand?: string,
): NewTask {
  const defaultText = goal.trim() || (issue ? resolvedCriterion(issue.goal) : "");
  const given = own.map(({ text, check }) => ({ text: check ? text || defaultText : text, check }));
  if (given.some(({ text, check }) => check && !text))
    throw new TaskError("Give a goal or a --criterion for the check.");
  const criteria = withOwnCriteria(issue?.criteria ?? [], given);
  // An issue that lists no criteria is one criterion, so that the task can be approved as it is.
  if (issue && criteria.length === 0)
    criteria.push({ text: defaultText, check: verify === undefined ? testCommand : undefined });
  // An issue of one sentence has only a goal. If the user gives another goal, that sentence is kept as the title.
  const fallbackTitle = goal.trim() && !issue?.description ? issue?.goal : null;
  return {
    goal: goal.trim() || (issue?.goal ?? ""),
    title: issue?.title ?? fallbackTitle,
    description: issue?.description,
    criteria,
    command: verify ?? (criteria.some(({ check }) => check === testCommand) ? undefined : testCommand),
  };
}

async function init(words: string[], criteria: NewCriteria, options: InitOptions, command: Command): Promise<void> {
  const usualService = new TaskService(fileHere(command));
  const [testCommand] = testCommandsIn(path.dirname(usualService.file));
  const issue = options.from === undefined ? undefined : await issueFrom(options.from);
  const task = newTask(options.goal ?? words.join(" "), criteria, issue, options.verify, testCommand);
  const branchFile = fileOption(command) ? undefined : await usualService.lifecycle.fileForBranch(task.goal, isOpen);
  const service = branchFile ? new TaskService(branchFile) : usualService;
  const archive = await service.lifecycle.create({ ...task, kind: options.kind });
  const inUse = locateTask(workingFolder());
  if (branchFile && inUse && !isOpen(inUse)) await useTask(workingFolder(), branchFile);
  if (archive) say(`Archived the ended task as ${shownPath(archive)}`);
  const { criteria: written } = service.task();
  if (issue && written.length > 0 && !written.some(({ check }) => check))
    say(
      'No criterion has a check, so only your word would prove it. Put "- check: `command`" under each that can have one.',
    );
  const first = written.length > 0 ? "Read it" : "Write its criteria into that file";
  say(`Created ${shownPath(service.file)}. ${first}, then run "taskstate approve".`);
}

function kindOption(word: string): Kind {
  const kind = kindIn(word);
  if (!kind) throw new InvalidArgumentError(unknownKind(word));
  return kind;
}

export function addInitCommand(program: Command): void {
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

  program
    .command("init")
    .description("start a task file; never overwrites a task that has not ended")
    .argument("[goal...]", "what is true when the task is done")
    .option("--goal <text>", "the same as the argument")
    .option("--from <file>", "an issue's text, or - for standard input")
    .option("--kind <kind>", `what its proof has to show: ${KINDS.join(", ")}`, kindOption)
    .option("--criterion <text>", "an acceptance criterion; may be repeated", addCriterion)
    .option("--check <command>", "the check of the criterion before it, or else of the goal", addCheck)
    .option("--verify <command>", "a check for the task as a whole (default: the project's test command)")
    .action((words: string[], options: InitOptions, command: Command) => init(words, criteria, options, command));
}
