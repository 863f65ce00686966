import * as vscode from "vscode";
import { TaskError } from "../../../core/common/errors";
import { projectRoot } from "../../../core/places";
import { installLauncher } from "../../../core/prompt/io/launcher";
import { applyPlan, planConnect, planDisconnect, planText, type Rewrite } from "../../connect/connect";
import { ADVICE, connections } from "../../connect/status";
import { AGENTS, isAgent, PROTOCOLS, type Agent } from "../../hooks/protocols";
import { folderOf } from "../catalog";
import type { Documents } from "../documents";
import type { Session } from "../session";
import { tell } from "../ui";
import { pickFolder } from "./tasks";

async function choose(
  session: Session,
  title: string,
  onlyConnected: boolean,
  given?: unknown,
): Promise<{ agent: Agent; root: string } | undefined> {
  if (!vscode.workspace.isTrusted) throw new TaskError("Agents cannot be connected in Restricted Mode.");
  const folder = session.exists && session.file ? folderOf(session.file) : await pickFolder();
  if (!folder) return undefined;
  const root = projectRoot(folder);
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
  });
}

async function agreed(documents: Documents, plan: Rewrite[], button: string): Promise<boolean> {
  const question = `Write these changes to ${plan.map(({ file }) => file).join(", ")}?`;
  return plan.length === 0 || (await documents.ask(question, `${button}.diff`, planText(plan), [button])) !== undefined;
}

export async function connect(session: Session, documents: Documents, dist: string, agent?: unknown): Promise<void> {
  const choice = await choose(session, "Connect Agent", false, agent);
  if (!choice) return;
  const plan = planConnect(choice.agent, choice.root);
  if (!(await agreed(documents, plan, "Connect"))) return;
  installLauncher(dist);
  await applyPlan(choice.agent, choice.root, plan);
  tell(`${PROTOCOLS[choice.agent].name} is connected. ${ADVICE[choice.agent]}`);
}

export async function disconnect(session: Session, documents: Documents): Promise<void> {
  const choice = await choose(session, "Disconnect Agent", true);
  if (!choice) return;
  const plan = planDisconnect(choice.agent, choice.root);
  if (!(await agreed(documents, plan, "Disconnect"))) return;
  await applyPlan(choice.agent, choice.root, plan);
  tell(`${PROTOCOLS[choice.agent].name} is disconnected.`);
}
