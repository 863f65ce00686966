import * as vscode from "vscode";
import {
  commandForOpinion,
  commandsOf,
  OPINION_MINUTES,
  opinionProposal,
  outcomeText,
  spentText,
  TaskError,
  taskKeyOf,
  visible,
  type AgentCommand,
  type Definition,
  type LoopAgent,
  type TaskService,
} from "../../../core";
import type { Documents } from "../documents";
import { runOptions } from "../run/series";
import { OutputTerminal, styled } from "../run/terminal";
import type { Session } from "../session/session";
import { asNotification, tell, type Commands } from "../ui";
import { saveProject } from "../workspace";
import { EDIT, editCommand, pickAgent, type PickedAgent } from "./agent-picker";
import { copyPrompt } from "./prompts";

const TITLE = "Second Opinion";
const ASK = "Ask";

/** It is kept with the user's own state, which no project can write. */
const LAST_COMMAND = "lastOpinionCommand";

/** Has the person pick an agent and agree to its command. */
export async function agreedSecondAgent(
  session: Session,
  documents: Documents,
  memory: vscode.Memento,
  definition: Definition,
  minutes: number,
): Promise<AgentCommand | undefined> {
  const typed = session.typed.box("opinionCommand");
  const commandOf = (name: LoopAgent): AgentCommand => commandForOpinion(name, commandsOf(definition));
  let agent = await pickAgent(TITLE, memory.get<PickedAgent>(LAST_COMMAND), commandOf, typed);
  while (agent) {
    const text = opinionProposal(agent.command, minutes);
    const choice = await documents.ask("Ask this agent for a second opinion?", "Agent.txt", text, [ASK, EDIT]);
    if (!choice) return undefined;
    if (choice === ASK) break;
    agent = await editCommand(TITLE, agent, typed);
  }
  if (!agent) return undefined;
  typed.keep(undefined);
  await memory.update(LAST_COMMAND, agent);
  return agent;
}

export function opinionCommands(session: Session, documents: Documents, memory: vscode.Memento): Commands {
  let running: AbortController | undefined;
  const terminal = new OutputTerminal(() => running?.abort(), TITLE);

  const ask = (service: TaskService, agent: AgentCommand, abort: AbortController): Thenable<void> =>
    vscode.window.withProgress(
      { location: vscode.ProgressLocation.Notification, title: TITLE, cancellable: true },
      (progress, cancelling) => {
        cancelling.onCancellationRequested(() => abort.abort());
        terminal.begin(false);
        const checks = runOptions(service, abort.signal, {
          write: ({ text }) => terminal.write(text),
          advance: () => undefined,
          log: (line) => session.log.info(line),
        });
        const onStep = (text: string): void => {
          progress.report({ message: asNotification(text) });
          terminal.write(`${styled("bold", visible(text))}\n`);
        };
        return service.opinions.ask(agent, { minutes: OPINION_MINUTES, checks, onStep });
      },
    );

  return {
    async secondOpinion() {
      const { service, snapshot } = await session.current();
      const agent = await agreedSecondAgent(session, documents, memory, snapshot.definition, OPINION_MINUTES);
      if (!agent) return;
      await saveProject(service);
      if (running) throw new TaskError("A second opinion is still on its way.");
      running = new AbortController();
      try {
        await ask(service, agent, running);
      } finally {
        running = undefined;
      }
      const opinion = (await service.snapshot()).opinions.at(-1);
      if (opinion) tell(`${outcomeText(opinion)} (${spentText(opinion.durationMs, opinion.usage)})`);
      await session.refresh();
      const { screen, snapshot: shown } = session.state;
      // A dispute is a new finding, which would leave the review out of date.
      if (opinion?.dispute && screen?.name === "review" && shown && taskKeyOf(shown) === taskKeyOf(snapshot))
        await session.window.execute("taskState.review");
    },

    async copyOpinionRequest() {
      const request = await (await session.current()).service.opinions.request();
      await copyPrompt("Request", request, documents, "a new chat. Then run the acceptance tests");
    },
  };
}
