import { commandsOf, type Definition } from "../approval/definition";
import { clip } from "../common/text";
import type { FileChange } from "../findings/change";
import { unifiedDiff } from "../findings/hunks";
import { codeSpan } from "../task/commands";
import { fenceFor } from "../task/markdown/escape";
import { reflow } from "../task/model";

const LONGEST_DIFF = 60_000;

export interface RequestInput {
  definition: Definition;
  /** Tests last, since a long diff is cut. */
  changes: FileChange[];
  base: string;
  /** Where the checks run, from the repository's root. */
  folder: string;
  /** What the agent is told that it may run. */
  mayRun?: string;
}

const TASK = `Another agent made the change below, and its tests pass. Changes like this are often only half right: they handle the case in their own test, and miss another that the criteria also cover. Find out whether this one is.

Your only way to object is a test. It has to:
- fail on the code as it is now;
- pass for any correct solution, so it uses only names and behaviour that the task or the older code fix;
- ask for nothing beyond the criteria and constraints. A fault that has nothing to do with them does not count, nor does a choice that they leave open.

Finding nothing is a good answer, and a needless objection costs the user time.`;

const STEPS = `1. Read the criteria, then the changed code and what calls it. List the inputs and paths that each criterion covers, and try those that the change's own tests leave out.
2. If one is wrong, write the smallest test that shows it, in the style of the project's tests and where the checks will run it. Prefer a new file. Above it, put a comment that starts like "Criterion 1" and says what is wrong.
3. Run the checks, and see that it fails for that reason, and not because it does not load.
4. Delete every test of yours that passes, and any other file that you made. Change no code, no setting and no existing test.`;

const bullets = (lines: string[]): string => lines.map((line) => `- ${reflow(line)}`).join("\n");

/** What a second agent is asked. It has none of the first agent's words. */
export function opinionRequest({ definition, changes, base, folder, mayRun }: RequestInput): string {
  const { goal, constraints, criteria } = definition;
  const whole = unifiedDiff(changes);
  const diff = clip(whole, LONGEST_DIFF).trimEnd();
  const fence = fenceFor(diff);
  const numbered = criteria.map(({ text, details }, index) =>
    [`${index + 1}. ${reflow(text)}`, ...details.map((detail) => `   - ${reflow(detail)}`)].join("\n"),
  );
  const parts = [
    `# Give a second opinion\n${TASK}`,
    goal && `## Goal\n${reflow(goal)}`,
    constraints.length > 0 && `## Constraints\n${bullets(constraints)}`,
    `## Criteria\n${numbered.join("\n")}`,
    `## Checks${folder && `, run in ${folder}`}\n${commandsOf(definition)
      .map((command) => `- ${codeSpan(command)}`)
      .join("\n")}`,
    `## The change\n${fence}diff\n${diff}\n${fence}`,
    whole.length > LONGEST_DIFF && `That is cut short. See the rest with \`git diff ${base}\` and \`git status\`.`,
    `## What to do\n${STEPS}`,
    mayRun,
  ];
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}
