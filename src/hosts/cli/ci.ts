import { randomUUID } from "node:crypto";
import type { Command } from "commander";
import {
  annotation,
  annotationsOf,
  branchNotes,
  byWeight,
  ciReport,
  CiRun,
  decisionsFolder,
  environment,
  gravestOf,
  headline,
  messageOf,
  namesIn,
  ProjectSecrets,
  reflow,
  remarksOf,
  remarkText,
  sealed,
  SKIP_LABELS,
  TaskError,
  TaskService,
  taskTitle,
  visible,
  WEIGHT_LABELS,
  workingFolder,
  type CiOutcome,
  type Mask,
  type Weight,
} from "../../core";
import { canAsk, consent, refuseAgents } from "./ask";
import { EXIT, fileOption } from "./options";
import { refuseToOverwrite, writeReport } from "./report-file";
import { terminalOptions } from "./run-checks";
import { exitWith, oneLine, paint, say, write } from "./terminal";

interface CiOptions {
  base: string;
  reviewed?: boolean;
  report?: string;
  pattern?: string[];
  yes?: boolean;
  timeout: number;
}

const EXIT_BY_WEIGHT: Record<Weight, number> = {
  unreadable: EXIT.invalid,
  failed: EXIT.work_open,
  review: EXIT.needs_person,
  note: 0,
};

const NOT_FOR_AGENTS =
  '"taskstate ci" runs checks that nobody has approved, so it is not for agents. "taskstate verify --base REF" runs the approved ones.';

/** Most services set `CI`. The others are Azure Pipelines and TeamCity. */
const isBuildMachine = (): boolean =>
  ["CI", "GITHUB_ACTIONS", "TF_BUILD", "TEAMCITY_VERSION"].some(
    (name) => !/^(?:|0|false)$/i.test(environment()[name] ?? ""),
  );

/** Where a person works, a command runs only once they have seen it. */
async function agreeTo(commands: string[], options: CiOptions, mask: Mask): Promise<void> {
  const isPersonsMachine = canAsk() || namesIn(decisionsFolder()).length > 0;
  if (commands.length === 0 || isBuildMachine() || !isPersonsMachine) return;
  say(["The checks of this branch are:", ...commands.map((command) => `  $ ${mask(visible(command))}`)].join("\n"));
  await consent("Run them once? This approves nothing.", options);
}

function summaryLines(outcome: CiOutcome, mask: Mask): string[] {
  const plain = (text: string): string => oneLine(mask(text));
  const tasks = outcome.tasks.flatMap((task) => [
    paint("bold", reflow(mask(`${taskTitle(task)} (${task.version.path})`))),
    ...(task.skip ? [`  Not run. ${SKIP_LABELS[task.skip]}.`] : []),
    ...byWeight(task.remarks).flatMap(([weight, remarks]) => [
      `  ${WEIGHT_LABELS[weight]}`,
      ...remarks.map((remark) => `  - ${plain(`${remark.file}:${remark.line}: ${remarkText(remark)}`)}`),
    ]),
    "",
  ]);
  return [...tasks, ...branchNotes(outcome).map(plain), paint("bold", headline(outcome))];
}

async function judgeBranch(options: CiOptions, mask: Mask): Promise<CiOutcome> {
  const ciRun = await CiRun.read(workingFolder(), options.base, options.pattern ?? []);
  const taskFiles = ciRun.plans.map(({ version }) => ciRun.fileOf(version));
  if (options.report) refuseToOverwrite(options.report, taskFiles);
  await agreeTo(ciRun.commands, options, mask);
  const tasks = await ciRun.run((file, folder) => new TaskService(file, { folder }), {
    ...terminalOptions(mask, options.timeout, { keepsLogs: false }),
    onWarning: say,
    onTask: (plan, folder) =>
      write(paint("bold", reflow(mask(`${taskTitle(plan)}, in ${folder || "the root folder"}`)))),
  });
  const { base, changedCode } = ciRun;
  // A build machine has only what its own steps wrote.
  const uncommitted = isBuildMachine() ? [] : ciRun.uncommitted;
  const outcome = { base, tasks, changedCode, uncommitted, isReviewed: options.reviewed ?? false };
  write(summaryLines(outcome, mask).join("\n"));
  if (options.report) writeReport(options.report, sealed(mask(ciReport(outcome, mask))));
  return outcome;
}

/**
 * GitHub obeys a printed line such as `::error::`, so its commands are paused while users' text is printed. An error goes
 * to standard output too: the runner reads the two streams apart, and could reach it after the pause has ended.
 */
async function onGitHub(work: () => Promise<CiOutcome>, mask: Mask): Promise<CiOutcome | undefined> {
  const token = randomUUID();
  const resume = (annotations: string[]): void => write(["", `::${token}::`, ...annotations].join("\n"));
  write(`::stop-commands::${token}`);
  try {
    const outcome = await work();
    resume(annotationsOf(outcome, (text) => paint(undefined, mask(text))));
    return outcome;
  } catch (error) {
    resume([annotation("error", paint(undefined, mask(messageOf(error))), { title: "Task State" })]);
    exitWith(EXIT[error instanceof TaskError ? error.kind : "invalid"]);
    return undefined;
  }
}

export async function ci(options: CiOptions, command: Command): Promise<void> {
  refuseAgents(NOT_FOR_AGENTS);
  if (fileOption(command) !== undefined)
    throw new TaskError('"ci" takes every task that the branch changes. For a file with another name, use --pattern.');
  const { mask } = new ProjectSecrets([workingFolder()]);
  const work = (): Promise<CiOutcome> => judgeBranch(options, mask);
  const outcome = environment().GITHUB_ACTIONS === "true" ? await onGitHub(work, mask) : await work();
  if (!outcome) return;
  const gravest = gravestOf(remarksOf(outcome));
  exitWith(gravest === "review" && outcome.isReviewed ? 0 : EXIT_BY_WEIGHT[gravest]);
}
