import path from "node:path";
import { digest } from "../../task/digest";
import { decisionsFolder, namesIn, realPath } from "../files/paths";

const pathKey = (file: string): string => digest(realPath(file));

/** Evidence and decisions belong to a file's real path and the task's identity. */
export const storeKey = (file: string, identity: string): string => `${pathKey(file)}-${digest(identity, 8)}`;

/** The decision journals of every task that was ever at a path. */
export function journalsAt(file: string): string[] {
  const prefix = pathKey(file);
  return namesIn(decisionsFolder())
    .filter((name) => name.startsWith(prefix))
    .map((name) => path.join(decisionsFolder(), name));
}
