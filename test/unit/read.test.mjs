import { describe, expect, test } from "vitest";
import { definitionOf } from "../../src/core/approval/definition";
import { readTask } from "../../src/core/task/read";
import { applySplices } from "../../src/core/task/source";
import { statusCategory } from "../../src/core/task/status";
import { FORMS, LOOSE_FORMS } from "../support/forms.mjs";

/** A task as plain values: a box is "[x] text", an attempt "change => result", a problem "line severity code". */
function values(text) {
  const { task, problems } = readTask(text);
  const show = (item) => {
    if ("change" in item) return `${item.change} => ${item.result}`;
    return "checked" in item ? `[${item.checked ? "x" : " "}] ${item.text}` : item.text;
  };
  const fields = Object.entries(task).map(([name, value]) => [
    name,
    Array.isArray(value) ? value.map(show) : (value?.text ?? null),
  ]);
  return {
    ...Object.fromEntries(fields),
    checks: task.criteria.map(({ check }) => check?.command ?? null),
    problems: problems.map(({ line, severity, code }) => [line, severity, code].filter(Boolean).join(" ")),
  };
}

test.each(Object.entries(FORMS))("%s gives the same task", (_, text) => {
  expect(values(text)).toMatchObject({
    id: "seeds",
    title: "Sort the seed catalogue",
    status: "active",
    goal: "Seeds are listed by sowing month.",
    constraints: ["Keep the prices."],
    criteria: ["[ ] March comes before May", "[x] The page still prints"],
    checks: ["node sort.js", null],
    steps: [],
    verification: ["npm test"],
    allow: ["src/**", "test/**"],
    maxAttempts: "2",
    stopWhen: ["The data has to change."],
    failedAttempts: ["Sorted by name => April came first."],
    nextStep: "Map names to numbers.",
    problems: [],
  });
});

test.each([
  ["boxes only", { criteria: ["[ ] Water", "[ ] Fill the can", "[x] Weed"] }],
  ["plain bullets", { criteria: ["[ ] Door shuts", "[ ] Roof is dry"], extras: ["Buy nails."] }],
  ["prose criteria", { criteria: ["[ ] The door shuts.", "[ ] The roof is dry."] }],
  ["a criterion after its key", { goal: "A shed", criteria: ["[ ] the door shuts"] }],
  ["values in headings", { status: "✅ fine", nextStep: "paint", criteria: ["[ ] Paint"] }],
  ["sections of notes", { status: "- Walls are up.\n- Roof is not.", nextStep: "- Buy felt\n- Nail it" }],
  ["full-width keys", { status: "進行中", criteria: ["[ ] 门能关上"] }],
  ["attempts in a table", { failedAttempts: ["Leak => Attempt: 1; Resolution: Tape"] }],
  ["attempts under bold lines", { failedAttempts: ["Tape => It peeled."] }],
  ["attempts under subheadings", { failedAttempts: ["Tape => It peeled."], nextStep: "Felt" }],
  ["tracker with markers", { id: "S-1", status: "To Do", goal: "A shed", criteria: ["[ ] #1 Door"] }],
  ["criteria in a wider section", { goal: "A shed", criteria: ["[ ] Door"], steps: ["[ ] Dig"] }],
  ["empty sections", { goal: null, criteria: [], failedAttempts: [], nextStep: null }],
  ["an open fence", { criteria: ["[ ] Door"], problems: ["5 warning"] }],
  ["yaml with boxes", { criteria: ["[ ] Door", "[x] Roof"], verification: ["make"] }],
  ["json strings", { criteria: ["[ ] Door", "[ ] Rain"] }],
])("reads %s", (name, expected) => expect(values(LOOSE_FORMS[name])).toMatchObject(expected));

test.each([
  ["- [pending] a\n- [in_progress] b\n- [Done] c\n", { criteria: ["[ ] a", "[ ] b", "[x] c"], problems: [] }],
  ["## 条件 (Definition of Done):\n- a\n\n## Work\n- [ ] b\n", { criteria: ["[ ] a"], steps: ["[ ] b"] }],
  ["## Phase 2 (goal)\nDig.\n", { goal: null }],
  ["task_id: t\nverification:\n  - name: lint\n    run: make\n", { verification: [], problems: ["3 warning not_run"] }],
  ["task_id: t\nacceptance:\n  - text: a\n    checks: [make]\n", { checks: [null], problems: ["4 warning not_run"] }],
  ["task_id: t\nacceptance:\n  - text: a\n    check: x\n    check: y\n", { problems: ["5 error"] }],
  ['task_id: t\nstop_when:\n  - "max attempts: 2"\n', { maxAttempts: null, problems: ["3 warning"] }],
  ["## Next exact action\nDig.\n", { nextStep: "Dig." }],
  ["## Hedef\nBahçe\n\n## Durum\nSürüyor\n", { goal: "Bahçe", status: "Sürüyor" }],
  ["## Verification\n- `make 2>&1 | head -5`\n- `make | tail`\n", { problems: ["2 warning"] }],
])("reads %j", (text, expected) => expect(values(text)).toMatchObject(expected));

describe("Markdown", () => {
  test.each([
    [
      "only x ticks",
      "- [x] a\n- [X] b\n- [~] c\n- [-] d\n- [!] e\n- [/] f",
      { criteria: ["[x] a", "[x] b", "[ ] c", "[ ] d", "[ ] e", "[ ] f"], problems: [] },
    ],
    ["tags and links are no boxes", "- [P] a\n- [x](http://a.test) b\n- [ ]* c", { criteria: ["[ ] c"] }],
    [
      "sloppy boxes count",
      "-[ ] a\n\n[x] b\n\n        - [ ] c\n- [] d\n> - [x] e",
      { criteria: ["[ ] a", "[x] b", "[ ] c", "[ ] d", "[x] e"] },
    ],
    ["a check mark is a tick", "- [✓] a", { criteria: ["[x] a"], problems: [] }],
    ["an unclear mark is reported", "- [?] a", { criteria: ["[ ] a"], problems: ["1 warning"] }],
    [
      "boxes in HTML and tables count",
      "<details>\n- [ ] a\n</details>\n\n| Done | What |\n|-|-|\n| [x] | b |",
      { criteria: [expect.stringMatching(/^\[ \] a/), "[x] b"] },
    ],
    [
      "examples do not count",
      "<!--\n- [ ] a\n\n- [ ] b\n-->\n```\n- [ ] c\n```\n- [ ] d <!-- note -->",
      { criteria: ["[ ] d"] },
    ],
    ["wrapped lines join", "## Definition of done\n- [ ] one\n  two\nthree", { criteria: ["[ ] one two three"] }],
    [
      "a list after a colon belongs to the criterion",
      "## Acceptance\n- Handles:\n  - tabs\n- Fast\n  - a note",
      { criteria: ["[ ] Handles:\n- tabs", "[ ] Fast"] },
    ],
    [
      "a criterion may look like a key",
      "## Acceptance\n- Status: shown on top",
      { criteria: ["[ ] Status: shown on top"], status: null },
    ],
    ["every check must pass", "- [ ] a\n  - check: `one`\n  - Check: two --x", { checks: ["one && two --x"] }],
    [
      "a sentence is no check",
      "- [ ] a\n  - check: Run `npm run deploy` twice",
      { checks: [null], suggestions: ["npm run deploy"], problems: ["2 warning not_run"] },
    ],
    [
      "code in a sentence never runs",
      "## Verification\n- Ran `make deploy` today\n- `make test`",
      { verification: ["make test"], suggestions: ["make deploy"] },
    ],
    [
      "shell fences give commands",
      "## Validation\n```sh\n# lint\na \\\n  b\n```\n```console\n$ c\noutput\n```\n```js\nd()\n```",
      { verification: ["a b", "c"] },
    ],
    [
      "a phase's status is not the task's",
      "### Phase 1\n- **Status:** done\n### Phase 2\n- **Status:** open",
      { status: null },
    ],
    [
      "the newest of repeated sections wins, and says so",
      "## Next step (2026-01-02)\nold\n## Next step (2026-03-04)\nnew",
      { nextStep: "new", problems: ["2 info"] },
    ],
    [
      "code under a sentence or a warning never runs",
      "## Verification\n- Files read:\n  - `a b`\n\nDo NOT run:\n- `make deploy`\n```console\n12 passed\n```",
      { verification: [], suggestions: ["a b", "make deploy"] },
    ],
    [
      "lines that depend on each other are one command",
      "## Verification\n```sh\ncd app\nmake\n```",
      { verification: ["cd app && make"] },
    ],
    [
      "lower-case prose is no check",
      "- [ ] a\n  - check: the page looks right",
      { checks: [null], problems: ["2 warning not_run"] },
    ],
    [
      "a lone phase's status is not the task's",
      "### One\n- [x] a\n- **Status:** complete\n### Two\n- [ ] b",
      { status: null },
    ],
    [
      "a description under the current task is the goal",
      "## Current Task\n- Description: Fix it\n- Branch: main",
      { goal: "Fix it" },
    ],
    ["pasted colour codes are reported", "- [ ] a\n\n\x1b[1m## Goal\x1b[0m", { problems: ["3 warning"] }],
    ["accents may be left off", "## Proxima acao\nPintar", { nextStep: "Pintar" }],
    [
      "repeated lists lose no box",
      "## Acceptance\n- [ ] a\n# Later\n## Acceptance\n- [x] b",
      { criteria: ["[ ] a", "[x] b"] },
    ],
    ["an id among the notes does not rename the task", "# T\n## Notes\n- ID: 7", { id: null, title: "T" }],
    ["a bad ceiling is reported", "## Stop when\n- max attempts: few", { maxAttempts: null, problems: ["2 warning"] }],
    [
      "an example record is not the task",
      '# API\n```json\n{ "title": "x", "status": "ok" }\n```',
      { title: "API", status: null },
    ],
    [
      "Markdown that parses as YAML is Markdown",
      "Status: fine\n\n## Constraints\n- Keep it small",
      { status: "fine", constraints: ["Keep it small"] },
    ],
  ])("%s", (_, text, expected) => expect(values(text)).toMatchObject(expected));

  test("a negating heading stays with its items", () => {
    expect(definitionOf(readTask("## Do not touch\n- The till").task).constraints).toEqual(["Do not touch: The till"]);
  });
});

describe("a record typed with no thought of YAML", () => {
  const record = (item) => `task_id: t\nacceptance:\n  - ${item}\n  - last\n`;

  test.each([
    "Note: keep it short",
    "a: b: c",
    "Fixes issue #12 for good",
    "`sort` is stable",
    '"Ann" is found',
    "@admin can log in",
    "*All* pass",
    "[P] runs alone",
    "#1 is first",
    "Ends with a colon:",
    "Title: shows the name",
    "50% off: yes",
  ])("reads %s as meant, and the quick fix keeps the meaning", (item) => {
    const [problem] = readTask(record(item)).problems;
    expect(values(record(item)).criteria).toEqual([`[ ] ${item}`, "[ ] last"]);
    expect(problem.line).toBe(3);
    expect(values(applySplices(record(item), [problem.fix]))).toMatchObject({
      criteria: [`[ ] ${item}`, "[ ] last"],
      problems: [],
    });
  });

  test("what may be a comment is reported, and the quick fix keeps it as text", () => {
    const text = record("Press the # key");
    expect(values(text).problems).toEqual(["3 warning"]);
    expect(values(applySplices(text, [readTask(text).problems[0].fix])).criteria[0]).toBe("[ ] Press the # key");
  });

  test.each([
    "verification:\n  make\n  make lint",
    "acceptance:\n  - One\n   - Two",
    "scope: [src]",
    "acceptance:\n  - { text: a, verify: make }",
    "verification: [CI is green]",
  ])("%j gets a warning and no command", (lines) => {
    expect(values(`task_id: t\n${lines}\n`)).toMatchObject({
      verification: [],
      problems: [expect.stringMatching(/warning/)],
    });
  });

  test("a check keeps its negation and its numbers", () => {
    expect(values(record("text: 1.10\n    check: ! grep -q TODO a.js"))).toMatchObject({
      criteria: ["[ ] 1.10", "[ ] last"],
      checks: ["! grep -q TODO a.js", null],
    });
  });
});

test.each([
  ["conflict markers", "# T\n<<<<<<< HEAD\n- [ ] a\n=======\n- [x] a\n>>>>>>> other\n", 2, /merge conflict/],
  ["UTF-16 with no BOM", "#\0 \0T\0", 1, /not UTF-8/],
  ["too many items", "- [ ] a\n".repeat(10_001), 10_001, /10,000 items/],
  ["too many bytes", "a".repeat(8 * 1024 * 1024 + 1), 1, /8 MiB/],
  ["deep lists", Array.from({ length: 70 }, (_, depth) => `${"  ".repeat(depth)}- a`).join("\n"), 65, /64 levels/],
  ["deep quotes", `${">".repeat(5000)} a`, 1, /64 levels/],
  ["deep YAML", `task_id: t\nacceptance: ${"[".repeat(5000)}`, 2, /64 levels/],
  ["deep YAML under an unknown key", `Goal: g\nextra: ${"[".repeat(65)}${"]".repeat(65)}`, 2, /64 levels/],
  ["deep YAML after boxes", `task_id: t\nacceptance:\n  - [ ] a\nextra: ${"{a: ".repeat(9000)}`, 4, /64 levels/],
  ["deep JSON", `{"title": ${"[".repeat(100_000)}`, 1, /64 levels/],
  ["an open quote", 'task_id: t\napproved_goal: "half\nnext_step: x\n', 2, /YAML is not valid/],
  ["a missing comma", '{\n"title": "a"\n"status": "b"\n}', 3, /JSON is not valid: comma expected/],
  ["unquoted JSON", '{ goal: "a" }', 1, /JSON is not valid/],
  ["a JSON list", '[{ "goal": "a" }]', 1, /valid, but holds no task/],
  ["a key given twice", "task_id: t\nacceptance: [a]\nacceptance: [b]\n", 3, /appears twice/],
])("refuses %s, naming the line and the cause", (_, text, line, message) => {
  expect(readTask(text).error).toMatchObject({ line, message: expect.stringMatching(message) });
});

test.each([
  ["✅ Phase Complete", "done"],
  ["Not complete; needs human review", "active"],
  ["In Progress — mostly done", "active"],
  ["API done, UI still broken", "active"],
  ["in_review", "review"],
  ["To Do", "backlog"],
  ["not started", "backlog"],
  ["Blocked on keys", "blocked"],
  ["won't do", "cancelled"],
  ["未完成", "active"],
])("the status %s is %s", (status, category) => expect(statusCategory(status)).toBe(category));

test("brackets in a YAML string are no nesting", () => {
  expect(values(`task_id: t\nacceptance: [a]\nextra: "${"[".repeat(99)}"\n`).criteria).toEqual(["[ ] a"]);
});

describe("a task that seems better checked than it is", () => {
  const coded = (text) => readTask(text).problems.filter(({ code }) => code);

  test.each(["echo ok", "sh missing.sh || true"])("%s cannot fail", (command) => {
    expect(coded(`- [ ] a\n  - check: \`${command}\``)).toMatchObject([
      { code: "cannot_fail", severity: "warning", command, message: expect.stringContaining(command) },
    ]);
  });

  test.each([
    ["## Verification\n- npm test\n", "npm test"],
    ["## Verification\r\n* `node --test` must pass\r\n", "node --test"],
    ["## Verification\nRun `go test ./...` before merging.\n", "go test ./..."],
    ["## Verification\n- Unit tests: `pytest`\n", "pytest"],
    ["## Verification\n- cargo test should pass\n", "cargo test"],
    ["## Verification\n```\nmake check\n```\n", "make check"],
    ["- [ ] a\n  - check: Run `npm test` and look\n", "npm test"],
    ["task_id: t\nverification:\n  - npm test must pass\n", "npm test"],
    ["task_id: t\nacceptance:\n  - text: a\n    verify: make\n", "make"],
  ])("%j is not run, until the quick fix", (text, command) => {
    const problems = coded(text);
    expect(problems).toMatchObject([{ code: "not_run", message: expect.stringContaining(command) }]);
    const fixed = values(applySplices(text, [problems[0].fix]));
    expect([[...fixed.verification, ...fixed.checks], fixed.problems]).toEqual([[command], []]);
  });

  test("a script in a fence with no language is not run", () => {
    const script = "cd web\nnpm run build\nfor n in 1 2; do\n  npm test\ndone";
    expect(coded(`## Verification\n\`\`\`\n${script}\n\`\`\`\n`)[0]).toMatchObject({
      code: "not_run",
      fix: { text: "sh" },
    });
  });

  test.each([
    "- Backend tests passed",
    "- make sure the page loads",
    "- go to the settings page",
    "- PASS: `npm test`",
    "- Verified `npm run lint` exits 0.",
    "- Never run `npm run deploy`",
    "- `src/a.ts` must stay small",
    "Do not run:\n- npm publish",
    "- `npm test`\n- `npm test` must pass",
  ])("%j is only a note", (note) => expect(coded(`## Verification\n${note}\n`)).toEqual([]));
});

test.each([
  ["a criterion", "- [ ] A\n  - check:", "    ", (task) => task.criteria[0].check.command],
  ["a list of commands", "## Verification\n- Run:", "  ", (task) => task.verification[0].text],
  ["an item with tabs", "- [ ] A\n\t- check:", "\t\t", (task) => task.criteria[0].check.command],
])("a here-document in a fence under %s can end", (_, lead, margin, commandOf) => {
  const script = ["python3 - <<EOF", "if True:", "", "  print(1)", "EOF", "false"];
  const fence = ["```sh", ...script, "```"].map((line) => line && margin + line);
  expect(commandOf(readTask(["# T", lead, ...fence].join("\n")).task)).toBe(["set -e", ...script].join("\n"));
});
