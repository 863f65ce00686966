// Two criteria may have the same words, as "Tests pass" under each phase of a plan has.
import { reflow, type Box } from "./model";
import { withoutDoneSign } from "./progress-words";

type Twin = Pick<Box, "text" | "depth" | "group" | "id">;

/** "Phase 1 [complete]" and "Phase 1 (done)" are the heading "Phase 1". */
const withoutState = (heading: string): string =>
  withoutDoneSign(heading.replace(/\s*(?:\[[^\][]*\]|\([^()]*\))$/, ""));

/** Gives each box that has a twin its `place`: its id, or what it stands under. */
export function withPlaces<Item extends Twin>(boxes: Item[]): (Item & { place?: string })[] {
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
