import fs from "node:fs";
import path from "node:path";
import { stateHome } from "../files/paths";

// An agent's `git clean -x` or `git stash -a` takes a lock's ticket away, and must not pass for a person's Stop. So a
// loop's ticket has a twin outside the project, which only breaking the lock removes.

export const twinOfTicket = (ticket: string): string => path.join(stateHome(), "loops", path.basename(ticket));

export function makeTwin(ticket: string): string {
  const twin = twinOfTicket(ticket);
  fs.mkdirSync(path.dirname(twin), { recursive: true });
  fs.writeFileSync(twin, "");
  return twin;
}
