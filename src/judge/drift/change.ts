import { digest } from "../../task/digest";
import { unmatched } from "../contract";
import type { Finding, FindingKind } from "../snapshot";

/** One file's difference between the base and the working tree. A side is empty if it is absent, binary or too large. */
export interface FileChange {
  file: string;
  status: "added" | "modified" | "deleted";
  before: string;
  after: string;
  /** Names this path with this content. */
  id: string;
  /** It was too large to read, so both sides are empty. */
  unread?: boolean;
}

export function statusOf(existed: boolean, exists: boolean): FileChange["status"] {
  if (!existed) return "added";
  return exists ? "modified" : "deleted";
}

export type Found = Omit<Finding, "preexisting">;

/** `substance` is the change that a finding is about: once accepted, it reopens only if that changes. */
export function found(kind: FindingKind, file: string, line: number, message: string, substance: string): Found {
  return { id: digest(`${kind}\n${file}\n${substance}`, 8), kind, file, line, message, run: null };
}

/**
 * Two like changes in one file are two findings, so accepting one does not cover the other. Those on one line, of which
 * minified code has thousands, are shown as the last of them.
 */
export function numberTwins(findings: Found[]): Found[] {
  const seen = new Map<string, number>();
  const shown = new Map<string, Found>();
  for (const finding of findings) {
    const { id, kind, file, line, message } = finding;
    const twins = seen.get(id) ?? 0;
    seen.set(id, twins + 1);
    shown.set(`${id} ${line} ${message}`, twins > 0 ? found(kind, file, line, message, `${id} ${twins}`) : finding);
  }
  return [...shown.values()];
}

export const plainText = (text: string): string => text.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");

export const plainChange = (change: FileChange): FileChange => ({
  ...change,
  before: plainText(change.before),
  after: plainText(change.after),
});

/** How many of the sorted items lie at or before `offset`. */
export function countUpTo<T>(sorted: T[], offset: number, offsetOf: (item: T) => number): number {
  let low = 0;
  let high = sorted.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (offsetOf(sorted[middle] as T) <= offset) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function lineStarts(text: string): number[] {
  const starts = [0];
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) starts.push(at + 1);
  return starts;
}

/** Gives the line of an offset. The text is read once, on the first question. */
export function lineFinder(text: string): (offset: number) => number {
  let starts: number[] | undefined;
  return (offset) => Math.max(1, countUpTo((starts ??= lineStarts(text)), offset, Number));
}

export const baseName = (file: string): string => file.slice(file.lastIndexOf("/") + 1);

export function countEach(words: Iterable<string>): Map<string, number> {
  const counts = new Map<string, number>();
  for (const word of words) counts.set(word, (counts.get(word) ?? 0) + 1);
  return counts;
}

/** Computes once for each object. */
export function once<K extends object, V>(compute: (key: K) => V): (key: K) => V {
  const known = new WeakMap<K, V>();
  return (key) => {
    if (!known.has(key)) known.set(key, compute(key));
    return known.get(key) as V;
  };
}

/** The items of `items` that `others` has no partner for, counting repeats. */
export function surplus<T>(items: T[], others: T[], key: (item: T) => string): T[] {
  return unmatched(items.map(key), others.map(key)).flatMap((index) => items[index] ?? []);
}
