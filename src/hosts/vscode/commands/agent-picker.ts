import * as vscode from "vscode";
import { LOOP_AGENTS, ownCommand, programOf, type AgentCommand, type LoopAgent } from "../../../core";
import type { TypedInBox } from "../session/typed";
import { askText, asLabel } from "../ui";

export const EDIT = "Edit Command...";

/** A known agent is remembered by its name alone, since its command depends on the task. */
export type PickedAgent = AgentCommand & { isUsual?: boolean };

const askCommand = (title: string, typed: TypedInBox, value?: string): Thenable<string | undefined> =>
  askText({ title, value, typed, prompt: "The command that starts your agent. It gets the prompt on standard input." });

export async function editCommand(title: string, agent: PickedAgent, typed: TypedInBox): Promise<PickedAgent> {
  const command = await askCommand(title, typed, agent.command);
  return command === undefined ? agent : { ...agent, command, isUsual: false };
}

/** The one that was used `last` comes first. */
export async function pickAgent(
  title: string,
  last: PickedAgent | undefined,
  commandOf: (name: LoopAgent) => AgentCommand,
  typed: TypedInBox,
): Promise<PickedAgent | undefined> {
  const known = (Object.keys(LOOP_AGENTS) as LoopAgent[]).map((id) => ({
    label: LOOP_AGENTS[id].name,
    description: programOf(id) ? undefined : "not found",
    agent: { ...commandOf(id), isUsual: true },
  }));
  const isLast = ({ agent }: { agent: AgentCommand }): boolean =>
    agent.command === last?.command || (last?.isUsual === true && agent.name === last.name);
  const own =
    last && !known.some(isLast) ? [{ label: asLabel(last.command), description: "used last", agent: last }] : [];
  const installed = known.filter(({ description }) => !description);
  const items: (vscode.QuickPickItem & { agent?: AgentCommand })[] = [
    ...own,
    ...installed.toSorted((a, b) => Number(isLast(b)) - Number(isLast(a))),
    { label: "Another Command..." },
    ...known.filter((item) => !installed.includes(item)),
  ];
  const choice = await vscode.window.showQuickPick(items, {
    title,
    placeHolder: "Choose an agent. You will see its command before it starts.",
  });
  if (!choice || choice.agent) return choice?.agent;
  const command = await askCommand(title, typed);
  return command === undefined ? undefined : ownCommand(command);
}
