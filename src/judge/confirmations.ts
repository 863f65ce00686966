import { reflow, type Criterion } from "../task/model";
import { isInPlaceOf, wordsIn } from "./contract";
import type { NamedBox, TaskEvent } from "./events";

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
