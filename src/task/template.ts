import { codeSpan } from "./commands";
import { ESCAPINGS, type Escaping } from "./entries";
import { encode } from "./markdown/escape";
import { reflow, type Task } from "./model";
import { readTask } from "./read";
import { keyMeaning } from "./synonyms";

export interface NewTask {
  goal: string;
  criteria?: { text: string; check?: string }[];
  command?: string | null;
  requiresProof?: boolean;
}

export function slugOf(goal: string): string {
  return (goal.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["task"]).slice(0, 5).join("-").slice(0, 48);
}

const withoutPlaces = (task: Task): string =>
  JSON.stringify(task, (key, value: unknown) => (key === "line" ? 0 : value));

/** A part of a new file, with the fewest escapes that leave its meaning as it is with all of them. */
function plainest(write: (escaping: Escaping) => string, escapings = ESCAPINGS): string {
  const meaning = (escaping: Escaping): string =>
    withoutPlaces(readTask(`${write(escaping)}\n\n## Next step\nA section that follows.\n`).task);
  const wanted = meaning("references");
  return write(escapings.find((escaping) => meaning(escaping) === wanted) ?? "references");
}

function headOf(id: string, goal: string): string {
  const words = reflow(goal).replace(/[.。\s]+$|\s[#\s]+$/, "");
  const title = words.length > 72 ? `${words.slice(0, 71).replace(/\s\S*$/, "")}…` : words;
  // A title such as "Verify" would be taken for a section.
  const prefix = keyMeaning(title) ? "Task: " : "";
  return plainest(
    (escaping) => `# ${prefix}${encode(title || "New task", "", escaping)}\n\n- Task: ${id}\n- Status: active`,
  );
}

function goalSection(goal: string): string {
  if (!goal) return "## Goal\n\n<!-- One sentence: what is true when this is done? -->";
  return plainest((escaping) => `## Goal\n\n${encode(goal, "", escaping)}`, ["blocks", ...ESCAPINGS]);
}

function criteriaSection(criteria: NonNullable<NewTask["criteria"]>): string {
  const heading = "## Acceptance criteria\n\n";
  const boxes = criteria.map(({ text, check }) => {
    const box = plainest((escaping) => `${heading}- [ ] ${encode(text, "  ", escaping)}`).slice(heading.length);
    return check ? `${box}\n  - check: ${codeSpan(check)}` : box;
  });
  const hint = '<!-- One box for each. Under a box, add an indented "- check: `command`" that proves it. -->';
  return heading + (boxes.join("\n") || hint);
}

export function newTaskText(id: string, { goal, criteria = [], command, requiresProof }: NewTask): string {
  return [
    headOf(id, goal) + (requiresProof ? "\n- Proof: required" : ""),
    goalSection(goal),
    "## Constraints",
    criteriaSection(criteria),
    `## Verification${command ? `\n\n- ${codeSpan(command)}` : ""}`,
    "## Stop when\n\n- max attempts: 3",
    "## Failed attempts",
    "## Next step\n",
  ].join("\n\n");
}
