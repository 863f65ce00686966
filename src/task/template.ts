import { codeSpan } from "./commands";
import { encode } from "./markdown/inline";
import { reflow } from "./model";
import { keyMeaning } from "./synonyms";

export interface NewTask {
  goal: string;
  criteria?: string[];
  command?: string | null;
}

export function slugOf(goal: string): string {
  return (goal.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["task"]).slice(0, 5).join("-").slice(0, 48);
}

export function newTaskText(id: string, { goal, criteria = [], command }: NewTask): string {
  const words = reflow(goal).replace(/[.。#\s]+$/, "");
  const title = words.length > 72 ? `${words.slice(0, 71).replace(/\s\S*$/, "")}…` : words;
  const boxes = criteria.map((text) => `- [ ] ${encode(text, "  ")}`);
  return [
    // A title such as "Verify" would be taken for a section.
    `# ${keyMeaning(title) ? "Task: " : ""}${encode(title || "New task", "")}`,
    `- Task: ${id}\n- Status: active`,
    `## Goal\n${goal ? encode(goal, "") : "<!-- One sentence: what is true when this is done? -->"}`,
    "## Constraints",
    `## Acceptance criteria\n${boxes.join("\n") || '<!-- One box for each. Under a box, add an indented "- check: `command`" that proves it. -->'}`,
    `## Verification${command ? `\n- ${codeSpan(command)}` : ""}`,
    "## Stop when\n- max attempts: 3",
    "## Failed attempts",
    "## Next step\n",
  ].join("\n\n");
}
