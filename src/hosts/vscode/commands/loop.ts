import * as vscode from "vscode";
import {
  commandOfAgent,
  commandsOf,
  DEFAULT_LIMITS,
  isLooping,
  LONGEST_MINUTES,
  LOOP_AGENTS,
  ownCommand,
  programOf,
  projectRoot,
  proposalText,
  TaskError,
  taskKeyOf,
  type AgentCommand,
  type Limits,
  type LoopAgent,
  type Snapshot,
} from "../../../core";
import type { Documents } from "../documents";
import type { Loops } from "../run/loops";
import type { Session } from "../session/session";
import type { TypedInBox } from "../session/typed";
import { askText, asLabel, settings, type Commands } from "../ui";
import { saveProject } from "../workspace";

const TITLE = "Run Agent Until Done";
const START = "Start";
const EDIT = "Edit Command...";

/** It is kept with the user's own state, which no project can write. */
const LAST_COMMAND = "lastLoopCommand";

function limitsInSettings({ mayReportCost }: AgentCommand): Limits {
  const maxCost = settings().get<unknown>("loop.maxCost");
  const limit = (name: Exclude<keyof Limits, "maxCost">, most: number): number => {
    const value = settings().get<unknown>(`loop.${name}`);
    return typeof value === "number" && value > 0 ? Math.min(value, most) : DEFAULT_LIMITS[name];
  };
  return {
    rounds: Math.ceil(limit("rounds", 1e6)),
    minutes: limit("minutes", LONGEST_MINUTES),
    roundMinutes: limit("roundMinutes", LONGEST_MINUTES),
    ...(mayReportCost && typeof maxCost === "number" && maxCost > 0 && { maxCost }),
  };
}

const askCommand = (typed: TypedInBox, value?: string): Thenable<string | undefined> =>
  askText({
    title: TITLE,
    value,
    typed,
    prompt: "The command that starts your agent. It gets the prompt on standard input.",
  });

/** A known agent is remembered by its name alone, since its command depends on the task. */
type LastAgent = AgentCommand & { isUsual?: boolean };

async function pickAgent(
  last: LastAgent | undefined,
  checks: string[],
  typed: TypedInBox,
): Promise<LastAgent | undefined> {
  const known = (Object.keys(LOOP_AGENTS) as LoopAgent[]).map((id) => ({
    label: LOOP_AGENTS[id].name,
    description: programOf(id) ? undefined : "not installed",
    agent: { ...commandOfAgent(id, checks), isUsual: true },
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
    title: TITLE,
    placeHolder: "Choose an agent. You will see its command before it starts.",
  });
  if (!choice || choice.agent) return choice?.agent;
  const command = await askCommand(typed);
  return command === undefined ? undefined : ownCommand(command);
}

export function loopCommands(session: Session, documents: Documents, loops: Loops, memory: vscode.Memento): Commands {
  async function agreedCommand({ folder, definition }: Snapshot): Promise<AgentCommand | undefined> {
    const typed = session.typed.box("agentCommand");
    let agent = await pickAgent(memory.get<LastAgent>(LAST_COMMAND), commandsOf(definition), typed);
    while (agent) {
      const text = proposalText(agent.command, projectRoot(folder), limitsInSettings(agent), definition.requiresProof);
      const choice = await documents.ask("Run the agent until the work is proven?", "Agent.txt", text, [START, EDIT]);
      if (choice === START) typed.keep(undefined);
      if (choice !== EDIT) return choice ? agent : undefined;
      const command: string | undefined = await askCommand(typed, agent.command);
      if (command !== undefined) agent = { ...agent, command, isUsual: false };
    }
    return undefined;
  }

  return {
    async loop() {
      const { service, snapshot } = await session.current();
      // This throws if the task cannot be looped, before the user is asked anything.
      service.looping.taskToLoop();
      const agent = await agreedCommand(snapshot);
      if (!agent) return;
      await memory.update(LAST_COMMAND, agent);
      await saveProject(service);
      if (taskKeyOf((await session.current()).snapshot) !== taskKeyOf(snapshot))
        throw new TaskError("Another task is on show by now. No agent was started.");
      await loops.run(snapshot, agent, limitsInSettings(agent));
    },

    async stopLoop() {
      if (loops.stop()) return;
      const { service, snapshot } = await session.current();
      if (!isLooping(snapshot)) throw new TaskError("No agent is running on this task.");
      // A loop in another window or terminal stops when it loses its lock.
      service.taking.breakLock();
    },

    showLoopOutput: async () => loops.showOutput((await session.current()).snapshot),
  };
}
