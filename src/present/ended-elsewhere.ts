import type { Snapshot } from "../judge/snapshot";
import { reflow } from "../task/model";
import { clip } from "../task/text";
import { titleOf } from "./wording";

/** In place of the restart prompt. It leaves out the goal and the rules, which no longer bind anyone. */
export function endedElsewherePrompt(snapshot: Snapshot, file: string): string {
  const how = snapshot.ended?.how === "finish" ? "finished" : "cancelled";
  return [
    "# This task has ended",
    `${clip(file, 1000)} says that "${clip(reflow(titleOf(snapshot)), 200)}" was ${how}. That happened elsewhere, and nothing of it was verified here.`,
    "## Next step\nStop. Do not resume this task, and make no edit for it. Ask the user what to work on.\n",
  ].join("\n\n");
}
