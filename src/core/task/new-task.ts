import { resolvedCriterion } from "../common/text";
import { USUAL_ATTEMPT_LIMIT } from "../verdict/wording";
import { codeSpan } from "./commands";
import { isCheck } from "./edit/read-back";
import { ESCAPINGS, type Escaping } from "./entries";
import type { Kind } from "./kinds";
import { encode, encodeTitle, fenceFor, oneLine } from "./markdown/escape";
import { keyOf } from "./markdown/inline";
import { checkLines } from "./markdown/write";
import { reflow, type Box, type Task } from "./model";
import { readTask } from "./read";
import { headingMeaning, keyMeaning } from "./synonyms";

export interface NewCriterion {
  text: string;
  check?: string;
  guard?: boolean;
}

export type NewStep = Pick<Box, "text" | "checked" | "depth" | "group">;

export interface NewTask {
  goal: string;
  /** Without one, the title is made from the goal. */
  title?: string | null;
  /** Any text, such as an issue's. Nothing in it is read as a field. */
  description?: string | null;
  constraints?: string[];
  criteria?: NewCriterion[];
  steps?: NewStep[];
  verification?: string[];
  kind?: Kind;
  /** The path of the plan that it was made from, from the task file's folder. */
  plan?: string;
}

/** The criteria in the rows of the New Task form. The first row, and any with a check, stand for the goal if left empty. */
export function criteriaOfRows(goal: string, rows: (NewCriterion & { check: string })[]): NewCriterion[] {
  return rows
    .filter(({ text, check }, index) => index === 0 || text.trim() || check.trim())
    .map((row) => ({ ...row, text: row.text.trim() || reflow(goal), check: row.check.trim() || undefined }));
}

/** The one criterion of an issue or a plan that lists none. Only a plan has steps. */
export const wholeCriterion = ({ goal, steps }: NewTask): string => (steps ? goal : resolvedCriterion(goal));

const withoutLineNumbers = (task: Task): string =>
  JSON.stringify(task, (key, value: unknown) => (key === "line" ? 0 : value));

/** A part of a new file, with the fewest escapes that leave its meaning as it is with all of them. */
function plainest(write: (escaping: Escaping) => string, escapings = ESCAPINGS): string {
  const meaning = (escaping: Escaping): string =>
    withoutLineNumbers(readTask(`${write(escaping)}\n\n## Next step\nA section that follows.\n`).task);
  const wanted = meaning("references");
  return write(escapings.find((escaping) => meaning(escaping) === wanted) ?? "references");
}

const LONG_TITLE = 72;

/** GitHub allows a pull request no longer a title. */
const LONGEST_TITLE = 256;

/** The title that a new task gets from its goal. */
export function titleFor(goal: string): string {
  const [firstLine = ""] = goal.trim().split("\n", 1);
  const line = reflow(firstLine);
  const [firstSentence = ""] = line.length > LONG_TITLE ? line.split(/(?<=[.!?]) (?=\p{Lu})|(?<=。)/u, 1) : [line];
  const words = firstSentence.replace(/[.。\s]+$|\s[#\s]+$/, "");
  const title =
    words.length > LONGEST_TITLE
      ? `${words.slice(0, LONGEST_TITLE - 1).replace(/\s\S*$|[\uD800-\uDBFF]$/, "")}…`
      : words;
  // A title such as "Verify" would be taken for a section.
  return keyMeaning(title) ? `Task: ${title}` : title || "New task";
}

const headOf = (id: string, title: string): string =>
  plainest((escaping) => `# ${oneLine(encodeTitle(title, escaping))}\n\n- Task: ${id}\n- Status: active`);

/** In a fence, the text stays as it is and none of it is structure. Merge conflict markers count even there. */
function descriptionSection(description: string): string {
  const text = description.replace(/\r\n?/g, "\n").trim();
  const fence = fenceFor(text);
  const fenced = `## Description\n\n${fence}text\n${text}\n${fence}\n`;
  const { task, problems } = readTask(`## Goal\nA goal.\n\n${fenced}`);
  return task.description?.text === text && problems.length === 0 ? fenced : `## Description\n\n${encode(text, "")}\n`;
}

function goalSection(goal: string): string {
  if (!goal) return "## Goal\n\n<!-- One sentence: what is true when this is done? -->";
  return plainest((escaping) => `## Goal\n\n${encode(goal, "", escaping)}`, ["blocks", ...ESCAPINGS]);
}

/** Several lines go in a fence, unless that would run them differently. */
function checkSection(check: string): string {
  const plain = checkLines("  - ", check, "none");
  return isCheck(readTask(`- [ ] A box\n${plain}`).task.criteria[0]?.check, check) ? plain : checkLines("  - ", check);
}

const itemUnder = (heading: string, bullet: string, text: string): string =>
  plainest((escaping) => `${heading}${bullet}${encode(text, "  ", escaping)}`).slice(heading.length);

function constraintsSection(constraints: string[]): string {
  const heading = "## Constraints\n\n";
  return (heading + constraints.map((text) => itemUnder(heading, "- ", text)).join("\n")).trimEnd();
}

function stepsSection(steps: NewStep[]): string[] {
  const heading = "## Steps\n\n";
  const lines = steps.map(({ text, checked, depth, group }, index) => {
    const box = "  ".repeat(depth) + itemUnder(heading, `- [${checked ? "x" : " "}] `, text);
    if (group === steps[index - 1]?.group || depth > 0) return box;
    // In a heading, "1." starts no list.
    const name = oneLine(encodeTitle(group ?? "Others", "backslashes")).replace(/^\\(?=\d)/, "");
    // Under "Verification" or "Out of scope", a step would be something else.
    const isField = headingMeaning(keyOf(name)?.name ?? name) !== undefined;
    return `${index > 0 ? "\n" : ""}### ${isField ? "Steps: " : ""}${name}\n\n${box}`;
  });
  return steps.length > 0 ? [heading + lines.join("\n")] : [];
}

function criteriaSection(criteria: NewCriterion[]): string {
  const heading = "## Acceptance criteria\n\n";
  const boxes = criteria.map(({ text, check, guard }) => {
    const box = itemUnder(heading, "- [ ] ", text);
    return check ? `${box}\n${checkSection(check)}${guard ? "\n  - guard: yes" : ""}` : box;
  });
  const hint = '<!-- One box for each. Under a box, add an indented "- check: `command`" that proves it. -->';
  return heading + (boxes.join("\n") || hint);
}

export function newTaskText(id: string, task: NewTask): string {
  const { goal, title, description, constraints = [], criteria = [], steps = [], verification = [], kind, plan } = task;
  return [
    headOf(id, reflow(title ?? "") || titleFor(goal)) +
      (kind ? `\n- Kind: ${kind}` : "") +
      (plan ? `\n- From plan: ${codeSpan(plan)}` : ""),
    goalSection(goal),
    constraintsSection(constraints),
    criteriaSection(criteria),
    ...stepsSection(steps),
    `## Verification\n\n${verification.map((command) => `- ${codeSpan(command)}`).join("\n")}`.trimEnd(),
    `## Stop when\n\n- max attempts: ${USUAL_ATTEMPT_LIMIT}`,
    "## Failed attempts",
    description?.trim() ? `## Next step\n\n${descriptionSection(description)}` : "## Next step\n",
  ].join("\n\n");
}
