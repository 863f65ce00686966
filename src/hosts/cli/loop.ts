import path from "node:path";
import { InvalidArgumentError, Option, type Command } from "commander";
import {
  activityOf,
  adviceOn,
  agentLogPath,
  commandForOpinion,
  commandOfAgent,
  count,
  DEFAULT_LIMITS,
  definitionOf,
  editsTakenOut,
  endingText,
  hasOnlyUncheckedLeft,
  LONGEST_MINUTES,
  LOOP_AGENTS,
  loopJson,
  opinionProposal,
  printable,
  projectRoot,
  proposalText,
  reflow,
  roundLine,
  runLoop,
  spentText,
  system,
  TaskError,
  toSecond,
  type AgentCommand,
  type Limits,
  type Loop,
  type LoopAgent,
  type Round,
  type Snapshot,
} from "../../core";
import { agentOf, withAgentOptions, type AgentOptions } from "./agent-options";
import { consent, refuseAgents } from "./ask";
import { EXIT, EXIT_BY_VERDICT, minutesUpTo, serviceFor, shownPath, timeoutOption, wholeNumber } from "./options";
import { findingLines, verdictLines } from "./result-text";
import { terminalOptions } from "./run-checks";
import { exitWith, oneLine, paint, printJson, terminal, write } from "./terminal";

interface Options extends Limits, AgentOptions {
  secondOpinion?: LoopAgent | true;
  timeout: number;
  json?: boolean;
  yes?: boolean;
}

/** With no name it is a fresh run of the first agent, with the same arguments. */
function secondAgentOf(options: Options, checks: string[], agentArguments: string[]): AgentCommand | undefined {
  const { secondOpinion } = options;
  if (secondOpinion !== true) return secondOpinion && commandForOpinion(secondOpinion, checks);
  return agentOf(options, agentArguments, (name, more) => commandForOpinion(name, checks, more));
}

/** Empty in most cases where a person is next, since the verdict's own lines say what they can do. */
function lastStep(snapshot: Snapshot): string[] {
  if (hasOnlyUncheckedLeft(snapshot)) return ['  If you see that one is true, confirm it with "taskstate confirm N".'];
  return snapshot.next.actor === "agent" ? ['  Run "taskstate loop" again to go on from here.'] : [];
}

function printSummary(loop: Loop, snapshot: Snapshot | undefined): void {
  const taskLines = snapshot
    ? [
        "",
        ...verdictLines(snapshot),
        ...findingLines(snapshot).map((line) => `  ${line}`),
        ...lastStep(snapshot),
        ...snapshot.notices.map((notice) => paint("dim", notice)),
      ]
    : [];
  write(["", ...loopLines(loop, snapshot, Infinity), ...taskLines].join("\n"));
}

async function loop(agentArguments: string[], options: Options, command: Command): Promise<void> {
  refuseAgents();
  const service = await serviceFor(command);
  const approved = service.history().approvedCommands;
  const agent = agentOf(options, agentArguments, (name, more) => commandOfAgent(name, approved, more));
  const secondOpinion = secondAgentOf(options, approved, agentArguments);
  const unlimited =
    options.maxCost !== undefined && [agent, secondOpinion].find((each) => each?.mayReportCost === false);
  if (unlimited)
    throw new TaskError(`${unlimited.name} reports no cost, so --max-cost cannot limit it. Use --rounds or --minutes.`);
  const { requiresProof } = definitionOf(service.looping.taskToLoop());
  const { rounds, minutes, roundMinutes, maxCost, json } = options;
  const limits = { rounds, minutes, roundMinutes, maxCost };
  const stream = json ? terminal().stderr : terminal().stdout;
  // The loop goes on if its terminal or its pipe does not.
  terminal().stderr.on("error", () => undefined);
  stream.write(
    `${printable(service.mask(proposalText(agent.command, projectRoot(service.folder), limits, requiresProof)))}\n\n`,
  );
  if (secondOpinion)
    stream.write(`${printable(service.mask(opinionProposal(secondOpinion.command, roundMinutes)))}\n\n`);
  await consent("Start the agent?", options);

  const checks = terminalOptions(service.mask, options.timeout, { stream });
  const onStep = (text: string): void => void stream.write(`${paint("bold", text)}\n\n`);
  const ended = await runLoop(service, { agent, secondOpinion, limits, dist: __dirname, checks, onStep });
  const snapshot = await service.snapshot().catch(() => undefined);
  const { verdict = null, next = null } = snapshot ?? {};
  if (json) printJson({ version: 1, ...loopJson(ended), verdict, next });
  else printSummary(ended, snapshot);
  exitWith(verdict && ended.stopped !== "needs_person" ? EXIT_BY_VERDICT[verdict] : EXIT.needs_person);
}

function dollars(text: string): number {
  const amount = Number(text.replace(/^\$/, ""));
  if (!(amount > 0 && amount < Infinity)) throw new InvalidArgumentError("Give an amount in US dollars, such as 5.");
  return amount;
}

export function addLoopCommand(program: Command): void {
  const minutes = minutesUpTo(LONGEST_MINUTES);
  withAgentOptions(program.command("loop"))
    .description("run an agent again and again, until the work is proven or a limit is reached")
    .option("--rounds <n>", "stop after this many rounds", wholeNumber, DEFAULT_LIMITS.rounds)
    .option("--minutes <n>", "stop after this long", minutes, DEFAULT_LIMITS.minutes)
    .option("--round-minutes <n>", "stop the agent of one round after this long", minutes, DEFAULT_LIMITS.roundMinutes)
    .option("--max-cost <dollars>", "stop once this much is spent, for an agent that reports its cost", dollars)
    .addOption(
      new Option(
        "--second-opinion [agent]",
        "once the work passes, ask this agent or the same one for a second opinion",
      ).choices(Object.keys(LOOP_AGENTS)),
    )
    .addOption(timeoutOption())
    .option("--json", "print JSON at the end, and all else to standard error")
    .option("-y, --yes", "do not ask")
    .action(loop);
}

const dim = (text: string): string => paint("dim", `  ${reflow(text)}`);

function roundLines(round: Round, isLast: boolean): string[] {
  const { work, result } = round;
  const line = oneLine(roundLine(round));
  if (!work) return [line];
  return [
    line,
    ...(result?.failure ? [dim(result.failure.text)] : []),
    ...(isLast && work.lastWords ? [dim(`Its last words: ${work.lastWords}`)] : []),
    ...(work.restored?.copy ? [dim(`The edited task is in ${work.restored.copy}`)] : []),
    dim(spentText(work.durationMs, work.usage) + (work.log ? `; log ${agentLogPath(work.log)}` : "")),
  ];
}

function headline(loop: Loop): string {
  if (loop.stopped) return endingText(loop);
  const { text, until } = activityOf(loop);
  return until ? `${text} ${toSecond(until)}` : text;
}

function offerOfEdit(loop: Loop, { file }: Snapshot): string[] {
  const copy = editsTakenOut(loop).at(-1)?.copy;
  const shown = copy && system.shellWord(shownPath(path.resolve(path.dirname(file), copy)));
  return shown ? [oneLine(`If the edit was yours, bring it back with: taskstate restore --from ${shown}`)] : [];
}

/** The last `most` rounds, and how the loop stands. */
export function loopLines(loop: Loop, snapshot: Snapshot | undefined, most = 10): string[] {
  const rounds = loop.rounds.filter(({ work }) => work ?? loop.stopped);
  const earlier = rounds.length - most;
  const advice = loop.isLatest ? adviceOn(loop, snapshot) : undefined;
  return [
    ...(earlier > 0 ? [paint("dim", `${count(earlier, "earlier round")}: see "taskstate log"`)] : []),
    ...rounds.slice(-most).flatMap((round) => roundLines(round, round === rounds.at(-1))),
    paint("bold", reflow(headline(loop))),
    ...(advice ? [advice] : []),
    ...(snapshot?.approvalState === "approved" && loop.isLatest ? offerOfEdit(loop, snapshot) : []),
  ];
}
