import { digest } from "../common/digest";
import { TaskError } from "../common/errors";
import type { Revision, Target } from "./edit/change";
import { identityOf, reflow, type Box, type Task } from "./model";
import { withoutDoneSign } from "./progress-words";

/** Gives each box of a list its key: a digest of its words, numbered from the second box that has them. */
export function withKeys<Box extends { text: string }>(boxes: Box[]): (Box & { key: string })[] {
  const seen = new Map<string, number>();
  return boxes.map((box) => {
    const words = digest(reflow(box.text), 10);
    const occurrence = (seen.get(words) ?? 0) + 1;
    seen.set(words, occurrence);
    return { ...box, key: occurrence > 1 ? `${words}-${occurrence}` : words };
  });
}

// Two criteria may have the same words, as "Tests pass" under each phase of a plan has.

type TaskCopy = Pick<Box, "text" | "depth" | "group" | "id">;

/** "Phase 1 [complete]" and "Phase 1 (done)" are the heading "Phase 1". */
const withoutState = (heading: string): string =>
  withoutDoneSign(heading.replace(/\s*(?:\[[^\][]*\]|\([^()]*\))$/, ""));

/** Gives each box that has a twin its `place`: its id, or what it stands under. */
export function withPlaces<Item extends TaskCopy>(boxes: Item[]): (Item & { place?: string })[] {
  const words = boxes.map(({ text }) => withoutDoneSign(reflow(text)));
  const counts = new Map<string, number>();
  for (const text of words) counts.set(text, (counts.get(text) ?? 0) + 1);
  const parents: string[] = [];
  return boxes.map((box, index) => {
    const text = words[index] ?? "";
    parents.splice(box.depth, Infinity, text);
    if (counts.get(text) === 1) return box;
    const above = [withoutState(box.group ?? ""), ...parents.slice(0, -1)];
    return { ...box, place: box.id ?? above.filter(Boolean).join(" › ") };
  });
}

export function revisionOf(task: Task): Revision {
  const texts = [...task.criteria, ...task.steps].map((box) => box.text);
  return { task: digest(identityOf(task), 8), boxes: digest(JSON.stringify([task.criteria.length, texts]), 8) };
}

/** Finds the box that was meant, or refuses: never its neighbour, and never one of another task. */
export function findTarget(task: Task, target: Target): number {
  const revision = revisionOf(task);
  const sameTask = revision.task === target.revision.task;
  if (sameTask && revision.boxes === target.revision.boxes) return target.index;
  const matches = task[target.field].flatMap((box, index) => (reflow(box.text) === reflow(target.text) ? [index] : []));
  if (sameTask && !target.hasTwin && matches.length === 1 && matches[0] !== undefined) return matches[0];
  throw new TaskError("The task file changed, and that item can no longer be told apart. Nothing was written.");
}
