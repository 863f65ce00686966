// Has a released build approve and end files that today's reader sees more of, and records what it stores.
// Usage: node scripts/record-readings.mjs RELEASED/dist/cli.js VERSION
// Version 1 is commit 012081d, and version 2 is fa9a32c. Record again only to add files, and only with that build.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { LISTS } from "../test/support/lists.mjs";
import { TASK } from "../test/support/project.mjs";
import { fixedRepository, storedFiles } from "../test/support/stored.mjs";

const [cli, version] = [path.resolve(process.argv[2]), process.argv[3]];
const output = new URL(`../test/fixtures/v${version}/readings.json`, import.meta.url);
const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "ts-")));
process.env.TEST_SCRATCH = scratch;

const LIT = "- [ ] It is off\n  - check: `grep -q off lamp.txt`\n";
const PLAN = "\n## Verification plan\n- `touch unapproved.txt`\n";
const prd = { ...JSON.parse(LISTS.Ralph.text), verification: ["grep -q off lamp.txt"] };
prd.userStories[1].check = "touch unapproved.txt";

const OF_VERSION_1 = {
  "a command under a longer name": `# Lamp\n\nA dark room for the night.\n\n## Acceptance criteria\n${LIT}  - Even at noon\n${PLAN}\n## Risk boundaries\n- Keep the fuse.\n`,
  "criteria under a new name": `# Lamp\n\n## Work\n${LIT}\n## 校验点\n- It is cool\n  - check: \`touch unapproved.txt\`\n`,
  "a failing box that is no criterion today": `# Lamp\n\n## Work\n${LIT}\n## Out of scope\n- [ ] It is on\n  - check: \`grep -q on lamp.txt\`\n`,
  "a phase called Acceptance": `# Lamp\n\n## 1. Build\n- [ ] 1.1 Wire it\n  - check: \`touch unapproved.txt\`\n\n## 2. Acceptance\n${LIT}`,
  "a table with a Status column": `# Lamp\n\n## Acceptance criteria\n| Criterion | Status |\n|-|-|\n| It is off | Open |\n\n## Verification\n- \`grep -q off lamp.txt\`\n${PLAN}`,
  "a record in a fence": `# Lamp\n\n${LIT}\n\`\`\`md\ngoal: Darkness\nverification: [touch unapproved.txt]\n\`\`\`\n`,
  "a list of Ralph's": `${JSON.stringify(prd, null, 2)}\n`,
};

const OF_VERSION_2 = {
  "a command with a remark": `# Lamp\n\n## Acceptance criteria\n${LIT}\n## Verification\n- \`make --version && touch unapproved.txt\` (from the root)\n`,
  "todos and cautions": `---\nname: Lamp\ntodos:\n  - id: a\n    content: Wire it\n    status: pending\n---\n\n## Acceptance criteria\n${LIT}\n## Cautions\n- Keep the fuse.\n`,
  "a scenario with a check": `# Lamp\n\n## Why\nIt is late.\n\n## Work\n${LIT}\n## Acceptance scenarios\n- Given a lamp\n  - check: \`touch unapproved.txt\`\n- Then it is cool\n`,
  "steps as headings, and a closing summary": `# Lamp\n\n## Acceptance criteria\n${LIT}\n## Step 1: Wire it\n\n## Step 2: Test it\n\n## Summary\nTwo steps in all.\n`,
};

function record(text, calls) {
  const project = fixedRepository().write({ [TASK]: text });
  const env = { PATH: process.env.PATH, ...project.env };
  const released = (...args) => spawnSync(process.execPath, [cli, ...args], { cwd: project.dir, env }).stdout;
  for (const call of calls) released(...call.split(" "));
  const { contract, verdict, ended, criteria, verification } = JSON.parse(released("status", "--json"));
  const commands = [...criteria.flatMap(({ check }) => check ?? []), ...verification.map(({ command }) => command)];
  return { files: Object.fromEntries(storedFiles(project)), contract, verdict, ended, commands };
}

const recordings = Object.entries(version === "1" ? OF_VERSION_1 : OF_VERSION_2).map(([name, text]) => ({
  name,
  approved: record(text, ["approve --yes", "run"]),
  ended: record(text, ["approve --yes", "run", "tick 1", "finish --yes", "cancel --yes"]),
  cancelled: record(text, ["cancel --yes"]),
}));
fs.writeFileSync(output, `${JSON.stringify(recordings, null, 1)}\n`);
fs.rmSync(scratch, { recursive: true });
