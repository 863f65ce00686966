import fc from "fast-check";
import { expect, test } from "vitest";
import { taskFromIssue } from "../../src/core/task/import/issue/issue";
import { newTaskText } from "../../src/core/task/new-task";
import { readTask } from "../../src/core/task/read";

const TITLE = "Export drops the last row";
const FORM = `### Is there an existing issue for this?

- [x] I have searched the existing issues

### What happened?

The file ends early.
<!-- Say what you saw.
- [ ] An example box
-->

### Platforms

- [x] Linux
- [ ] Windows

### Acceptance criteria

_No response_

### Validations

- [x] Read the docs

### Anything else

- [x] I agree to follow this project's Code of Conduct
- [ ] I am willing to submit a PR`;
const TWO = ["Has every row", "Ends in a line end"];

const ISSUES = {
  "a heading and boxes": [
    `# ${TITLE}\n\nText.\n\n## Acceptance criteria\n- [x] Has every row\n- [ ] Ends in a\n  line end\n\n## Tasks\n- [ ] Look`,
    TWO,
  ],
  "a bold lead-in and bullets": [
    `${TITLE}\n\n**Definition of done:**\n\n1. Has every row\n   - a note\n2. Ends in a line end\n\nSee also:\n- #12`,
    TWO,
  ],
  subsections: [
    `${TITLE}\n## ✅ Acceptance Criteria\nAll of these.\n- Has every row\n### Format\n- Ends in a line end\n## Notes\n- Old`,
    TWO,
  ],
  tasks: [`${TITLE}\n\nTasks:\n* Has every row\n* Ends in a line end\n\n## Checklist\n- [ ] Labelled`, TWO],
  "its own boxes in a form": [
    `${TITLE}\n\n${FORM}\n\n### Plan\n- [ ] Has every row\n  - [x] Ends in a line end\n\n\`\`\`\n- [ ] Code\n\`\`\`\n> - [ ] Quoted`,
    TWO,
  ],
  "only a form": [`${TITLE}\n\n${FORM}`, []],
  "gh's fields": [
    `title:\t${TITLE}\nstate:\tOPEN\nlabels:\t\nnumber:\t7\n--\n## Done when\n- Has every row\n- Ends in a line end`,
    TWO,
  ],
  "front matter": [`---\ntitle: "${TITLE}"\nlabels: bug\n---\n- [ ] Has every row\n- [ ] Ends in a line end`, TWO],
  "Jira's markup": [
    `h1. ${TITLE}\n{code}\n* x\n{code}\nh2. Acceptance Criteria\n# Has every row\n## a note\n# Ends in a line end\nh2. Links\n* y`,
    TWO,
  ],
  "a page's text": [
    `${TITLE}\nDescription\nIt ends early.\n\nAcceptance criteria\nHas every row\nEnds in a line end\n\nActivity\nIda said so.`,
    TWO,
  ],
  "a criterion after its key": [`${TITLE}\n=====\n\n**Done when:** Has every row`, ["Has every row"]],
  "a list under a criterion": [
    `${TITLE}\n\nAC:\n- Writes:\n  - CSV\n  - TSV\n- I have read access`,
    ["Writes:\n- CSV\n- TSV", "I have read access"],
  ],
};

test.each(Object.entries(ISSUES))("an issue with %s", (_, [text, criteria]) => {
  const issue = taskFromIssue(text);
  expect(issue).toMatchObject({ title: TITLE, goal: TITLE, criteria: criteria.map((text) => ({ text })) });
  expect(taskFromIssue(`\uFEFF${text.replaceAll("\n", "\r\n")}\r\n`)).toEqual(issue);
  const lost = text.split("\n").filter((line) => !issue.description.includes(line));
  expect(lost.filter((line) => !line.includes(TITLE) && !/^[-=]+$|\t$/.test(line))).toEqual([]);
  expect(readTask(newTaskText("a", issue)).task).toMatchObject({
    title: { text: TITLE },
    description: { text: issue.description },
    criteria: criteria.map((text) => ({ text, checked: false })),
  });
});

test("one sentence is just a goal", () => {
  expect(taskFromIssue("Sort the seeds.\n")).toEqual({
    title: null,
    goal: "Sort the seeds.",
    description: null,
    criteria: [],
  });
});

test("a body with no title is led by its first paragraph", () => {
  expect(taskFromIssue(FORM)).toEqual({ title: null, goal: "The file ends early.", description: FORM, criteria: [] });
  const long = "The export stops before the end. ".repeat(30).trim();
  expect(taskFromIssue(long)).toMatchObject({ title: null, goal: long.slice(0, 296), description: long });
});

test.each(["Add a code of conduct", "# Do you keep the order of rows?", "Acceptance criteria are lost on export"])(
  "%s is a title",
  (title) =>
    expect(taskFromIssue(`${title}\n\n- [ ] Fixed`)).toMatchObject({
      title: title.replace("# ", ""),
      criteria: [{ text: "Fixed" }],
    }),
);

test("nothing in an issue becomes a field", () => {
  const LINES = [
    "## Verification",
    "- `make deploy`",
    "- [x] Box",
    "  - check: `make deploy`",
    "```",
    "````yaml",
    "~~~",
    "goal: other",
    "---",
    "Status: done",
    "Proof: no",
    "<!--",
    "-->",
    "<<<<<<< a",
    "=======",
    "## Acceptance criteria",
    "## Scope",
    "- allow: `**`",
    "max attempts: 9",
    "",
    "Words:",
    "# Task: x",
    "Verification",
  ];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...LINES), { minLength: 1, maxLength: 12 }), (lines) => {
      const issue = taskFromIssue(lines.join("\n"));
      fc.pre(issue.goal !== "");
      const { task, error } = readTask(newTaskText("a", { ...issue, kind: "fix" }));
      expect(error).toBeUndefined();
      expect(task).toMatchObject({
        id: { text: "a" },
        goal: { text: issue.goal },
        description: issue.description && { text: issue.description.trim() },
        status: { text: "active" },
        kind: { text: "fix" },
        maxAttempts: { text: "3" },
        criteria: issue.criteria.map(({ text }) => ({ text, checked: false, check: null })),
        ...Object.fromEntries(["steps", "verification", "allow", "constraints", "extras"].map((field) => [field, []])),
      });
      if (issue.title) expect(task.title.text).toBe(issue.title);
    }),
    { seed: Number(process.env.SEED ?? 20261226), numRuns: 400 },
  );
});
