import { codeSpan } from "../task/commands";
import type { Snapshot } from "../verdict/snapshot";
import { bytesOf, linesWithin, section } from "./layout";
import type { PromptSource } from "./options";

function standInForGoal({ task, listFormat }: Snapshot): string {
  if (listFormat) return `Work through the open items of ${task.title ? `"${task.title.text}"` : "the list"}.`;
  return task.title?.text ?? "No goal is written down. Ask the user for it.";
}

/** What always stays in a prompt, a line each. */
export interface Rules {
  goal: string[];
  scope: string[];
  constraints: string[];
  stopWhen: string[];
}

export function rulesOf({ snapshot, texts }: PromptSource): Rules {
  const { goal, constraints, allow, forbid, stopWhen } = snapshot.definition;
  const bullet = (text: string): string => `- ${texts.line(text)}`;
  const paths = (label: string, globs: string[]): string[] =>
    globs.length > 0 ? [`- ${label}: ${texts.masked(globs.map(codeSpan).join(", "))}`] : [];
  return {
    goal: [texts.line(goal ?? standInForGoal(snapshot))],
    scope: [...paths("Change only", allow), ...paths("Do not change", forbid)],
    constraints: constraints.map(bullet),
    stopWhen: stopWhen.map(bullet),
  };
}

/** The short parts stay whole, and the long ones share what is left, so 500 constraints cannot push out the goal. */
function shareOf(parts: string[][], bytes: number): number {
  const sizes = parts.map((lines) => lines.reduce((sum, line) => sum + bytesOf(line) + 1, 0)).sort((a, b) => a - b);
  let room = bytes;
  for (const [index, size] of sizes.entries()) {
    const share = Math.floor(room / (sizes.length - index));
    if (size > share) return share;
    room -= size;
  }
  return bytes;
}

const GOAL_SUFFIXES = {
  unapproved: "",
  approved: " (approved)",
  changed: " (as approved; the file has been changed since)",
};

export function ruleSections(rules: Rules, { snapshot, file }: PromptSource, bytes: number) {
  const share = shareOf([rules.goal, rules.scope, rules.constraints, rules.stopWhen], bytes);
  const within = (all: string[], what: string): string[] => {
    const { lines, isWhole } = linesWithin(all, share);
    return isWhole ? lines : [...lines, `This is cut short. Read ${what} in ${file} before anything else.`];
  };
  const allConstraints = rules.constraints.length > 1 ? `all ${rules.constraints.length} constraints` : "all of it";
  return {
    goal: `# Goal${GOAL_SUFFIXES[snapshot.approvalState]}\n${within(rules.goal, "the whole goal").join("\n")}`,
    constraints: section("Constraints", [
      ...within(rules.constraints, allConstraints),
      ...within(rules.scope, "the whole scope"),
    ]),
    stopWhen: section("Stop and ask the user when", within(rules.stopWhen, "the whole list")),
  };
}
