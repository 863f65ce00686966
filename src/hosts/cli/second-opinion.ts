import type { Command } from "commander";
import {
  agentLogPath,
  commandForOpinion,
  LONGEST_MINUTES,
  OPINION_MINUTES,
  opinionJson,
  opinionProposal,
  opinionText,
  patchPath,
  printable,
  spentText,
  type JudgedOpinion,
} from "../../core";
import { agentOf, withAgentOptions, type AgentOptions } from "./agent-options";
import { consent, refuseAgents } from "./ask";
import { EXIT, minutesUpTo, serviceFor, timeoutOption } from "./options";
import { verdictLines } from "./result-text";
import { terminalOptions } from "./run-checks";
import { exitWith, oneLine, paint, printJson, terminal, write } from "./terminal";

interface Options extends AgentOptions {
  minutes: number;
  timeout: number;
  print?: boolean;
  json?: boolean;
  yes?: boolean;
}

export function opinionLines(opinion: JudgedOpinion): string[] {
  const { dispute, finding, answer, durationMs, usage, log } = opinion;
  const isOpen = dispute !== null && finding !== null;
  const facts = [
    spentText(durationMs, usage),
    log && `log ${agentLogPath(log)}`,
    isOpen && `patch ${patchPath(dispute.run)}`,
  ];
  return [
    oneLine(opinionText(opinion)),
    ...(isOpen ? dispute.text.split("\n").map((line) => `  | ${printable(line)}`) : []),
    ...(isOpen ? answer.map((line) => `  Noted since: ${oneLine(line)}`) : []),
    paint("dim", `  ${facts.filter(Boolean).join("; ")}`),
  ];
}

async function secondOpinion(agentArguments: string[], options: Options, command: Command): Promise<void> {
  if (!options.print) refuseAgents();
  const service = await serviceFor(command);
  const request = await service.opinions.request();
  if (options.print) return write(printable(request).trimEnd());
  const checks = service.history().approvedCommands;
  const agent = agentOf(options, agentArguments, (name, more) => commandForOpinion(name, checks, more));
  const stream = options.json ? terminal().stderr : terminal().stdout;
  stream.write(`${printable(service.mask(opinionProposal(agent.command, options.minutes)))}\n\n`);
  await consent("Start the agent?", options);
  await service.opinions.ask(agent, {
    minutes: options.minutes,
    checks: terminalOptions(service.mask, options.timeout, { stream }),
    onStep: (text) => void stream.write(`${paint("bold", text)}\n\n`),
  });
  const snapshot = await service.snapshot();
  const opinion = snapshot.opinions.at(-1);
  if (options.json) printJson({ version: 1, ...(opinion && opinionJson(opinion)) });
  else write(["", ...(opinion ? opinionLines(opinion) : []), "", ...verdictLines(snapshot)].join("\n"));
  if (opinion?.dispute) exitWith(EXIT.work_open);
  else if (!opinion || opinion.mishap) exitWith(EXIT.needs_person);
}

export function addSecondOpinionCommand(program: Command): void {
  withAgentOptions(program.command("second-opinion"))
    .description("have another agent look, in a copy, for a test of the criteria that fails")
    .option("--minutes <n>", "stop the agent after this long", minutesUpTo(LONGEST_MINUTES), OPINION_MINUTES)
    .option("--print", "only print the request, to paste into a chat")
    .addOption(timeoutOption())
    .option("--json", "print JSON at the end, and all else to standard error")
    .option("-y, --yes", "do not ask")
    .action(secondOpinion);
}
