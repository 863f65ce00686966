import path from "node:path";
import { InvalidArgumentError, type Command } from "commander";
import {
  checksOf,
  count,
  kindIn,
  KINDS,
  locateTask,
  MAX_ITEMS,
  planDetail,
  projectRoot,
  readIssueText,
  recentPlans,
  reflow,
  TaskError,
  taskFromFile,
  taskFromText,
  TaskService,
  testCommandsIn,
  unknownKind,
  useTask,
  wholeCriterion,
  workingFolder,
  type Kind,
  type NewCriterion,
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

async function sourceIn(file: string, folder: string): Promise<NewTask> {
  const name = file === "-" ? "Standard input" : file;
  const task =
    file === "-"
      ? taskFromText(await readIssueText(terminal().stdin, name), folder)
      : await taskFromFile(typedPath(file), folder, name);
  if (!task.goal) throw new TaskError(`${name} has no text outside comments.`);
  if ((task.criteria?.length ?? 0) > MAX_ITEMS)
    throw new TaskError(`${name} has more than 10,000 criteria. Give one issue.`);
  return task;
}

/** A `--criterion` that repeats one of the issue's is not added again. It only gives that one its `--check`. */
function withOwnCriteria(ofIssue: NewCriterion[], own: NewCriterion[]): NewCriterion[] {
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
  own: NewCriterion[],
  issue: NewTask | undefined,
  verify?: string,
  testCommand?: string,
): NewTask {
  const defaultText = goal.trim() || (issue ? wholeCriterion(issue) : "");
  const given = own.map(({ text, check }) => ({ text: check ? text || defaultText : text, check }));
  if (given.some(({ text, check }) => check && !text))
    throw new TaskError("Give a goal or a --criterion for the check.");
  const criteria = withOwnCriteria(issue?.criteria ?? [], given);
  const { commands, ofGoal } = checksOf(issue ?? {}, verify === undefined ? testCommand : undefined);
  // An issue that lists no criteria is one criterion, so that the task can be approved as it is.
  if (issue && criteria.length === 0)
    criteria.push({ text: defaultText, check: verify === undefined ? ofGoal : undefined });
  const unused = commands.filter((command) => !criteria.some(({ check }) => check === command));
  // An issue of one sentence has only a goal. If the user gives another goal, that sentence is kept as the title.
  const fallbackTitle = goal.trim() && !issue?.description ? issue?.goal : null;
  return {
    ...issue,
    goal: goal.trim() || (issue?.goal ?? ""),
    title: issue?.title ?? fallbackTitle,
    criteria,
    verification: [...new Set([...unused, verify])].flatMap((command) => command || []),
  };
}

async function init(words: string[], criteria: NewCriterion[], options: InitOptions, command: Command): Promise<void> {
  const usualService = new TaskService(fileHere(command));
  const [testCommand] = testCommandsIn(path.dirname(usualService.file));
  const issue = options.from === undefined ? undefined : await sourceIn(options.from, path.dirname(usualService.file));
  const task = newTask(options.goal ?? words.join(" "), criteria, issue, options.verify, testCommand);
  const branchFile = fileOption(command) ? undefined : await usualService.lifecycle.fileForBranch(task.goal, isOpen);
  const service = branchFile ? new TaskService(branchFile) : usualService;
  const archive = await service.lifecycle.create({ ...task, kind: options.kind ?? task.kind });
  const inUse = locateTask(workingFolder());
  if (branchFile && inUse && !isOpen(inUse)) await useTask(workingFolder(), branchFile);
  if (archive) say(`Archived the ended task as ${shownPath(archive)}`);
  const { criteria: written } = service.task();
  if (issue?.steps)
    say(`The task has ${count(written.length, "criterion", "criteria")} and ${count(issue.steps.length, "step")}.`);
  const lacking = written.filter(({ check }) => !check).length;
  if ((issue || options.kind) && lacking > 0)
    say(
      `${lacking === written.length ? "No criterion has a" : `${count(lacking, "criterion has", "criteria have")} no`} check, so only your word would prove it. Put "- check: \`command\`" under each that can have one, or give an agent the text of "taskstate resume --add-checks".`,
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
    .option("--from <file>", "an issue, a plan or a spec's folder, or - for standard input")
    .option("--kind <kind>", `what its proof has to show: ${KINDS.join(", ")}`, kindOption)
    .option("--criterion <text>", "an acceptance criterion; may be repeated", addCriterion)
    .option("--check <command>", "the check of the criterion before it, or else of the goal", addCheck)
    .option("--verify <command>", "a check for the task as a whole (default: the project's test command)")
    .action((words: string[], options: InitOptions, command: Command) => init(words, criteria, options, command));

  program
    .command("plans")
    .description("list the recent plans and specs that init --from takes")
    .action(async () => {
      const plans = await recentPlans(projectRoot(workingFolder()));
      if (plans.length === 0) say("No plan or spec was found. Give any other to init --from.");
      for (const plan of plans)
        say(`${plan.isKept ? plan.file : shownPath(plan.file)}\n  ${plan.title} (${planDetail(plan)})`);
    });
}
