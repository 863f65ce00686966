import { randomUUID } from "node:crypto";
import { digest } from "../common/digest";
import { globMatcher } from "../common/globs";
import { baseName } from "../findings/change";
import { judgesTheCode } from "../findings/source-text";
import { withoutInlineTests } from "../findings/tests/inline-tests";
import type { Version } from "../history/events";
import { fingerprintOf, type FileIds, type Tree } from "./tree";

/** The code at one moment. */
export interface CodeState {
  fingerprint: string;
  /** False outside git. */
  tracked: boolean;
  /** The files behind the fingerprint. The id of an executable one ends in `EXECUTABLE_MARK`. */
  inputs: FileIds;
  /** The same by their content alone, and with agents' settings. Format 2 first took its fingerprints of these. */
  contents: FileIds;
  /** The globs of the scope's `inputs` that match no file. */
  unmatchedInputs: string[];
  git?: { root: string; tree: Tree };
  notices: string[];
}

/** When the code cannot be seen, no earlier result may pass for fresh. */
export const unknownCodeState = (notice?: string): CodeState => ({
  fingerprint: randomUUID(),
  tracked: true,
  inputs: new Map(),
  contents: new Map(),
  unmatchedInputs: [],
  notices: notice ? [notice] : [],
});

export const UNTRACKED: CodeState = {
  fingerprint: "",
  tracked: false,
  inputs: new Map(),
  contents: new Map(),
  unmatchedInputs: [],
  notices: ["This folder is not in a git repository, so its changes are not reviewed."],
};

const EXECUTABLE_MARK = "+x";

/** The files with their modes, and with `otherIds` in place of their own. Null there takes a file out. */
export function markedFiles(files: FileIds, executables: Set<string>, otherIds: Map<string, string | null>): FileIds {
  if (executables.size + otherIds.size === 0) return files;
  const marked = new Map(files);
  for (const [file, id] of otherIds) {
    if (id === null) marked.delete(file);
    else marked.set(file, id);
  }
  for (const file of executables) if (marked.has(file)) marked.set(file, `${marked.get(file)}${EXECUTABLE_MARK}`);
  return marked;
}

/** The files that the globs pick. If one picks none it may be a typo that hides code, so every file counts. */
export function narrowToInputs(
  all: FileIds,
  globs: string[],
  folder: string,
): { files: FileIds; unmatchedInputs: string[] } {
  if (globs.length === 0) return { files: all, unmatchedInputs: [] };
  const isInput = globMatcher(globs, folder);
  const files = new Map([...all].filter(([file]) => isInput(file)));
  const names = [...files.keys()];
  const unmatchedInputs = globs.filter((glob) => !glob.startsWith("!") && !names.some(globMatcher([glob], folder)));
  return { files: unmatchedInputs.length > 0 || files.size === 0 ? all : files, unmatchedInputs };
}

export function withoutFiles(state: CodeState, files: string[]): CodeState {
  if (files.length === 0) return state;
  const drop = (ids: FileIds): FileIds => new Map([...ids].filter(([file]) => !files.includes(file)));
  const inputs = drop(state.inputs);
  const git = state.git && { ...state.git, tree: { ...state.git.tree, files: drop(state.git.tree.files) } };
  return { ...state, fingerprint: fingerprintOf(inputs), inputs, contents: drop(state.contents), git };
}

/** A check may run `check.sh`, a test, or `app.js`, whose edits have to count as attempts. Only the name tells which. */
const TEST_SCRIPT = /test|check|spec|verify/i;

/** Splits the code into the program and its tests. `scripts` are the files that the checks run. */
export function versionOf(
  inputs: FileIds,
  scripts: string[],
  readText: (file: string) => string | undefined = () => undefined,
): Version {
  const testScripts = new Set(scripts.filter((file) => TEST_SCRIPT.test(baseName(file))));
  const program: FileIds = new Map();
  const tests: FileIds = new Map();
  for (const [file, id] of inputs) {
    const rust = file.endsWith(".rs") && !judgesTheCode(file) ? readText(file) : undefined;
    if (rust !== undefined) {
      const code = withoutInlineTests(file, rust);
      program.set(file, digest(code.trim()));
      if (code !== rust) tests.set(file, id);
    } else if (judgesTheCode(file) || testScripts.has(file)) tests.set(file, id);
    else program.set(file, id);
  }
  return { program: fingerprintOf(program), tests: fingerprintOf(tests) };
}
