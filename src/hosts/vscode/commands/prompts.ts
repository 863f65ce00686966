import * as vscode from "vscode";
import {
  installedCommand,
  isDefaultTask,
  needsAccess,
  projectFolderOf,
  projectRoot,
  withFile,
  type Access,
  type Target,
} from "../../../core";
import type { Documents } from "../documents";
import type { Session } from "../session/session";
import { tell, type Commands } from "../ui";
import { folderOf } from "../workspace";

const OPEN_CHAT = "workbench.action.chat.open";

/** Fills the chat's input and leaves the sending to the user. The prompt is on the clipboard either way. */
async function fillChat(prompt: string): Promise<void> {
  await vscode.env.clipboard.writeText(prompt);
  if ((await vscode.commands.getCommands(true)).includes(OPEN_CHAT))
    await vscode.commands.executeCommand(OPEN_CHAT, { query: prompt, isPartialQuery: true });
  else tell("This editor has no chat to fill. The prompt is on the clipboard.");
}

export async function copyPrompt(
  what: string,
  prompt: string,
  documents: Documents,
  chat = "your agent's chat",
): Promise<void> {
  await vscode.env.clipboard.writeText(prompt);
  tell(`The ${what.toLowerCase()} is copied. Paste it into ${chat}.`, {
    Preview: () => documents.show(`${what}.md`, prompt),
    "Open in Chat": () => fillChat(prompt),
  });
}

/** The prompt may be pasted into any agent, so it names a command even where one is connected. */
async function accessTo(file: string, folder: string, session: Session, dist: string): Promise<Access> {
  const { agents, trusted } = session.state;
  const program = installedCommand(trusted ? dist : undefined);
  // A connected agent's tools would act on another task.
  if (!(await isDefaultTask(folder, file))) return { command: program && withFile(program, folder, file) };
  return { hasTools: agents.length > 0, command: program };
}

export function promptCommands(session: Session, documents: Documents, dist: string): Commands {
  const prompt = async (only?: Target): Promise<string> => {
    const { service, snapshot } = await session.current();
    const isInWindow = !session.state.worktree && service.folder === projectFolderOf(service.file);
    const folder = isInWindow ? folderOf(service.file) : projectRoot(service.folder);
    const access = needsAccess(snapshot) ? await accessTo(service.file, folder, session, dist) : {};
    return service.prompt(folder, access, only);
  };
  const copy = async (only?: Target): Promise<void> => {
    const text = await prompt(only);
    const { worktree } = session.state;
    await copyPrompt(
      "Restart Prompt",
      text,
      documents,
      worktree ? `the chat of the agent in ${worktree.name}` : undefined,
    );
  };
  return {
    resume: () => copy(),
    async addChecks() {
      const { service } = await session.current();
      await copyPrompt("Prompt for Checks", service.checksPrompt(folderOf(service.file)), documents);
    },
    resumeItem: (target: Target) => copy(target),
  };
}
