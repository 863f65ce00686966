import * as vscode from "vscode";
import { folderOf } from "../catalog";
import type { Documents } from "../documents";
import type { Session } from "../session";
import { tell } from "../ui";
import type { Commands } from "./register";

const OPEN_CHAT = "workbench.action.chat.open";

/** Fills the chat's input and leaves the sending to the user. The prompt is on the clipboard either way. */
async function fillChat(prompt: string): Promise<void> {
  await vscode.env.clipboard.writeText(prompt);
  if ((await vscode.commands.getCommands(true)).includes(OPEN_CHAT))
    await vscode.commands.executeCommand(OPEN_CHAT, { query: prompt, isPartialQuery: true });
  else tell("This editor has no chat to fill. The prompt is on the clipboard.");
}

export async function copyPrompt(what: string, prompt: string, documents: Documents): Promise<void> {
  await vscode.env.clipboard.writeText(prompt);
  tell(`The ${what.toLowerCase()} is copied. Paste it into your agent's chat.`, {
    Preview: () => documents.show(`${what}.md`, prompt),
    "Open in Chat": () => fillChat(prompt),
  });
}

export function resumeCommands(session: Session, documents: Documents): Commands {
  const prompt = async (): Promise<string> => {
    const { service } = await session.current();
    return service.prompt(folderOf(service.file));
  };
  return {
    resume: async () => copyPrompt("Restart Prompt", await prompt(), documents),
    previewPrompt: async () => documents.show("Restart Prompt.md", await prompt()),
    resumeInChat: async () => fillChat(await prompt()),
  };
}
