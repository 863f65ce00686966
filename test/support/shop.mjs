import { repository, TASK } from "./project.mjs";

/** A node:test file. Each case is a name and an expression that has to be true. */
export const testFile = (cases) =>
  [
    'const { test } = require("node:test");',
    'const assert = require("node:assert");',
    'const shop = require("../src/shop.js");',
    ...Object.entries(cases).map(
      ([name, holds]) => `test(${JSON.stringify(name)}, () => assert.ok(${holds}, "not so"));`,
    ),
    "",
  ].join("\n");

/** A criterion is its text, its check and any further lines such as "guard: yes". */
export function provenTask(criteria, { proof = true, kind, more = "", id = "shop" } = {}) {
  const items = criteria.map(([text, check, ...lines]) =>
    [`- [ ] ${text}`, ...[`check: \`${check}\``, ...lines].map((line) => `  - ${line}`)].join("\n"),
  );
  const head = `# Fix the shop\n\n- Task: ${id}\n${kind ? `- Kind: ${kind}\n` : ""}${proof ? "" : "- Proof: off\n"}`;
  return `${head}\n## Acceptance criteria\n${items.join("\n")}\n${more}`;
}

export const TOTAL = { "totals add up": "shop.total(2, 3) === 5" };

/** A project whose `total` subtracts, with one passing test that does not notice. */
export const shop = (criteria = [["Totals add up", "node --test"]], options = {}) =>
  repository(
    {
      "src/shop.js": "exports.total = (a, b) => a - b;\nexports.label = (name) => name.trim();\n",
      "test/label.test.js": testFile({ "labels are trimmed": 'shop.label(" a ") === "a"' }),
      [TASK]: provenTask(criteria, options),
      ...options.files,
    },
    options.env,
  );

export const fixTotal = (project) => project.replace("src/shop.js", "a - b", "a + b");
export const addTotalTest = (project) => project.write({ "test/total.test.js": testFile(TOTAL) });

/** Runs everything, and gives what the verdict rests on. */
export function outcome(project, ...args) {
  project.cli(...(args.length > 0 ? args : ["run"]));
  const { verdict, criteria, findings, next } = project.status();
  return {
    verdict,
    baselines: criteria.map(({ baseline }) => baseline),
    findings: findings.map(({ kind }) => kind),
    next: next.action,
  };
}

export const extraRuns = (project) =>
  JSON.parse(project.ok("log", "--json")).entries.filter(({ kind }) => kind === "extra_run").length;

/** An issue about the shop, as GitHub's form writes it. */
export const ISSUE = `Totals are wrong

### Before you file

- [x] I have searched the existing issues

### What happened?

Two and three make minus one.

### Acceptance criteria

- [ ] Totals add up
- [ ] The receipt reads well
`;
