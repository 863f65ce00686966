import path from "node:path";
import { InvalidArgumentError, Option, type Command } from "commander";
import {
  DEFAULT_TIMEOUT_SECONDS,
  environment,
  gitRoot,
  listed,
  namesIn,
  otherListsIn,
  projectRoot,
  projectTasks,
  realPath,
  relativePath,
  TASK_FILE,
  TaskError,
  TaskService,
  workingFolder,
  type Verdict,
} from "../../core";
import { taskForCommand } from "../hooks/conversation/callers";
import { taskOfLoop } from "../hooks/conversation/conversation";
import { underAgent } from "./ask";

export const EXIT = { work_open: 1, invalid: 2, needs_person: 3 } as const;

export const EXIT_BY_VERDICT: Record<Verdict, number> = {
  done: 0,
  in_progress: EXIT.work_open,
  needs_review: EXIT.needs_person,
  hand_back: EXIT.needs_person,
};

/** The file that a typed path means. */
export const typedPath = (file: string): string => path.resolve(workingFolder(), file);

export function fileOption(command: Command): string | undefined {
  const { file } = command.optsWithGlobals<{ file?: string }>();
  return file === undefined ? undefined : typedPath(file);
}

/** The task file that `init` and `restore` mean, which may not exist. */
export function fileHere(command: Command): string {
  const existing = namesIn(workingFolder())
    .sort()
    .find((name) => name.toLowerCase() === TASK_FILE.toLowerCase());
  return fileOption(command) ?? typedPath(existing ?? TASK_FILE);
}

/** A path as the user would type it from the working folder. */
export const shownPath = (file: string): string =>
  relativePath(realPath(workingFolder()), path.join(realPath(path.dirname(file)), path.basename(file)));

/** Ends a message about an edit that kept a copy of the file. */
export const copyNote = (copy: string | undefined): string =>
  copy ? ` What it replaced is in ${shownPath(copy)}` : "";

export const serviceAt = (file: string): TaskService => new TaskService(file, { from: workingFolder() });

/** The lines that end a message which says that there is no task. */
export function offerOfLists(): string {
  const lists = otherListsIn(projectRoot(workingFolder())).map(
    ({ file, format }) => `\n  taskstate use ${shownPath(file)}  (${format})`,
  );
  return lists.length > 0 ? `\nA list of another tool opens in place:${lists.join("")}` : "";
}

/** The task that is named, else that of the agent's loop or conversation, else the one that is picked or near. */
export const taskInUse = async (command: Command): Promise<string | undefined> =>
  fileOption(command) ?? taskOfLoop(workingFolder()) ?? (await taskForCommand(workingFolder(), underAgent()));

export async function serviceFor(command: Command): Promise<TaskService> {
  const file = await taskInUse(command);
  if (file) {
    const service = serviceAt(file);
    service.bringBack();
    return service;
  }
  const isRestorable = serviceAt(typedPath(TASK_FILE)).restoring.isPossible;
  const several = isRestorable || !gitRoot(workingFolder()) ? [] : await projectTasks(workingFolder());
  if (several.length > 1)
    throw new TaskError(
      `There are several tasks here: ${listed(several.map(shownPath), 5)}. Pick one with "taskstate use FILE", or add --file.`,
    );
  const hint = isRestorable
    ? 'Bring the approved one back with "taskstate restore".'
    : 'Start one with "taskstate init", or pick one with "taskstate use".';
  throw new TaskError(`There is no ${TASK_FILE} here or in a folder above. ${hint}${offerOfLists()}`);
}

export function wholeNumber(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError("Give a whole number from 1.");
  return Number(text);
}

export const repeatable =
  <T>(parse: (text: string) => T) =>
  (text: string, earlier: T[] = []): T[] => [...earlier, parse(text)];

export const minutesUpTo =
  (most: number) =>
  (text: string): number => {
    if (!(Number(text) > 0 && Number(text) <= most))
      throw new InvalidArgumentError(`Give a number of minutes, up to ${most}.`);
    return Number(text);
  };

function seconds(text: string): number {
  if (!(Number(text) > 0)) throw new InvalidArgumentError("Give a number of seconds.");
  return Number(text);
}

export const timeoutOption = (): Option =>
  new Option("--timeout <seconds>", "stop a check after this long; also TASKSTATE_TIMEOUT")
    .default(DEFAULT_TIMEOUT_SECONDS)
    .argParser(seconds);

/** Commander's own `env` would read the variables of the process, and not the caller's. */
export function takeTimeoutFromVariable(command: Command): void {
  const text = environment().TASKSTATE_TIMEOUT;
  if (text === undefined || command.getOptionValueSource("timeout") !== "default") return;
  if (!(Number(text) > 0)) throw new TaskError(`TASKSTATE_TIMEOUT is "${text}". Give a number of seconds.`);
  command.setOptionValue("timeout", Number(text));
}
