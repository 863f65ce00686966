// Finds an item that a person saw in a list that has changed since. The panel bundles this file, so it imports no library.
import { isSame, isSingleField, type Change, type Listed, type Values } from "./change";

/** An item as the person saw it. */
export type SeenItem = Pick<Change, "field" | "index" | "was" | "among">;

export type Fate =
  | { is: "same"; index: number }
  | { is: "changed"; index: number; theirs: Values }
  /** "unclear": items with its words are there, and it may be any or none. `before` is the item that would follow it. */
  | { is: "removed" | "unclear"; before?: number };

/** For each item of the old list that is still there, its index in the new one. */
type Pairs = Map<number, number>;

function indexesByKey(list: Listed[], taken: Set<number>, keyOf: (item: Listed, index: number) => string) {
  const groups = new Map<string, number[]>();
  for (const [index, item] of list.entries()) {
    if (taken.has(index)) continue;
    const key = keyOf(item, index);
    const group = groups.get(key) ?? [];
    group.push(index);
    groups.set(key, group);
  }
  return groups;
}

/** For each item, the nearest landmarks above and below it. A landmark is named by its index in the old list. */
function stretchesOf(list: Listed[], landmarks: Pairs): string[] {
  let above = -1;
  let below = -1;
  const belows = [...list.keys()].reverse().map((index) => (below = landmarks.get(index) ?? below));
  return list.map((_, index) => `${(above = landmarks.get(index) ?? above)} ${belows[list.length - 1 - index]}`);
}

/**
 * Pairs the items by their words. Those whose words are unique are landmarks, and twins are told apart by the landmarks
 * around them and by what else they have. Twins that nothing tells apart are paired only if none came or went.
 */
function pairUp(old: Listed[], now: Listed[]): { pairs: Pairs; oldStretches: string[]; newStretches: string[] } {
  const pairs: Pairs = new Map();
  const byText = indexesByKey(now, new Set(), ({ text }) => text);
  for (const [text, [from, twin]] of indexesByKey(old, new Set(), ({ text }) => text)) {
    const [to, newTwin] = byText.get(text) ?? [];
    if (from !== undefined && to !== undefined && twin === undefined && newTwin === undefined) pairs.set(from, to);
  }
  const oldStretches = stretchesOf(old, new Map([...pairs.keys()].map((from) => [from, from])));
  const newStretches = stretchesOf(now, new Map([...pairs].map(([from, to]) => [to, from])));
  const signs: ((item: Listed, stretch?: string) => unknown[])[] = [
    ({ detail, traits }, stretch) => [detail, traits, stretch],
    ({ detail, traits }) => [detail, traits],
    ({ detail }, stretch) => [detail, stretch],
    (_, stretch) => [stretch],
    () => [],
  ];
  for (const signsOf of signs) {
    const keyIn = (stretches: string[]) => (item: Listed, index: number) =>
      JSON.stringify([item.text, signsOf(item, stretches[index])]);
    const candidates = indexesByKey(now, new Set(pairs.values()), keyIn(newStretches));
    for (const [key, froms] of indexesByKey(old, new Set(pairs.keys()), keyIn(oldStretches))) {
      const tos = candidates.get(key);
      if (tos?.length === froms.length) froms.forEach((from, nth) => pairs.set(from, tos[nth] ?? -1));
    }
  }
  return { pairs, oldStretches, newStretches };
}

/** Pairs of letters, since not every language puts spaces between its words. */
function letterPairsOf(text: string): Set<string> {
  const lower = text.toLowerCase();
  return new Set(Array.from({ length: lower.length - 1 }, (_, at) => lower.slice(at, at + 2)));
}

/** From 0 to 1. */
function likeness(one: string, other: string): number {
  const [ones, others] = [letterPairsOf(one), letterPairsOf(other)];
  return (2 * [...ones].filter((pair) => others.has(pair)).length) / (ones.size + others.size || 1);
}

/** Less alike than this, a new item in the place of an old one is another item, and must not be offered for replacing. */
const REWORDING_LIKENESS = 0.5;

function mostAlike(text: string, list: Listed[], indexes: number[]): number | undefined {
  const scored = indexes.map((index) => ({ index, score: likeness(text, list[index]?.text ?? "") }));
  const [best, next] = scored.sort((a, b) => b.score - a.score);
  return best && best.score >= REWORDING_LIKENESS && best.score !== next?.score ? best.index : undefined;
}

/** What became of an item. Undefined for one that is being added, unless someone else has filled its single field. */
export function fateOf({ field, index: seenAt, was, among }: SeenItem, now: Listed[]): Fate | undefined {
  const at = (index: number): Fate => {
    const { text = "", detail = "" } = now[index] ?? {};
    return isSame(now[index], was) ? { is: "same", index } : { is: "changed", index, theirs: { text, detail } };
  };
  if (isSingleField(field) && now.length > 0) return at(0);
  if (!was) return undefined;
  const [old, index] = among ? [among, seenAt] : [[was], 0];
  const { pairs, oldStretches, newStretches } = pairUp(old, now);
  const paired = pairs.get(index);
  if (paired !== undefined) return at(paired);

  const follower = [...old.keys()].find((other) => other > index && pairs.has(other));
  const before = pairs.get(follower ?? -1);
  const taken = new Set(pairs.values());
  const unpaired = [...now.keys()].filter((other) => !taken.has(other));
  if (unpaired.some((other) => now[other]?.text === was.text)) return { is: "unclear", before };

  const oldTexts = new Set(old.map(({ text }) => text));
  const stretch = oldStretches[index];
  const come = unpaired.filter((other) => newStretches[other] === stretch && !oldTexts.has(now[other]?.text ?? ""));
  const gone = [...old.keys()].filter((other) => oldStretches[other] === stretch && !pairs.has(other));
  const successor = mostAlike(was.text, now, come);
  const isRewording = successor !== undefined && mostAlike(now[successor]?.text ?? "", old, gone) === index;
  return isRewording ? at(successor) : { is: "removed", before };
}

/** What saving has to be told to replace: someone else's version, or null if the item is not found. Else undefined. */
export function conflictIn(fate: Fate | undefined): Values | null | undefined {
  if (!fate || fate.is === "same") return undefined;
  return fate.is === "changed" ? fate.theirs : null;
}

/** Keeps up with an item while it is as it was, since each small change to its list is easier to follow than their sum. */
export function followed<Seen extends SeenItem>(seen: Seen, now: Listed[]): Seen {
  const fate = fateOf(seen, now);
  return fate?.is === "same" ? { ...seen, index: fate.index, among: now } : seen;
}

/** The change that saving makes, from what the person saw at first and what they are shown now. */
export const changeOnSaving = ({ field, index, was, among }: SeenItem, now: Listed[], to: Values): Change => ({
  field,
  index,
  was,
  among,
  to,
  over: conflictIn(fateOf({ field, index, was, among }, now)),
});
