import { isInPlaceOf, wordsIn } from "../approval/definition";
import type { Draft, NamedBox, TaskEvent, Untick } from "../history/events";
import type { TaskHistory } from "../history/task-history";
import { reflow, type Criterion } from "../task/model";

// A person's word that a criterion with no check holds.

/** How a criterion is named in the history. */
export const namedBox = ({ key, text, place, details }: Criterion): NamedBox => ({
  key,
  text: reflow(text),
  ...(place !== undefined && { twin: { place, details } }),
});

/**
 * Gives the present key of a box in the history. Twins (criteria with the same words) have keys that go by their order, so
 * after a reordering the stored key may belong to the other twin.
 */
function presentKeyFinder(criteria: Criterion[]): (box: NamedBox) => string {
  const byKey = new Map(criteria.map((criterion) => [criterion.key, criterion]));
  return ({ key, text, twin }) => {
    if (!twin) return key;
    const isSameBox = (other?: Criterion): boolean =>
      other !== undefined && isInPlaceOf(twin, other) && wordsIn(other.text) === wordsIn(text);
    return isSameBox(byKey.get(key)) ? key : (criteria.find(isSameBox)?.key ?? "");
  };
}

/** For each criterion that nobody has unticked since, the fingerprints on which a person confirmed it, the newest last. */
export function confirmationsIn(events: TaskEvent[], criteria: Criterion[]): Map<string, string[]> {
  const keyOf = presentKeyFinder(criteria);
  const confirmations = new Map<string, string[]>();
  for (const event of events) {
    if (event.kind !== "confirm" && event.kind !== "unconfirm" && event.kind !== "untick") continue;
    for (const key of event.criteria.map(keyOf)) {
      if (event.kind === "confirm") confirmations.set(key, [...(confirmations.get(key) ?? []), event.fingerprint]);
      else confirmations.delete(key);
    }
  }
  return confirmations;
}

/**
 * What takes a confirmation back when a box is written, or the next tick from anyone would bring it back. Even a tick does,
 * unless the box `staysTicked`: it may have been cleared by hand, which the history does not know of.
 */
export function untickAfter(
  { task, events }: TaskHistory,
  index: number,
  staysTicked: boolean,
): Draft<Untick> | undefined {
  const criterion = task.criteria[index];
  if (staysTicked || !criterion || !confirmationsIn(events, task.criteria).has(criterion.key)) return undefined;
  return { kind: "untick", criteria: [namedBox(criterion)] };
}
