// Files as people and other tools write them: names in other words, other kinds of box, and what stands around a box.
import { describe, expect, test } from "vitest";
import { differencesBetween, definitionOf } from "../../src/core/approval/definition";
import { restoreDefinition } from "../../src/core/approval/restore";
import { applyEdit } from "../../src/core/task/edit/apply-edit";
import { placeHeading } from "../../src/core/task/edit/place-heading";
import { readTask } from "../../src/core/task/read";

function values(text) {
  const { task, problems } = readTask(text);
  const show = (item) => item.change ?? ("checked" in item ? `[${item.checked ? "x" : " "}] ${item.text}` : item.text);
  const fields = Object.entries(task).map(([name, value]) => [
    name,
    Array.isArray(value) ? value.map(show) : (value?.text ?? null),
  ]);
  return { ...Object.fromEntries(fields), problems: problems.map(({ line, severity }) => `${line} ${severity}`) };
}

const edited = (text, ...edits) => edits.reduce(applyEdit, readTask(text)).text;
const tick = (index, checked = true) => ({ kind: "tick", field: "criteria", indexes: [index], checked });
const set = (field, text) => ({ kind: "setText", field, text });

describe("a name is matched by its words", () => {
  const under = (heading) => values(`# Shed\n\n## ${heading}\n- \`make roof\`\n`);

  test.each([
    ["Objetivos", "goal"],
    ["Ziele", "goal"],
    ["Цели", "goal"],
    ["Business goals", "goal"],
    ["Goal statement", "goal"],
    ["Objetivo principal", "goal"],
    ["Project overview", "goal"],
    ["Summary", "goal"],
    ["プロジェクト概要", "goal"],
    ["Safety boundaries", "constraints"],
    ["Technical constraints", "constraints"],
    ["Жёсткие ограничения", "constraints"],
    ["Release status", "status"],
    ["Remaining blockers", "blockers"],
    ["Suggested next steps", "nextStep"],
    ["Functional acceptance criteria", "criteria"],
    ["Verification steps", "verification"],
    ["Final validation", "verification"],
    ["验证步骤", "verification"],
    ["What we tried", "failedAttempts"],
    ["Tried and failed", "failedAttempts"],
    ["Attempts", "failedAttempts"],
    ["Rules", "constraints"],
  ])("%s is the %s", (heading, field) => expect(String(under(heading)[field])).toContain("make roof"));

  test.each([
    "Stretch goals",
    "Pricing rules",
    "Git status",
    "Status codes",
    "Resolved blockers",
    "Search criteria",
    "Form validation",
    "Validations",
    "Verification results",
    "Database constraints",
    "Test summary",
  ])("%s is about something else", (heading) => {
    const { title, extras, ...rest } = under(heading);
    expect([title, extras, Object.values(rest).flat().filter(Boolean)]).toEqual(["Shed", ["- `make roof`"], []]);
  });

  test("a guess yields to a plain name, and is not made within another section", () => {
    const text =
      "# Shed\n## Design goals\nCheap\n## Goal\nDry\n## Acceptance criteria\n### Weather constraints\n- No leak\n";
    expect(values(text)).toMatchObject({ goal: "Dry", criteria: ["[ ] No leak"], constraints: [] });
  });
});

test.each([
  [
    "headings between a tracker's markers",
    "## Description\n<!-- TEXT:BEGIN -->\n## Fault\nIt leaks.\n# Cause\nNails.\n<!-- TEXT:END -->\n\n## Notes\nLater.\n",
    { goal: "It leaks.\nNails.", extras: ["Later."] },
  ],
  [
    "a word for done",
    "- [complete] a\n- [pending] b\n- [✔] c\n",
    { criteria: ["[x] a", "[ ] b", "[x] c"], problems: [] },
  ],
  [
    "no next step, and why",
    "## Next\nNothing. It is built.\n## Blockers\n- None for now, touch wood\n",
    { nextStep: null, blockers: [] },
  ],
  [
    "a next step that starts like none",
    "## Next\nNone of the walls fit. Cut them.\n",
    { nextStep: "None of the walls fit. Cut them." },
  ],
  [
    "a blocker that starts like none",
    "## Blockers\n- None, except the permit\n",
    { blockers: ["None, except the permit"] },
  ],
  [
    "an opening paragraph",
    "# Shed\n\nDate: 3 May\n\nA dry place for bikes.\n\n- [ ] Roof\n",
    { goal: "A dry place for bikes." },
  ],
  ["an opening about the file", "# Shed\n\nLast updated on the third.\n\n- [ ] Roof\n", { goal: null }],
  ["an opening beside a goal", "# Shed\n\nAsked for by Ida.\n\n## Goal\nDry\n- [ ] Roof\n", { goal: "Dry" }],
  [
    "a phase called Acceptance",
    "## 1. Walls\n- [ ] 1.1 Saw\n\n## 2. Acceptance\n- [x] 2.1 Look\n",
    { criteria: ["[ ] 1.1 Saw", "[x] 2.1 Look"], steps: [] },
  ],
  [
    "numbered sections, one of them the criteria",
    "## 1. Plan\n- [ ] Saw\n\n## 2. Acceptance criteria\n- [x] Dry\n",
    { criteria: ["[x] Dry"], steps: ["[ ] Saw"] },
  ],
  [
    "a name with @ in a list",
    "---\nid: a\nassignee: [@ida, '@noor', @li]\n---\n- [ ] Roof\n",
    { assignee: "@ida, @noor, @li" },
  ],
  [
    "phases with a state, and one with none",
    "# Shed\n## Phase 1: Dig [done]\n## Phase 2: Pour [in_progress]\n## Phase 3: Roof\n## Notes\nNone.\n",
    { criteria: ["[x] Phase 1: Dig", "[ ] Phase 2: Pour", "[ ] Phase 3: Roof"] },
  ],
  ["a phase with a state over its boxes", "# Shed\n## Phase 1 [done]\n- [x] Dig\n", { criteria: ["[x] Dig"] }],
  [
    "boxes that are not to be done",
    "# Shed\n## Todo\n- [ ] Roof\n## Non-goals\n- [ ] Heating\n",
    { criteria: ["[ ] Roof"], constraints: ["Heating"] },
  ],
  ["a table of checks, which is a log", "| Check | Status |\n|-|-|\n| Lint | Passed |\n", { criteria: [] }],
  ["a table of other states", "| Bed | Status |\n|-|-|\n| North | Frosty |\n| South | Done |\n", { criteria: [] }],
  [
    "a table of work",
    "| Task | Status | Notes |\n|-|-|-|\n| Dig | **DONE** | Monday |\n| Pour | ✅ Not started | |\n| Roof | ask Ida | |\n",
    { criteria: ["[x] Dig", "[ ] Pour", "[ ] Roof"] },
  ],
  [
    "an issue form",
    "### Describe the bug\nIt leaks.\n### Expected behaviour\nIt is dry.\n### Checks\n- [x] I have read the docs\n- [x] I searched for similar issues\n",
    { goal: "It is dry.", description: "It leaks.", criteria: [] },
  ],
  [
    "a person's own boxes in the first person",
    "- [ ] I have checked the roof\n",
    { criteria: ["[ ] I have checked the roof"] },
  ],
  [
    "a record in a fence marked md",
    "```md\ngoal: Dry\nacceptance:\n  - No leak\n```\n",
    { goal: "Dry", criteria: ["[ ] No leak"] },
  ],
  [
    "a whole task in a fence",
    "```markdown\n## Goal\nDry\n- [ ] Roof\n```\n",
    { criteria: [], problems: ["1 warning"] },
  ],
  [
    "a title on the next line",
    "- [x]\n  Roof\n- [ ]\n\n  Door\n- [ ]\n  - Floor\n",
    { criteria: ["[x] Roof", "[ ] Door", "[ ] Floor"] },
  ],
  ["a box with no title", "- [ ] Roof\n- [ ]\n", { criteria: ["[ ] Roof"], problems: ["2 warning"] }],
])("%s", (_, text, expected) => expect(values(text)).toMatchObject(expected));

test.each([
  "- [ ] Total\n  CHECK: node sum.js\n  EXPECT: 5\n",
  "- [ ] Total\n  - check: `node sum.js`\n  - exit code: 3\n",
  "acceptance:\n  - check: node sum.js\n    expected_output: 5\n    text: Total\n",
])("a key beside a check that is not read gets a warning that approval repeats: %j", (text) => {
  const { task, problems } = readTask(text);
  expect([task.criteria[0].check.command, problems]).toMatchObject([
    "node sum.js",
    [{ line: 3, code: "not_understood" }],
  ]);
});

describe("a tick is written as the file writes them", () => {
  const table = (...states) =>
    `| Task | Status |\n|-|-|\n${states.map((state, at) => `| Job ${at} | ${state} |\n`).join("")}`;

  test.each([
    [table("Open", "✅"), tick(0), table("✅", "✅")],
    [table("TODO"), tick(0), table("DONE")],
    [
      table("Done (3 May)", "In progress", "Planned"),
      tick(0, false),
      table("Planned (3 May)", "In progress", "Planned"),
    ],
    [table("Blocked by rain", "Done"), tick(0), table("Done; Blocked by rain", "Done")],
    [table("⏳ ask Ida", "✅"), tick(0), table("✅ ask Ida", "✅")],
    [table("", "Done"), tick(0), table("Done", "Done")],
    [table("**Open**"), tick(0), table("**Done**")],
    ["- [pending] a\n- [completed] b\n", tick(0), "- [completed] a\n- [completed] b\n"],
    ["- [done] a\n", tick(0, false), "- [pending] a\n"],
    ["# S\n## Step 1 [complete]\n## Step 2\n", tick(1), "# S\n## Step 1 [complete]\n## Step 2 [complete]\n"],
    [
      "| A | Cut | Sanded |\n|-|-|-|\n| Door | [ ] | [ ] |\n",
      tick(1),
      "| A | Cut | Sanded |\n|-|-|-|\n| Door | [ ] | [x] |\n",
    ],
  ])("%j", (before, edit, after) => expect(edited(before, edit)).toBe(after));

  test("each box of a row is named after its column", () => {
    const { criteria } = values("| Part | Cut | Sanded |\n|-|-|-|\n| Door | [x] | [ ] |\n");
    expect(criteria).toEqual(["[x] Door · Cut", "[ ] Door · Sanded"]);
  });

  test("neither a tick nor a note in a table changes what was approved", () => {
    const text = "| Task | Status | Notes |\n|-|-|-|\n| Dig | Open | |\n";
    const after = text.replace("Open | ", "Done | Took a day");
    expect(definitionOf(readTask(after).task)).toEqual(definitionOf(readTask(text).task));
  });
});

describe("progress is written beside what people wrote", () => {
  test("the next step of a dated log, until a later day has its own", () => {
    const log = "# Log\n## 2026-05-01\nDug.\n## 2026-05-02\n### Next\n- Pour\n- Wait\n";
    const noted = edited(log, set("nextStep", "Ask"));
    expect([values(noted).nextStep, noted]).toEqual(["Ask", expect.stringContaining("- Pour\n- Wait\n")]);
    expect(values(`${noted}## 2026-05-03\n### Next\nRoof\n`).nextStep).toBe("Roof");
  });

  test.each([
    ["status", "## Current Phase\nPhase 2\n"],
    ["status", "Session status: half way\n"],
    ["nextStep", "## Next\nNone. Ida has the key.\n"],
    ["nextStep", "**Next:** none, Ida has the key\n"],
  ])("a new %s keeps %j", (field, part) => {
    const after = edited(`# Shed\n\n${part}`, set(field, "blocked"));
    expect([values(after)[field], after]).toEqual(["blocked", expect.stringContaining(part.split("\n").at(-2))]);
  });

  test.each([
    ["| Error | Attempt | Resolution |\n|-|-|-|\n| Leak | 1 | Tape |\n", "| Glue |  | a \\| b Evidence: `make` |\n"],
    ["| # | Change | Result | Evidence |\n|-|-|-|-|\n", "| 1 | Glue | a \\| b | `make` |\n"],
  ])("an attempt is a row of %j", (table, row) => {
    const item = { text: "Glue", result: "a | b", evidence: "`make`" };
    const text = `## Failed attempts\n${table}`;
    expect(edited(text, { kind: "add", field: "failedAttempts", item })).toBe(text + row);
  });

  test("a new criterion goes neither under Done nor under Out of scope", () => {
    const text = "# Shed\n## Todo\n- [ ] Roof\n## Done\n- [x] Dig\n## Out of scope\n- [ ] Heating\n";
    const after = edited(text, { kind: "add", field: "criteria", item: { text: "Door" } });
    expect(after).toBe(text.replace("Roof\n", "Roof\n- [ ] Door\n"));
    expect(readTask(after).task.criteria.map(({ group }) => group)).toEqual(["Todo", "Todo", "Done"]);
  });
});

describe("a Status cell is no tick", () => {
  const table = (...cells) =>
    `## Acceptance criteria\n| Item | Status |\n|-|-|\n${cells.map((cell) => `| Door | ${cell} |\n`).join("")}`;
  const ticks = (text) => readTask(text).task.criteria.map(({ checked }) => checked);

  test("beside an HTTP status", () => expect(ticks(table("OK", "404"))).toEqual([false, false]));

  test.each(["Done except the lock", "✅ but it sticks", "Done (mostly)"])("if it says %s", (cell) => {
    const text = table(cell, "Done");
    expect(ticks(text)).toEqual([false, true]);
    expect(edited(text, tick(0))).toBe(table(`Done; ${cell}`, "Done"));
  });
});

test("the next step of a log is its newest day's", () => {
  const day = (date, next) => `## ${date}\n### Work\n- Next: ${next}\n`;
  expect(values(`# Shed\n${day("2026-03-01", "Walls")}${day("2026-03-02", "Roof")}`).nextStep).toBe("Roof");
});

describe("the items under a criterion", () => {
  const TEXT =
    "- [ ] Roof\n  - Sheds rain\n    - Even sideways\n  - check: `make`\n  - Note: begun\n  - [ ] Felt\n    - Two layers\n- [ ] Door\n";
  const approved = definitionOf(readTask(TEXT).task);
  const differences = (text) => differencesBetween(approved, definitionOf(readTask(text).task));

  test("are its details", () => {
    expect(approved.criteria.map(({ details }) => details)).toEqual([
      ["Sheds rain", "Even sideways"],
      ["Two layers"],
      [],
    ]);
  });

  test.each([
    ["a paragraph", "- [ ] Roof\n\n  It sheds rain.\n", ["It sheds rain."]],
    ["a fence", "- [ ] Roof\n  ```\n  pitch: 30\n  ```\n", ["pitch: 30"]],
    [
      "an expected status",
      "- [ ] Roof\n  - Status: 404\n  - Result: stays dry\n",
      ["Status: 404", "Result: stays dry"],
    ],
    ["a Result column", "| Task | Result | Status |\n|-|-|-|\n| Roof | Stays dry | Open |\n", ["Stays dry"]],
    ["but not how far it is", "- [ ] Roof\n  - Status: in progress\n  - Result: TBD\n", []],
  ])("include %s", (_, text, details) => expect(readTask(text).task.criteria[0].details).toEqual(details));

  test("a note under a criterion that ends in a colon is no part of it", () => {
    expect(readTask("- [ ] Sheds:\n  - rain\n  - Note: begun\n").task.criteria[0].text).toBe("Sheds:\n- rain");
  });

  test("may get a done sign", () => expect(differences(TEXT.replace("Sheds rain", "✅ Sheds rain"))).toEqual([]));

  test("may be added to, and a note among them may change", () => {
    expect(differences(TEXT.replace("Note: begun", "Note: half way\n  - Used 40 nails"))).toEqual([]);
  });

  test.each([
    ["deleted", TEXT.replace("    - Even sideways\n", "")],
    ["reworded", TEXT.replace("Even sideways", "Mostly")],
    ["moved to another criterion", `${TEXT.replace("    - Even sideways\n", "")}  - Even sideways\n`],
  ])("show when one is %s, and Restore brings it back", (_, text) => {
    expect(differences(text)).toEqual([{ code: "detail_removed", text: "Roof", detail: "Even sideways" }]);
    expect(differences(restoreDefinition(readTask(text), approved, TEXT).text)).toEqual([]);
  });
});

describe("a person says what a heading is", () => {
  const TEXT =
    "# Vaja\r\n\r\n## Mihin pyritään\r\nKuiva vaja.\r\n\r\n## Valmis kun\r\n- Katto pitää\r\n- Ovi sulkeutuu\r\n";
  const place = (text, title, field) => placeHeading(readTask(text), { title, line: 1, field }).text;

  test("and only a comment is added", () => {
    const after = place(place(TEXT, "Mihin pyritään", "goal"), "Valmis kun", "criteria");
    expect(values(after)).toMatchObject({
      goal: "Kuiva vaja.",
      criteria: ["[ ] Katto pitää", "[ ] Ovi sulkeutuu"],
      extras: [],
    });
    expect(after.replace(" <!-- goal -->", "").replace(" <!-- acceptance criteria -->", "")).toBe(TEXT);
  });

  test("which outranks another goal", () => {
    expect(values(place(`${TEXT}## Goal\r\nOld\r\n`, "Mihin pyritään", "goal")).goal).toBe("Kuiva vaja.");
  });

  test("but not of one that has gone, or that holds no such thing", () => {
    expect(() => place(TEXT, "Muu", "goal")).toThrow(/has changed/);
    expect(() => place("# V\n## Koodi\n```\nx\n```\n", "Koodi", "criteria")).toThrow(/cannot be read as criteria/);
  });
});
