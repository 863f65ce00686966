import * as vscode from "vscode";
import {
  commandOfAgent,
  commandsOf,
  DEFAULT_LIMITS,
  isLooping,
  LONGEST_MINUTES,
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
import { settings, type Commands } from "../ui";
import { saveProject } from "../workspace";
import { EDIT, editCommand, pickAgent, type PickedAgent } from "./agent-picker";
import { agreedSecondAgent } from "./second-opinion";

const TITLE = "Run Agent Until Done";
const START = "Start";
const WITH_OPINION = "Start with a Second Opinion...";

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

export function loopCommands(session: Session, documents: Documents, loops: Loops, memory: vscode.Memento): Commands {
  async function agreedCommand({
    folder,
    definition,
  }: Snapshot): Promise<{ agent: PickedAgent; secondOpinion?: AgentCommand } | undefined> {
    const typed = session.typed.box("agentCommand");
    const commandOf = (name: LoopAgent): AgentCommand => commandOfAgent(name, commandsOf(definition));
    let agent = await pickAgent(TITLE, memory.get<PickedAgent>(LAST_COMMAND), commandOf, typed);
    while (agent) {
      const text = proposalText(agent.command, projectRoot(folder), limitsInSettings(agent), definition.requiresProof);
      const choice = await documents.ask("Run the agent until the work is proven?", "Agent.txt", text, [
        START,
        WITH_OPINION,
        EDIT,
      ]);
      if (!choice) return undefined;
      if (choice !== EDIT) {
        typed.keep(undefined);
        if (choice === START) return { agent };
        const secondOpinion = await agreedSecondAgent(
          session,
          documents,
          memory,
          definition,
          limitsInSettings(agent).roundMinutes,
        );
        return secondOpinion && { agent, secondOpinion };
      }
      agent = await editCommand(TITLE, agent, typed);
    }
    return undefined;
  }

  return {
    async loop() {
      const { service, snapshot } = await session.current();
      // This throws if the task cannot be looped, before the user is asked anything.
      service.looping.taskToLoop();
      const { agent, secondOpinion } = (await agreedCommand(snapshot)) ?? {};
      if (!agent) return;
      await memory.update(LAST_COMMAND, agent);
      await saveProject(service);
      if (taskKeyOf((await session.current()).snapshot) !== taskKeyOf(snapshot))
        throw new TaskError("Another task is on show by now. No agent was started.");
      await loops.run(snapshot, { agent, secondOpinion, limits: limitsInSettings(agent) });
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
