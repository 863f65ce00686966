// Which task an MCP call or a command of an agent is for.
import path from "node:path";
import { environment, fieldsOf, gitRoot, locateTask, resolveTask, stringIn, TaskService } from "../../../core";
import type { Agent } from "../protocols";
import { ACTS } from "./acts";
import { announced, SHELL_COMMAND, withdraw, type Announcer } from "./calls";
import { Conversation, hooksAreOff, inCheckoutOf, isSameProject } from "./conversation";
import { holdsOpenTask, keptTask } from "./own-task";

/** The variables in which agents give their children the id that their hooks get. */
const SESSION_VARIABLES: [Agent, string][] = [
  ["claude", "CLAUDE_CODE_SESSION_ID"],
  ["codex", "CODEX_SESSION_ID"],
  ["codex", "CODEX_THREAD_ID"],
  ["copilot", "COPILOT_AGENT_SESSION_ID"],
  ["cursor", "CURSOR_CONVERSATION_ID"],
];

/** An agent that another one started has the variables of both. The one that called a tool last is the inner one. */
function namedConversation(folder: string, codexSession?: string): Conversation | undefined {
  return SESSION_VARIABLES.flatMap(([agent, variable]) => {
    const session = (agent === "codex" ? codexSession : undefined) ?? environment()[variable];
    return session ? Conversation.of(agent, session, folder) : [];
  })
    .filter(({ marks }) => marks.get("task") !== undefined || marks.timeOf(ACTS) > 0)
    .sort((one, other) => other.marks.timeOf(ACTS) - one.marks.timeOf(ACTS))[0];
}

function fileKeptBy({ conversation, cwd }: Announcer): string | undefined {
  const file = keptTask(conversation, cwd)?.service.file;
  return file && isSameProject(path.dirname(file), cwd) ? file : undefined;
}

export function conversationOfCommand(cwd: string, isAgent: boolean): Conversation | undefined {
  if (hooksAreOff()) return undefined;
  return namedConversation(cwd) ?? (isAgent ? announced(SHELL_COMMAND, cwd)[0]?.conversation : undefined);
}

/** The task of the conversation that runs this command, else the one in use. */
export async function taskForCommand(cwd: string, isAgent: boolean): Promise<string | undefined> {
  const conversation = conversationOfCommand(cwd, isAgent);
  const first = conversation?.firstFolder;
  // After `cd packages/api`, a command means the task of that folder, if it has its own.
  const nearest = first && locateTask(cwd);
  const hasOwnTask = nearest && nearest !== locateTask(inCheckoutOf(first, cwd));
  const kept = conversation && !hasOwnTask ? fileKeptBy({ conversation, cwd }) : undefined;
  return kept ?? resolveTask(cwd);
}

export interface CallTarget {
  file: string | undefined;
  /** The folder whose code the call is about. */
  folder: string;
  /** Undefined if the caller is not known. */
  conversation: Conversation | undefined;
}

/** One MCP server may serve one conversation, or all those of an editor's window. */
export class ServerCallers {
  private last: Announcer | undefined;
  /** With no hooks to tell conversations apart, the server keeps the task that it began with. */
  private first: string | undefined;

  /** `picked` is the task that the editor shows, which counts for a caller that has none of its own. */
  constructor(
    private readonly folder: string,
    private readonly picked: string | undefined,
  ) {
    this.first = picked ?? locateTask(folder);
  }

  /** Whether a call was for another task than a new conversation would get. */
  async differsFromPick({ file, folder }: CallTarget): Promise<boolean> {
    const inUse = await resolveTask(folder);
    return file !== undefined && inUse !== undefined && file !== this.picked && inUse !== file;
  }

  async targetOf(tool: string, meta: unknown): Promise<CallTarget> {
    const caller = hooksAreOff() ? undefined : this.callerOf(tool, meta);
    const isElsewhere = caller && gitRoot(caller.cwd) !== gitRoot(this.home);
    const folder = isElsewhere ? (gitRoot(caller.cwd) ?? this.folder) : this.folder;
    const kept = caller && fileKeptBy(caller);
    if (kept) return { file: kept, folder, conversation: caller.conversation };
    if (caller || !this.first || !holdsOpenTask(new TaskService(this.first)))
      this.first = this.picked ?? (await resolveTask(folder));
    return { file: this.first, folder, conversation: caller?.conversation };
  }

  /** The caller's later calls are for the task that it has taken. */
  takeUp(file: string, { conversation, folder }: CallTarget): void {
    if (conversation) conversation.takeUp(file, folder);
    else this.first = file;
  }

  private get home(): string {
    return this.picked ? path.dirname(this.picked) : this.folder;
  }

  /** A hook's note beats the environment, which still names the old conversation after Claude's `/clear`. */
  private callerOf(tool: string, meta: unknown): Announcer | undefined {
    const codexSession = stringIn(fieldsOf(fieldsOf(meta)["x-codex-turn-metadata"]), "session_id");
    const named = namedConversation(this.folder, codexSession);
    const waiting = announced(tool, this.home);
    const noteOf = (conversation: Conversation | undefined): Announcer | undefined =>
      waiting.find((caller) => caller.conversation.name === conversation?.name);
    // Codex names the conversation in each call, so no other's note is meant.
    const isCertain = codexSession !== undefined;
    let noted = noteOf(named);
    if (!isCertain) noted ??= noteOf(this.last?.conversation) ?? waiting[0];
    if (noted) withdraw(tool, noted.conversation);
    const isLastRight = this.last && (!isCertain || this.last.conversation.name === named?.name);
    if (noted) this.last = noted;
    else if (!isLastRight) this.last = named && { conversation: named, cwd: this.folder };
    return this.last;
  }
}
