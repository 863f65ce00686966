// Most agents do not tell an MCP server or a command which conversation calls it. The hook just before the call knows,
// and leaves a note.
import path from "node:path";
import { stateHome } from "../../../core";
import { Marks } from "../marks";
import { Conversation, isSameProject } from "./conversation";

/** A call may wait for the user's permission. A note that is older was for a call that never came. */
const LONGEST_WAIT_MS = 10 * 60_000;

/** In place of a tool's name, for a shell command that calls `taskstate`. */
export const SHELL_COMMAND = "command";

export interface Announcer {
  conversation: Conversation;
  cwd: string;
}

const notes = (): Marks => new Marks(path.join(stateHome(), "calls"));

export function announce(tool: string, { conversation, cwd }: Announcer): void {
  notes().set(`${tool}.${conversation.name}`, cwd);
}

export function withdraw(tool: string, conversation: Conversation): void {
  notes().take(`${tool}.${conversation.name}`);
}

/** Takes back a conversation's notes, and any that are too old. */
export function withdrawAll(conversation: Conversation): void {
  const all = notes();
  for (const name of all.names())
    if (name.endsWith(`.${conversation.name}`) || Date.now() - all.timeOf(name) > LONGEST_WAIT_MS) all.take(name);
}

/** The conversations that are about to call a tool in the project around `folder`, the latest first. */
export function announced(tool: string, folder: string): Announcer[] {
  const all = notes();
  return all
    .names()
    .filter((name) => name.startsWith(`${tool}.`) && Date.now() - all.timeOf(name) <= LONGEST_WAIT_MS)
    .sort((one, other) => all.timeOf(other) - all.timeOf(one))
    .map((name) => ({ conversation: new Conversation(name.slice(tool.length + 1)), cwd: all.get(name) ?? "" }))
    .filter(({ cwd }) => cwd !== "" && isSameProject(cwd, folder));
}
