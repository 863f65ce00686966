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
}

export type Found = Omit<Finding, "preexisting">;

/** `substance` is the change that a finding is about: once accepted, it reopens only if that changes. */
export function found(kind: FindingKind, file: string, line: number, message: string, substance: string): Found {
  return { id: digest(`${kind}\n${file}\n${substance}`, 8), kind, file, line, message };
}

export function lineAt(text: string, offset: number): number {
  let line = 1;
  for (let at = text.indexOf("\n"); at >= 0 && at < offset; at = text.indexOf("\n", at + 1)) line++;
  return line;
}

export const baseName = (file: string): string => file.slice(file.lastIndexOf("/") + 1);

/** Removes from `pool` and returns the first item that fits. */
export function take<T>(pool: T[], fits: (item: T) => boolean): T | undefined {
  const index = pool.findIndex(fits);
  return index < 0 ? undefined : pool.splice(index, 1)[0];
}

/** The items of `items` that `others` has no partner for, counting repeats. */
export function surplus<T>(items: T[], others: T[], key: (item: T) => string): T[] {
  return unmatched(items.map(key), others.map(key)).flatMap((index) => items[index] ?? []);
}
