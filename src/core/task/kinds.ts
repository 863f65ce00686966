// The kind of a task says what its proof has to show. The panel bundles this file, so it imports no library.

export const KINDS = ["fix", "feature", "refactor", "docs", "chore", "upgrade", "tests"] as const;
export type Kind = (typeof KINDS)[number];

const SPELLINGS: Record<Kind, RegExp> = {
  fix: /^(?:fix|bug|(?:bug|hot)[ -]?fix)$/i,
  feature: /^(?:feat|(?:new )?feature)$/i,
  refactor: /^refactor(?:ing)?$/i,
  docs: /^(?:docs?|documentation)$/i,
  chore: /^(?:chore|clean[ -]?up)$/i,
  upgrade: /^upgrade$/i,
  tests: /^(?:tests?|testing)$/i,
};

/** The value of a setting, without the marks around it and the remark that may follow: `**Off** (no git here)`. */
export const settingIn = (text: string): string =>
  text
    .replace(/(?:\s*[(;]|\s[-–—]|[.:]\s).*/s, "")
    .replace(/^[^\p{L}]+/u, "")
    .replace(/(?<=\p{L})[^\p{L}]+$/u, "");

export const kindIn = (text: string): Kind | undefined => KINDS.find((kind) => SPELLINGS[kind].test(settingIn(text)));

const FIRST_WORDS: [Kind, RegExp][] = [
  ["tests", /^(?:add|write) (?:\w+ )?tests\b(?!.* and )/i],
  ["feature", /^(?:add|implement|create|support|build|introduce)\b/i],
  ["refactor", /^(?:refactor|extract|rename|consolidate)\b(?!.*\b(?:add|implement|fix)\b)/i],
  ["docs", /^(?:docs:|document the\b)/i],
  ["upgrade", /^(?:upgrade|bump) .*\d/i],
  ["fix", /^(?:bug ?)?fix\b/i],
];

/** Most kinds ask for less proof than none does, so only a title that starts by saying so gives one. */
export const kindOfTitle = (title: string): Kind | undefined => FIRST_WORDS.find(([, start]) => start.test(title))?.[0];

/** Whether its checks have to fail without the change. A task that names no kind is held to that too. */
export const changesBehaviour = (kind: Kind | null): boolean => kind === null || kind === "fix" || kind === "feature";

/** No criterion of these is about a test that was red already. */
export const keepsBehaviour = (kind: Kind | null): boolean => kind === "refactor" || kind === "docs";

export const needsNewTest = (kind: Kind | null): boolean => kind === "tests";

export const mayChangeDependencies = (kind: Kind | null): boolean => kind === "upgrade";

export const KIND_LABELS: Record<Kind, string> = {
  fix: "Fix",
  feature: "Feature",
  refactor: "Refactor",
  docs: "Docs",
  chore: "Chore",
  upgrade: "Upgrade",
  tests: "Tests",
};

/** What a kind asks of the work. */
export function demandOf(kind: Kind | null): string {
  if (changesBehaviour(kind)) return "A test has to fail without the change.";
  if (needsNewTest(kind)) return "The checks have to pass, with a test added or changed.";
  return `The checks have to pass, also with the tests as approved.${mayChangeDependencies(kind) ? " Dependencies may change." : ""}`;
}

export const unknownKind = (text: string): string => `"${text}" is no kind of task. Choose from ${KINDS.join(", ")}.`;
