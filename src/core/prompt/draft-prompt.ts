import path from "node:path";
import { definitionOf } from "../approval/definition";
import { TaskError } from "../common/errors";
import { numberRanges } from "../common/text";
import { changesBehaviour } from "../task/kinds";
import { planPathOf, type Task } from "../task/model";

const CRITERIA_FORM = `- [ ] One result that can be observed
  - check: \`a command that passes only when this is true\`
  - tests: \`a part of its test's name\`
- [ ] Something that holds today, and has to go on holding
  - check: \`a command that passes now\`
  - guard: yes
- [ ] A result that only a person can judge has no check`;

const IN_A_FIX = `A check without "guard: yes" may pass today, but counts only once it runs a test that fails without the change.`;

const aboutChecks = (testCommand: string | undefined): string =>
  `${testCommand ? `The project's files suggest that \`${testCommand}\` runs its tests. See that it does. ` : ""}Criteria may share a check.

Leave out "tests:" unless the test exists or its name is settled: whoever does the work names the rest. Each name stands
in backticks, and picks the tests whose full name, with its suite, contains it. Letter case counts, and * stands for anything.

Checks run from the file's folder, and must not deploy or touch real data. Leave every box unticked. Do not start the
work: I will review the task and approve it.
`;

/** A prompt that has an agent write a task for the user to approve. */
export function draftPrompt(request: string, file: string, testCommand: string | undefined): string {
  return `Write a task, with its goal, criteria and checks, in ${file} for this request, and change nothing else:

${request}

Read the code first. If the file holds a task that is still going, ask me before you replace it. Use this form:

# A short title

- Task: a-short-id
- Status: active
- Kind: fix

## Goal

One sentence that is true when the work is done.

## Constraints

- What must not change.

## Acceptance criteria

${CRITERIA_FORM}

## Verification

- \`${testCommand ?? "the command that runs the project's tests"}\`

## Scope

- allow: \`the/paths/**\`, \`that/may/change/**\`

## Stop when

- max attempts: 3
- A reason to stop and ask me.

## Next step

The first thing to do.

## Notes

- An open question for me, with the answer that you assumed.

Choose the kind: fix, feature, refactor, docs, chore, upgrade or tests. In the last five the checks only have to pass,
and need no guard. For a fix or a feature: ${IN_A_FIX}

${aboutChecks(testCommand)}`;
}

/** A prompt that has an agent give a check to each criterion that has none. */
export function checksPrompt(task: Task, file: string, testCommand: string | undefined): string {
  const lacking = task.criteria.flatMap(({ check }, index) => (check ? [] : index + 1));
  if (lacking.length === 0) throw new TaskError("Each criterion has a check already.");
  const plan = planPathOf(task);
  return `In ${file}, ${lacking.length > 1 ? `criteria ${numberRanges(lacking)} have` : `criterion ${lacking[0]} has`} no check. Add one wherever a command can decide, and change nothing else.

Read the task${plan ? `, its plan in ${path.posix.join(path.posix.dirname(file), plan)},` : ""} and the code first. A check stands under its criterion:

${CRITERIA_FORM}

${changesBehaviour(definitionOf(task).kind) ? IN_A_FIX : "In this kind of task the checks only have to pass, and need no guard."}

${aboutChecks(testCommand)}`;
}
