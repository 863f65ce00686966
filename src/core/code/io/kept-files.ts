// Approved tests and finished work may never be committed, so they are kept beside the decisions, out of an agent's way.
import fs from "node:fs";
import path from "node:path";
import { stateHome, writePrivate } from "../../common/io/paths";
import { explained } from "../../common/io/safe-write";
import type { FileVersions } from "../../history/events";
import { diskPath } from "../file-names";
import type { FileIds } from "../tree";

export const keptCopy = (id: string): string => path.join(stateHome(), "pinned", path.basename(id));

/** Keeps the files as they are now. `present` has their ids. */
export function keepFiles(root: string, files: string[], present: FileIds): FileVersions {
  return files.map((file) => {
    const id = present.get(file);
    if (!id) return [file, null];
    const copy = keptCopy(id);
    try {
      const source = diskPath(root, file);
      const isLink = fs.lstatSync(source).isSymbolicLink();
      writePrivate(copy, isLink ? fs.readlinkSync(source) : fs.readFileSync(source));
    } catch (error) {
      throw explained(error, "keep a copy of", file);
    }
    return [file, id];
  });
}
