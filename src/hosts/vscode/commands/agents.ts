import fs from "node:fs";
import path from "node:path";
import * as vscode from "vscode";
import {
  draftPrompt,
  installLauncher,
  launcherFile,
  listed,
  projectRoot,
  relativePath,
  TaskError,
  testCommandsIn,
} from "../../../core";
import { applyPlan, planConnect, planDisconnect, planText, type Rewrite } from "../../connect/connect";
import { ADVICE, connections } from "../../connect/status";
import { AGENTS, isAgent, PROTOCOLS, type Agent } from "../../hooks/protocols";
import type { Documents } from "../documents";
import { placeForTask } from "../panel/new-task";
import type { Session } from "../session/session";
import { askText, tell, type Commands } from "../ui";
import { folderOf } from "../workspace";
import { copyPrompt } from "./prompts";
import { pickFolder } from "./tasks";

async function pickAgent(
  session: Session,
  title: string,
  onlyConnected: boolean,
  given?: unknown,
): Promise<{ agent: Agent; root: string } | undefined> {
  if (!vscode.workspace.isTrusted) throw new TaskError("Agents cannot be connected in Restricted Mode.");
  const folder = session.exists && session.file ? folderOf(session.file) : await pickFolder();
  if (!folder) return undefined;
  const root = session.state.worktree?.root ?? projectRoot(folder);
  if (typeof given === "string" && isAgent(given)) return { agent: given, root };
  const connected = connections(root).map(({ agent }) => agent);
  const items = (onlyConnected ? connected : AGENTS).map((agent) => ({
    agent,
    root,
    label: PROTOCOLS[agent].name,
    description: connected.includes(agent) ? "connected" : undefined,
  }));
  return vscode.window.showQuickPick(items, {
    title,
    placeHolder: "Choose an agent. You will see the changes before they are written.",
    ignoreFocusOut: true,
  });
}

const ABOUT_COMMAND = `# The long command only starts Task State's own CLI, and does nothing where that is not installed.
# It is written so that both sh and PowerShell can run it, since your team shares these files.
`;

async function agreed(documents: Documents, root: string, plan: Rewrite[], button: string): Promise<boolean> {
  const question = `Write ${plan.map(({ file }) => file).join(", ")} in ${root}?`;
  const text = (button === "Connect" ? ABOUT_COMMAND : "") + planText(plan);
  return plan.length === 0 || (await documents.ask(question, `${button}.diff`, text, [button])) !== undefined;
}

async function connect(session: Session, documents: Documents, dist: string, agent?: unknown): Promise<void> {
  const choice = await pickAgent(session, "Connect Agent", false, agent);
  if (!choice) return;
  const plan = planConnect(choice.agent, choice.root);
  if (!(await agreed(documents, choice.root, plan, "Connect"))) return;
  installLauncher(dist);
  await applyPlan(choice.agent, choice.root, plan);
  tell(`${PROTOCOLS[choice.agent].name} is connected. ${ADVICE[choice.agent]}`);
}

async function disconnect(session: Session, documents: Documents): Promise<void> {
  const choice = await pickAgent(session, "Disconnect Agent", true);
  if (!choice) return;
  const plan = planDisconnect(choice.agent, choice.root);
  if (!(await agreed(documents, choice.root, plan, "Disconnect"))) return;
  await applyPlan(choice.agent, choice.root, plan);
  tell(`${PROTOCOLS[choice.agent].name} is disconnected.`);
}

/** After an update, or on a teammate's first visit, the copy of the CLI that agents call is brought up to date. */
export function refreshLauncher(session: Session, dist: string): void {
  if (fs.existsSync(launcherFile()) || (session.state.trusted && session.state.agents.length > 0))
    installLauncher(dist);
  if (session.state.trusted) offerUpgrade(session);
}

/** The hook commands are in the project's files, so they are not replaced without a yes. */
function offerUpgrade(session: Session): void {
  const outdated = session.state.agents.filter(({ isOutdated }) => isOutdated);
  if (outdated.length === 0) return;
  const names = outdated.map(({ name }) => name);
  tell(`The hooks for ${listed(names, 5)} are from an earlier release, and fail on some systems.`, {
    "Update Hooks": async () => {
      for (const { agent } of outdated) await vscode.commands.executeCommand("taskState.connect", agent);
    },
  });
}

export function agentCommands(session: Session, documents: Documents, dist: string): Commands {
  return {
    connect: (agent?: unknown) => connect(session, documents, dist, agent),
    disconnect: () => disconnect(session, documents),

    async draftTask() {
      const typed = session.typed.box("draftTask");
      const request = await askText({
        title: "Draft Task with Agent",
        prompt: "What do you want done? The agent writes the task, and you approve it.",
        typed,
      });
      const folder = request && (await pickFolder());
      const file = folder && (await placeForTask(session, folder, request));
      if (!request || !file) return;
      await copyPrompt(
        "Drafting Prompt",
        draftPrompt(request, relativePath(folderOf(file), file), testCommandsIn(path.dirname(file))[0]),
        documents,
      );
      typed.keep(undefined);
    },
  };
}
