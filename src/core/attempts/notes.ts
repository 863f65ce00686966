import { commandsOf, definitionOf } from "../approval/definition";
import type { Draft, FileProgress, TaskEvent } from "../history/events";
import type { Task } from "../task/model";

/** The open boxes whose tick is progress: the steps, and the criteria where no command could show any. */
export function openBoxKeys(task: Task): string[] {
  const hasCommands = commandsOf(definitionOf(task)).length > 0;
  const boxes = hasCommands ? task.steps : [...task.steps, ...task.criteria];
  return boxes.filter(({ checked }) => !checked).map(({ key }) => key);
}

/** The ticks and failed attempts that the file holds and the history does not know of yet. */
export function unrecordedNotes(task: Task, events: TaskEvent[]): Draft<FileProgress> | undefined {
  let plan: Set<string> | undefined;
  let attemptsKnown: number | null = null;
  const ticksKnown = new Set<string>();
  for (const event of events) {
    if (event.kind === "approve") plan = new Set(event.plan);
    if (event.kind === "notes") event.ticked.forEach((key) => ticksKnown.add(key));
    attemptsKnown = attemptsWrittenAfter(event, attemptsKnown);
  }
  if (!plan) return undefined;
  const ticked = [...task.steps, ...task.criteria]
    .filter(({ key, checked }) => checked && plan.has(key) && !ticksKnown.has(key))
    .map(({ key }) => key);
  const attemptsWritten = task.failedAttempts.length;
  if (ticked.length === 0 && attemptsWritten === attemptsKnown) return undefined;
  return { kind: "notes", ticked, attemptsWritten, program: null };
}

/** How many failed attempts the file is known to hold after an event. Null if the history does not say. */
export function attemptsWrittenAfter(event: TaskEvent, before: number | null): number | null {
  if (event.kind === "approve" || (event.kind === "notes" && !event.elsewhere)) return event.attemptsWritten;
  const addsOne = event.kind === "attempt" && !event.isInOtherFile;
  return addsOne && before !== null ? before + 1 : before;
}
