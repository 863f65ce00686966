// Work on the next task outdates the results of the one before, and must not make it wait again. So a mark is kept.
import fs from "node:fs";
import path from "node:path";
import { definitionDigest } from "../../approval/definition";
import { digest } from "../../common/digest";
import { stateHome, writePrivate } from "../../common/io/paths";
import { ifAllowed } from "../../history/io/evidence-places";
import type { Snapshot } from "../../verdict/snapshot";

const markOf = ({ file, folder, definition, sentBack }: Snapshot): string =>
  path.join(stateHome(), "done", digest(JSON.stringify([file, folder, definitionDigest(definition), sentBack?.at])));

export const hasBeenDone = (snapshot: Snapshot): boolean => fs.existsSync(markOf(snapshot));

export function markIfDone(snapshot: Snapshot): void {
  const { verdict, checklist, ended } = snapshot;
  if (verdict === "done" && !checklist && !ended && !hasBeenDone(snapshot))
    ifAllowed(() => writePrivate(markOf(snapshot), ""));
}
