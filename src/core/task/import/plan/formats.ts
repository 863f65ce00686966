// Where agents keep their plans and specs, and how one is told from an issue.

/** Globs from the project's root. One that ends in a slash is a spec's folder. */
export const PLAN_PLACES = [
  "{PLAN,plan,*.plan,*[-_]{PLAN,plan}}.md",
  "{plans,.plans,.cursor/plans,.claude/plans,.gemini/plans}/**/*.md",
  "{.agent,.agents,.codex,docs}/**/{plans,execplans,exec-plans}/**/*.md",
  "docs/stories/*.md",
  "{_bmad-output/implementation-artifacts,docs/sprint-artifacts}/{[0-9]*,spec-*}.md",
  "{.kiro/specs,specs,openspec/changes}/*/",
];

/** Work that is over, and the instructions on how to write a plan. */
export const NO_LONGER_A_PLAN =
  /(?:^|\/)(?:archived?|done|completed|templates?)\/|(?:^|\/)(?:readme|index|plans|.*template)\.md$/i;

/** The files of a spec's folder. Those of the first row say what is wanted, and the first that has a goal gives it. */
export const SPEC_FILES = {
  wanted: ["proposal.md", "spec.md", "requirements.md", "bugfix.md", "specs/*/spec.md"],
  design: ["plan.md", "design.md"],
  tasks: ["tasks.md"],
};

/** Both are paths from one folder. Only a spec's own folder counts, so that no task can name `docs` to hide its edits. */
export const isPartOfPlan = (file: string, plan: string): boolean =>
  /\.md$/i.test(file) && (file === plan || (/(?:specs|changes)\/[^/]+$/.test(plan) && file.startsWith(`${plan}/`)));

export type SpecRole = keyof typeof SPEC_FILES;

/** A plan has all the lines of one row. Each row comes from its format's template. */
const SIGNS: Record<string, RegExp[]> = {
  Cursor: [/^todos:/m, /^(?:name|overview):/m],
  "Claude Code": [
    /^#+ context\s*$/im,
    /^#+ .*verification/im,
    /^#+ .*(?:changes|implementation|step|files|approach)/im,
  ],
  Codex: [/^#+ (?:purpose \/ big picture|decision log)/im, /^#+ progress/im],
  superpowers: [/^\W*run:/im, /^\W*expected:/im, /^#+ task \d/im],
  Kiro: [/^# requirements document/im],
  "Spec Kit": [/^# (?:feature specification|tasks):/im],
  OpenSpec: [/^## (?:what changes|(?:added|modified|removed) requirements)\s*$/im],
  BMAD: [/^# story \d/im],
  "Any other": [/^# (?:plan\b\s*[:–—-]|.*\b(?:implementation|execution) plan\b)/im],
};

export const looksLikePlan = (text: string): boolean =>
  Object.values(SIGNS).some((signs) => signs.every((sign) => sign.test(text.replace(/^\uFEFF/, ""))));
