import type { Command } from "commander";
import {
  DEFAULT_LEASE_MINUTES,
  heldText,
  identityOf,
  realPath,
  reflow,
  takeNextTask,
  TaskError,
  taskNamed,
  tasksHeldBy,
  toSecond,
  workingFolder,
  type Holder,
  type TaskService,
} from "../../core";
import { conversationOfCommand, taskForCommand } from "../hooks/conversation/callers";
import { consent, refuseAgents, underAgent } from "./ask";
import { fileOption, minutesUpTo, serviceAt, serviceFor, shownPath } from "./options";
import { printJson, say } from "./terminal";

const LONGEST_LEASE_MINUTES = 24 * 60;

async function serviceNamed(argument: string | undefined, command: Command): Promise<TaskService | undefined> {
  const name = argument ?? fileOption(command);
  return name === undefined ? undefined : serviceAt(await taskNamed(workingFolder(), name));
}

async function printTaken(
  { service, holder }: { service: TaskService; holder: Holder },
  asJson?: boolean,
): Promise<void> {
  const task = service.task();
  const file = shownPath(service.file);
  const { name, worktree, until } = holder;
  if (asJson)
    return printJson({
      version: 1,
      file,
      id: task.id?.text ?? null,
      title: task.title?.text ?? null,
      heldBy: name,
      worktree,
      until,
    });
  say(`${name} has taken "${reflow(task.title?.text ?? identityOf(task))}" in ${file}`);
  say(`With no activity, the lock ends at ${toSecond(until)}.`);
  const inUse = await taskForCommand(workingFolder(), underAgent());
  if (!inUse || realPath(inUse) !== realPath(service.file)) say(`Add --file ${file} to the commands for it.`);
}

async function take(
  argument: string | undefined,
  options: { as: string; lease: number; json?: boolean },
  command: Command,
): Promise<void> {
  const service = await serviceNamed(argument, command);
  const taken = service
    ? { service, holder: await service.taking.take(options.as, options.lease) }
    : await takeNextTask(workingFolder(), options.as, options.lease);
  if (!taken)
    throw new TaskError('No task is free. "taskstate list" shows who holds which, and what waits.', "work_open");
  conversationOfCommand(workingFolder(), underAgent())?.takeUp(taken.service.file, workingFolder());
  await printTaken(taken, options.json);
}

async function release(
  argument: string | undefined,
  options: { as?: string; force?: boolean; yes?: boolean },
  command: Command,
): Promise<void> {
  const given = await serviceNamed(argument, command);
  if (options.force) {
    refuseAgents();
    const service = given ?? (await serviceFor(command));
    if (service.holder) await consent(`The task is ${heldText(service.holder)}. Break the lock?`, options);
    return say(`${service.taking.breakLock().name} no longer holds ${shownPath(service.file)}`);
  }
  if (options.as === undefined)
    throw new TaskError("Say who holds it with --as NAME. A person breaks a lock with --force.");
  const services = given ? [given] : await tasksHeldBy(workingFolder(), options.as);
  if (services.length === 0) say(`${options.as} holds no task.`);
  for (const service of services) {
    service.taking.release(options.as);
    say(`${shownPath(service.file)} is free.`);
  }
}

export function addLockCommands(program: Command): void {
  program
    .command("take")
    .description("lock a task, so that no other agent takes it; exits 1 if none is free")
    .argument("[task]", "its id or file (default: the most urgent one whose dependencies are met)")
    .requiredOption("--as <name>", "who holds it; give each agent its own")
    .option(
      "--lease <minutes>",
      "free it after this long with no activity",
      minutesUpTo(LONGEST_LEASE_MINUTES),
      DEFAULT_LEASE_MINUTES,
    )
    .option("--json", "print JSON")
    .action(take);

  program
    .command("release")
    .description("free a task that was taken")
    .argument("[task]", "its id or file (default: all that the name holds)")
    .option("--as <name>", "who holds it")
    .option("--force", "break anyone's lock; a person's decision")
    .option("-y, --yes", "do not ask")
    .action(release);
}
