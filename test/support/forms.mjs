/** One task, in every form that is read. */
const markdown = `# Sort the seed catalogue

- Task: seeds
- Status: active

## Goal
Seeds are listed by sowing month.

## Constraints
- Keep the prices.

## Acceptance criteria
- [ ] March comes before May
  - check: \`node sort.js\`
- [x] The page still prints

## Verification
- \`npm test\`

## Scope
- allow: \`src/**\`, \`test/**\`

## Stop when
- max attempts: 2
- The data has to change.

## Failed attempts
- Sorted by name
  - result: April came first.

## Next step
Map names to numbers.
`;

const yaml = `task_id: seeds
title: Sort the seed catalogue
approved_goal: Seeds are listed by sowing month.
constraints: [Keep the prices.]
acceptance:
  # The first matters most.
  - text: March comes before May
    check: node sort.js
    checked: false
  - text: The page still prints   # on paper
    checked: true
verification:
- npm test
scope: { allow: ["src/**", "test/**"] }
max_attempts: 2
stop_when:
  - The data has to change.
failed_attempts:
  - change: Sorted by name
    result: April came first.
current_status: active
next_step: >
  Map names
  to numbers.
`;

const record = {
  id: "seeds",
  title: "Sort the seed catalogue",
  goal: "Seeds are listed by sowing month.",
  constraints: ["Keep the prices."],
  acceptanceCriteria: [
    { text: "March comes before May", check: "node sort.js", checked: false },
    { text: "The page still prints", checked: true },
  ],
  verification: ["npm test"],
  scope: { allow: ["src/**", "test/**"] },
  maxAttempts: 2,
  stopWhen: ["The data has to change."],
  failedAttempts: [{ change: "Sorted by name", result: "April came first." }],
  status: "active",
  nextStep: "Map names to numbers.",
};
const json = `${JSON.stringify(record, null, 2)}\n`;

export const FORMS = {
  markdown,
  "markdown with CRLF and a BOM": `\uFEFF${markdown.replaceAll("\n", "\r\n")}`,
  "markdown with no last line end": markdown.trimEnd(),
  "markdown with other bullets and case": markdown
    .replace(/^(\s*)- /gm, "$1* ")
    .replace(/^## .*/gm, (heading) => heading.toUpperCase()),
  "markdown with typographic bullets": markdown.replace(/^( *)- /gm, "$1• "),
  "markdown with no-break spaces": markdown.replace(/^[ #-]+(?:\[ )?/gm, (head) => head.replaceAll(" ", "\u00a0")),
  "yaml under a wrapper key": `task_state:\n${yaml.replace(/^(?=.)/gm, "  ")}`,
  "markdown, double spaced": markdown.replaceAll("\n", "\n\n"),
  "markdown with no blank line": markdown.replaceAll("\n\n", "\n"),
  "markdown, numbered": markdown.replace("- [ ] March", "1. [ ] March").replace("- [x] The", "2. [x] The"),
  "markdown with bold keys": markdown.replace(/^## (.*)/gm, "**$1:**").replace("- Status:", "- **Status**:"),
  "markdown with plain keys": markdown.replace(/^## (.*)/gm, "$1:"),
  "markdown with underlined headings": markdown.replace(/^## (.*)/gm, "$1\n-----"),
  "markdown with decorated headings": markdown.replace(/^## (.*)/gm, "### 🌱 2. $1 (draft)"),
  "front matter over markdown": `---\nid: seeds\nstatus: active\n---\n${markdown.replace("- Task: seeds\n- Status: active\n", "")}`,
  yaml,
  "yaml with CRLF and a BOM": `\uFEFF${yaml.replaceAll("\n", "\r\n")}`,
  "yaml with keys in other styles": yaml.replace(/^\w+/gm, (key) => key.toUpperCase().replaceAll("_", "-")),
  "yaml with spaced keys": yaml.replace(/^\w+/gm, (key) => key[0].toUpperCase() + key.slice(1).replaceAll("_", " ")),
  "yaml under a title": `My task\n\n${yaml}`,
  "yaml as front matter": `---\n${yaml}---\n`,
  "yaml, fenced": `# Notes\n\nSee below.\n\n\`\`\`yaml\n${yaml}\`\`\`\n\nThe end.\n`,
  json,
  "json on one line": JSON.stringify(record),
  "json with tabs, comments and CRLF": JSON.stringify(record, null, "\t")
    .replace('"active",', '"active", // for now')
    .replaceAll("\n", "\r\n"),
  "json as front matter": `---\n${json}---\n\nSome notes.\n`,
  "json, fenced": `\`\`\`json\n${json}\`\`\`\n`,
};

/** Files that lack most fields, or hold them in ways that we would not write. */
export const LOOSE_FORMS = {
  empty: "",
  "boxes only": "- [ ] Water\n  - [~] Fill the can\n- [X] Weed\n",
  "plain bullets": "# Shed\n\n## Success criteria\n* Door shuts\n* Roof is dry\n\n## Notes\nBuy nails.\n",
  "prose criteria": "## Acceptance\nThe door shuts.\n\nThe roof is dry.\n",
  "a criterion after its key": "**Goal:** A shed\n**Done when:** the door shuts\n",
  "values in headings": "# Shed\n\n## Status: ✅ fine\n\n## Next step: paint\n\n- [ ] Paint\n",
  "sections of notes":
    "## Current status\n- Walls are up.\n- Roof is not.\n\n## Next steps\n1. Buy felt\n2. Nail it\n\n- [ ] Roof\n",
  "full-width keys": "狀態：進行中\n備註：無\n\n## 验收标准\n- [ ] 门能关上\n",
  "attempts in a table":
    "- [ ] Roof\n\n## Errors encountered\n| Error | Attempt | Resolution |\n|---|---|---|\n| Leak | 1 | Tape |\n",
  "an empty table of attempts": "- [ ] Roof\n\n## Failed attempts\n| # | Change | Result |\n|---|---|---|\n",
  "attempts under bold lines": "- [ ] Roof\n\n## Failed approaches\n\n**Tape**\n- It peeled.\n\n## Notes\nNone.\n",
  "attempts under subheadings": "- [ ] Roof\n\n## Failed attempts\n### Tape\nIt peeled.\n\n## Next\nFelt\n",
  "tracker with markers":
    "---\nid: S-1\nstatus: To Do\n---\n\n## Description\nA shed\n\n## Acceptance Criteria\n<!-- AC:BEGIN -->\n- [ ] #1 Door\n<!-- AC:END -->\n",
  "criteria in a wider section":
    "## Goal and acceptance criteria\n- **Goal**: A shed\n- **Budget**: small\n- **Success criteria**:\n  - [ ] Door\n\n## Plan\n- [ ] Dig\n",
  "empty sections":
    "## Goal\n<!-- say it -->\n\n## Acceptance criteria\n\n## Failed attempts\n- None yet\n\n## Next step\n",
  "an open fence": "## Acceptance criteria\n- [ ] Door\n\n## Notes\n```\nlog\n",
  "yaml strings":
    "approved_goal: A shed\nacceptance:\n  - Door shuts, quietly # mostly\n  - Note: roof is dry\n  - `latch` holds\n  - a long one\n    that wraps\nfailed_attempts: []\nnext_step:\n",
  "yaml with boxes": "task_id: s\nacceptance:\n  * [ ] Door\n  * [x] Roof\nverification:\n  - make\n",
  "keys on one line": "**Status:** active | **Owner:** Ida\n\n- [ ] Door\n",
  "yaml flow": "task_id: s\nacceptance: [Door, 'Roof']\nfailed_attempts:\n",
  "yaml scalar for a list": "task_id: s\nacceptance: Door shuts\nfailed_attempts: none\n",
  "json strings":
    '{\n    "title": "Shed",\n    "acceptanceCriteria": ["Door"],\n    "testCases": [{ "text": "Rain", "testType": "e2e" }]\n}',
  "empty json": "{}",
};
