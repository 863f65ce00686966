import fs from "node:fs";
import path from "node:path";
import { resolveTask, TaskService, type OpenTask } from "../../../core";
import { nameFor } from "../marks";
import type { Conversation } from "./conversation";

export interface OwnTask {
  service: TaskService;
  /** The conversation's approved task, where its file is now gone or broken, or holds another task. */
  dropped?: OpenTask;
}

/** The approved task that a conversation last saw in a file, and the last approval or ending there at that time. */
interface Seen {
  name: string;
  lastDecision: number;
}

const seenMark = (file: string): string => `seen-${nameFor(file)}`;

function seenIn({ marks }: Conversation, file: string): Seen | undefined {
  const text = marks.get(seenMark(file));
  return text ? (JSON.parse(text) as Seen) : undefined;
}

/** A person who approves or ends a task in that file knows what it holds, so nothing was dropped unseen. */
function droppedFrom(service: TaskService, conversation: Conversation): OpenTask | undefined {
  const seen = seenIn(conversation, service.file);
  if (!seen) return undefined;
  const { tasks, lastDecision } = service.openTasks();
  return lastDecision === seen.lastDecision
    ? tasks.find(({ name, isInFile }) => name === seen.name && !isInFile)
    : undefined;
}

/** Whether the file is there, with a task that no person has ended. */
export function holdsOpenTask(service: TaskService): boolean {
  const reading = service.read();
  return reading !== undefined && (Boolean(reading.error) || !service.history().status.ended);
}

/** The task that a conversation keeps, whatever is picked elsewhere. It has none once a person has ended that. */
export function keptTask(conversation: Conversation, cwd: string): OwnTask | undefined {
  const file = conversation.taskFile(cwd);
  if (!file) return undefined;
  const service = new TaskService(file, { from: cwd });
  // A worktree that was removed took its task with it.
  const isWorktreeGone = !fs.existsSync(conversation.firstFolder ?? path.dirname(file)) && !fs.existsSync(file);
  const dropped = isWorktreeGone ? undefined : droppedFrom(service, conversation);
  return dropped || holdsOpenTask(service) ? { service, dropped } : undefined;
}

const wasApproved = (file: string): boolean => new TaskService(file).restoring.isPossible;

/** Notes which approved task the file holds, so that a later hook can tell when it no longer does. */
function noteSeen(conversation: Conversation, service: TaskService): void {
  const { tasks, lastDecision } = service.openTasks();
  const name = tasks.find(({ isInFile }) => isInFile)?.name;
  if (name === undefined) return;
  const before = seenIn(conversation, service.file);
  // A person approved the next task in the same file, and what the conversation did before is not work on that.
  if (before && before.name !== name) conversation.marks.set("since", String(lastDecision));
  conversation.marks.set(seenMark(service.file), JSON.stringify({ name, lastDecision } satisfies Seen));
}

/** The task that a hook is about: the one kept, else the one in use, which is kept from then on. */
export async function ownTask(conversation: Conversation, cwd: string, given?: string): Promise<OwnTask | undefined> {
  if (given && given !== conversation.taskFile(cwd)) conversation.keep(given, cwd);
  let own = keptTask(conversation, cwd);
  if (!own) {
    const file = given ?? (await resolveTask(cwd, wasApproved));
    const service = file ? new TaskService(file, { from: cwd }) : undefined;
    if (!service || !holdsOpenTask(service)) return undefined;
    noteEnding(conversation, cwd);
    conversation.keep(service.file, cwd);
    own = { service };
  }
  if (!own.dropped) noteSeen(conversation, own.service);
  return own;
}

/** What a conversation did for a task that has ended is not work on its next one. */
function noteEnding(conversation: Conversation, cwd: string): void {
  const file = conversation.taskFile(cwd);
  const earlier = file ? new TaskService(file) : undefined;
  const reading = earlier?.read();
  const ended = reading && !reading.error ? earlier?.history().status.ended : undefined;
  if (ended?.at) conversation.marks.set("since", String(Date.parse(ended.at)));
}

/** A dropped task, read as if its file still had the approved text. It is only for reading. */
export const asApproved = ({ file }: TaskService, { text }: OpenTask, cwd: string): TaskService =>
  new TaskService(file, { from: cwd, unsaved: () => ({ text, replace: () => Promise.resolve(false) }) });
