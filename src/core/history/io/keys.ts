import path from "node:path";
import { digest } from "../../common/digest";
import { decisionsFolder, namesIn, realPath } from "../../common/io/paths";

export const pathKey = (file: string): string => digest(realPath(file));

/** Evidence and decisions belong to a file's real path and the task's identity. */
export const storeKey = (file: string, identity: string): string => `${pathKey(file)}-${digest(identity, 8)}`;

/** The decision journals of every task that was ever at a path. */
export function journalsAt(file: string): string[] {
  const prefix = pathKey(file);
  return namesIn(decisionsFolder())
    .filter((name) => name.startsWith(prefix))
    .map((name) => path.join(decisionsFolder(), name));
}

/** The path's part of a journal's name, and the task's. */
export function partsOfKey(name: string): { ofPath: string; ofTask: string } {
  const [ofPath = "", ofTask = ""] = name.split(/[-.]/);
  return { ofPath, ofTask };
}

/** The keys, for this path, of every task that was decided on here or at one of the paths with the `others` keys. */
export function keysAt(file: string, others: string[]): string[] {
  const own = pathKey(file);
  const paths = new Set([own, ...others]);
  const parts = namesIn(decisionsFolder())
    .map(partsOfKey)
    .filter(({ ofPath }) => paths.has(ofPath));
  return [...new Set(parts.map(({ ofTask }) => `${own}-${ofTask}`))];
}
