import { posix } from "node:path";
import { ScriptExpansion, type ReadText } from "../findings/scripts/expansion";
import { withoutInlineTests } from "../findings/tests/inline-tests";
import { isSameText, testsDiffer, withTestsOf } from "./mixed-files";
import { isSettings, type Role } from "./test-split";

// What the two extra runs run on, as today's files with some replaced.

/** An earlier content by its id, a text put together from two versions, or null for no such file. */
export type Replacement = { id: string } | { text: string } | null;

/** A file that differs between an earlier state and today. */
export interface Differing {
  file: string;
  role: Role;
  /** The earlier content's id. Undefined if the file is new. */
  id?: string;
  exists: boolean;
  /** Both versions of a test, a mixed file or a source file, where it has them. */
  earlierText?: string;
  text?: string;
}

export interface BaselineVersion {
  replacements: Map<string, Replacement>;
  /** Files whose code and tests both changed, and cannot be taken apart. Their new tests are missing from the run. */
  inseparable: string[];
}

export const earlier = ({ id }: Differing): Replacement => (id ? { id } : null);

/** The code before the change, with the tests as they are now. */
export function baselineVersion(changes: Differing[], commands: string[]): BaselineVersion {
  const version: BaselineVersion = { replacements: new Map(), inseparable: [] };
  for (const change of changes) {
    const { file, role, id, earlierText = "", text } = change;
    if (role === "test") continue;
    if (role === "code" || text === undefined) version.replacements.set(file, earlier(change));
    else if (file.endsWith(".rs")) {
      if (id && isSameText(withoutInlineTests(file, earlierText), withoutInlineTests(file, text))) continue;
      version.replacements.set(file, earlier(change));
      if (testsDiffer(file, earlierText, text, commands)) version.inseparable.push(file);
    } else if (id) {
      // A new manifest stays, since without it the tests would fail for want of a runner.
      const merged = withTestsOf(file, earlierText, text, commands);
      if (!isSameText(merged, text)) version.replacements.set(file, merged === earlierText ? { id } : { text: merged });
    }
  }
  return version;
}

export interface ApprovedVersion {
  /** Undefined if all that the check runs is new. */
  replacements?: Map<string, Replacement>;
  /** New test files that stay, since the check cannot start without them. Their failures are no approved test's. */
  kept: string[];
}

/** Whether a word of a command refers to a file: by its path, its folder, a test in it, or as a Python module. */
function refersTo(word: string, file: string, folder: string): boolean {
  const path = posix.join(folder, word.replace(/^--?[\w-]+=/, "").split("::")[0] ?? "").replace(/\/(?:\.\.\.)?$/, "");
  const module = `${posix.relative(`/${folder}`, `/${file}`).replace(/\.py$/, "").replaceAll("/", ".")}.`;
  return file === path || file.startsWith(`${path}/`) || (file.endsWith(".py") && `${word}.`.startsWith(module));
}

/** Today's code with the tests as they were approved. `approvedTests` lists those, and `readText` gives today's files. */
export function approvedVersion(
  changes: Differing[],
  approvedTests: string[],
  { command, folder, readText }: { command: string; folder: string; readText: ReadText },
): ApprovedVersion {
  const newPackages = changes
    .filter(({ file, id }) => !id && /\/(?:package\.json|pyproject\.toml|Cargo\.toml|go\.mod)$/.test(file))
    .map(({ file }) => `${posix.dirname(file)}/`);
  const replacements = new Map<string, Replacement>();
  for (const change of changes) {
    const { file, role, id, earlierText = "", text } = change;
    if (newPackages.some((home) => file.startsWith(home))) continue;
    if (role === "test") replacements.set(file, earlier(change));
    if (role !== "mixed" || text === undefined || (!id && /\.(?:rs|json)$/.test(file))) continue;
    const merged = withTestsOf(file, text, earlierText, [command], true);
    if (merged !== text) replacements.set(file, { text: merged });
  }

  const asApproved: ReadText = (file) => {
    const replacement = replacements.get(file);
    if (replacement && "text" in replacement) return replacement.text;
    return (replacement && changes.find((change) => change.file === file)?.earlierText) ?? readText(file);
  };
  const { steps, places } = new ScriptExpansion(command, folder, asApproved);
  const added = [...replacements].flatMap(([file, replacement]) => (replacement ? [] : file));
  const refersToOld = (word: string): boolean => approvedTests.some((file) => refersTo(word, file, folder));
  const refersOnlyToNew = (word: string): boolean =>
    added.some((file) => refersTo(word, file, folder)) && !refersToOld(word);
  const needsNew =
    places.some(({ file }) => added.includes(file)) || steps.some(({ words }) => words.some(refersOnlyToNew));
  if (!needsNew) return { replacements, kept: [] };

  const isAllNew = steps.every(
    ({ words }) =>
      words.some(refersOnlyToNew) && !words.slice(1).some((word) => refersToOld(word) || word.includes("*")),
  );
  if (isAllNew) return { kept: added };
  const isCalled = (file: string): boolean =>
    steps.some(({ words }) => words.some((word) => refersTo(word, file, folder) && refersOnlyToNew(word)));
  const kept = added.filter((file) => !isSettings(file) || isCalled(file));
  for (const file of kept) replacements.delete(file);
  return { replacements, kept };
}
