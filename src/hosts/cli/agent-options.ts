import { Option, type Command } from "commander";
import { LOOP_AGENTS, ownCommand, TaskError, type AgentCommand, type LoopAgent } from "../../core";

export interface AgentOptions {
  agent?: LoopAgent;
  command?: string;
}

export const withAgentOptions = (command: Command): Command =>
  command
    .argument("[arguments...]", "after --, more arguments for the agent of --agent")
    .addOption(new Option("--agent <name>", "the agent").choices(Object.keys(LOOP_AGENTS)).conflicts("command"))
    .option("--command <command>", "any other command; it gets the prompt on standard input");

/** `commandOf` gives the command of an agent that is known by name. */
export function agentOf(
  { agent, command }: AgentOptions,
  agentArguments: string[],
  commandOf: (agent: LoopAgent, more: string[]) => AgentCommand,
): AgentCommand {
  if (agent) return commandOf(agent, agentArguments);
  if (command === undefined)
    throw new TaskError(`Choose an agent with --agent (${Object.keys(LOOP_AGENTS).join(", ")}), or give --command.`);
  if (agentArguments.length > 0) throw new TaskError("Put the whole command in quotes after --command.");
  return ownCommand(command);
}
