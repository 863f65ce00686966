import fs from "node:fs";
import path from "node:path";
import { stateHome } from "../../common/io/paths";

// An agent's `git clean -x` or `git stash -a` takes a lock's ticket away, and must not pass for a person's Stop. So a
// loop also has an empty file, its sentinel, outside the project. Only breaking the lock removes that.

export const sentinelOf = (ticket: string): string => path.join(stateHome(), "loops", path.basename(ticket));

export function makeSentinel(ticket: string): string {
  const sentinel = sentinelOf(ticket);
  fs.mkdirSync(path.dirname(sentinel), { recursive: true });
  fs.writeFileSync(sentinel, "");
  return sentinel;
}
