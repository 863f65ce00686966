import fs from "node:fs";
import path from "node:path";
import * as vscode from "vscode";
import { applyPlan, planConnect, planDisconnect, planText, type Rewrite } from "../../agents/connect/connect";
import { installLauncher, launcherFile } from "../../agents/connect/launcher";
import { ADVICE, connections } from "../../agents/connect/status";
import { AGENTS, HOSTS, type Agent } from "../../agents/hosts";
import { draftPrompt } from "../../judge/draft-prompt";
import { TaskError } from "../../task/errors";
import { projectRoot, relativePath } from "../../workspace/paths";
import { testCommandsIn } from "../../workspace/project";
import { folderOf } from "../catalog";
import type { Documents } from "../documents";
import type { Session } from "../session";
import { askText, tell } from "../ui";
import type { Commands } from "./register";
import { copyPrompt } from "./resume";
import { pickFolder, placeForTask } from "./tasks";

/** After an update, or on a teammate's first visit, the copy of the CLI that agents call is brought up to date. */
export function refreshLauncher(session: Session, dist: string): void {
  if (fs.existsSync(launcherFile()) || (session.state.trusted && session.state.agents.length > 0))
    installLauncher(dist);
}

export function agentCommands(session: Session, documents: Documents, dist: string): Commands {
  async function choose(title: string, onlyConnected: boolean): Promise<{ agent: Agent; root: string } | undefined> {
    if (!vscode.workspace.isTrusted) throw new TaskError("Agents cannot be connected in Restricted Mode.");
    const folder = session.exists && session.service ? folderOf(session.service.file) : await pickFolder();
    if (!folder) return undefined;
    const root = projectRoot(folder);
    const connected = connections(root).map(({ agent }) => agent);
    const items = (onlyConnected ? connected : AGENTS).map((agent) => ({
      agent,
      root,
      label: HOSTS[agent].name,
      description: connected.includes(agent) ? "connected" : undefined,
    }));
    return vscode.window.showQuickPick(items, {
      title,
      placeHolder: "Choose an agent. You will see the changes before they are written.",
    });
  }

  async function agreed(plan: Rewrite[], button: string): Promise<boolean> {
    const question = `Write these changes to ${plan.map(({ file }) => file).join(", ")}?`;
    return (
      plan.length === 0 || (await documents.ask(question, `${button}.diff`, planText(plan), [button])) !== undefined
    );
  }

  return {
    async connect() {
      const choice = await choose("Connect Agent", false);
      const plan = choice && planConnect(choice.agent, choice.root);
      if (!choice || !plan || !(await agreed(plan, "Connect"))) return;
      installLauncher(dist);
      await applyPlan(choice.agent, choice.root, plan);
      tell(`${HOSTS[choice.agent].name} is connected. ${ADVICE[choice.agent]}`);
    },

    async disconnect() {
      const choice = await choose("Disconnect Agent", true);
      const plan = choice && planDisconnect(choice.agent, choice.root);
      if (choice && plan && (await agreed(plan, "Disconnect"))) await applyPlan(choice.agent, choice.root, plan);
    },

    async draftTask() {
      const request = await askText({
        title: "Draft Task with Agent",
        prompt: "What do you want done? The agent writes the contract, and you approve it.",
      });
      const file = request && (await placeForTask(session, request));
      if (request && file)
        await copyPrompt(
          "Drafting Prompt",
          draftPrompt(request, relativePath(folderOf(file), file), testCommandsIn(path.dirname(file))[0]),
          documents,
        );
    },
  };
}
