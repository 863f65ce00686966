import type { Command } from "commander";
import {
  heldText,
  homeOfCopy,
  projectRoot,
  projectTasks,
  reflow,
  resolveTask,
  summarise,
  TaskError,
  taskNamed,
  tasksOfMainCheckout,
  useTask,
  workingFolder,
  worktreeTasks,
} from "../../core";
import { addLockCommands } from "./lock-commands";
import { fileOption, offerOfLists, repeatable, serviceAt, shownPath, taskInUse } from "./options";
import { paint, printJson, say, write } from "./terminal";

async function list({ json, pattern }: { json?: boolean; pattern?: string[] }, command: Command): Promise<void> {
  const fileInUse = await taskInUse(command);
  const files = [
    ...new Set([
      ...(await projectTasks(workingFolder(), fileInUse, pattern)),
      ...(await tasksOfMainCheckout(workingFolder())),
    ]),
  ];
  const summaries = await summarise(files, [projectRoot(workingFolder())], serviceAt);
  const pastTasks = summaries.past.map((task) => ({ ...task, file: shownPath(task.file) }));
  const tasks = summaries.tasks.map((task) => ({
    ...task,
    file: shownPath(task.file),
    inUse: fileInUse !== undefined && shownPath(fileInUse) === shownPath(task.file),
  }));
  const others = (await worktreeTasks(workingFolder())).map((task) => ({ ...task, file: shownPath(task.file) }));
  if (json) return printJson({ version: 1, tasks, pastTasks, worktreeTasks: others });
  if (tasks.length === 0) say(`There is no task here. Start one with "taskstate init".${offerOfLists()}`);
  for (const { file, title, label, priority, assignee, workUnit, waitsOn, problems, inUse, heldBy } of tasks) {
    const facts = [
      label,
      workUnit,
      priority && `priority ${priority}`,
      assignee,
      heldBy && heldText({ name: heldBy }),
      waitsOn.length > 0 && `waits on ${waitsOn.join(", ")}`,
    ];
    write(`${inUse ? "*" : " "} ${paint("bold", reflow(title))}  ${paint("dim", file)}`);
    say(`    ${reflow(facts.filter(Boolean).join(" · "))}`);
    for (const problem of problems) write(paint("red", `    ${problem}`));
  }
  if (others.length > 0) say("\nIn other worktrees");
  for (const { title, label, heldBy, worktree, branch } of others) {
    write(`  ${paint("bold", reflow(title))}  ${paint("dim", shownPath(worktree ?? ""))}`);
    say(`    ${[label, branch, heldBy && heldText({ name: heldBy })].filter(Boolean).join(" · ")}`);
  }
  if (pastTasks.length > 0) say('\nPast tasks. Open one with "taskstate status --file PATH".');
  for (const { file, title, label, ended } of pastTasks) {
    write(`  ${paint("bold", reflow(title))}  ${paint("dim", file)}`);
    say(`    ${label} on ${ended?.at?.slice(0, 10) ?? ""}`);
  }
}

export function addListCommands(program: Command): void {
  program.commandsGroup("Several tasks:");
  program
    .command("list")
    .description("list the project's tasks, past ones too; * marks the one in use")
    .option("--json", "print JSON")
    .option("--pattern <glob>", "also list these files; may be repeated", repeatable(String))
    .action(list);

  program
    .command("use")
    .description("pick the task that the panel, this command and the hooks use")
    .argument("[task]", "its id or file; without it, show the one in use")
    .action(async (argument: string | undefined, _: unknown, command: Command) => {
      const name = argument ?? fileOption(command);
      if (name === undefined) {
        const file = await resolveTask(workingFolder());
        return say(file ? shownPath(file) : "No task is in use.");
      }
      const file = await taskNamed(workingFolder(), name);
      if (homeOfCopy(file))
        throw new TaskError('A past task cannot be worked on. Open it with "taskstate status --file".');
      await useTask(workingFolder(), file);
      say(`Using ${shownPath(file)}`);
    });

  addLockCommands(program);
}
