import path from "node:path";
import { isBuildOutput } from "../code/by-products";
import type { CodeState } from "../code/code-state";
import { differingFiles, untrackedFiles } from "../code/tree";
import type { Run } from "../history/events";

const FILES_NAMED = 50;

/** The kinds of file that checks write about the code, as opposed to the code. */
const OUTPUT = /\.(?:xml|jsonl?|html|txt|log|out|csv|tap|trx|lcov|cov|info|prof|sarif|db|sqlite3?|pid|png|svg)$/i;

/** A file that was there before any run may be someone's data, unless its name says otherwise. */
const REPORT = /\.(?:log|out|tap|trx|lcov|cov|prof|sarif|pid)$|report|result|output|coverage|junit|xunit|^TEST-/i;

/** What people write, as opposed to what a check builds from it or keeps its data in. */
const SOURCE =
  /\.(?:[cm]?[jt]sx?|vue|svelte|s?css|py|rb|php|pl|lua|r|go|rs|java|kts?|scala|swift|dart|exs?|[cf]s|[ch](?:pp|xx)?|cc|sh|ps1|sql|md|ya?ml|toml)$/i;

export type RunEffects = Pick<Run, "changedDuring" | "rewritten" | "outputs" | "generated"> & {
  /** Only the check's own writes can have made it stale, and a second run would show that. */
  isWorthRerun: boolean;
};

/** What was seen of the code around one run. */
export interface CodeAroundRun {
  before: CodeState;
  after: CodeState;
  /** Whether a file was written meanwhile, whatever it holds now. */
  wasWritten(file: string): boolean;
  /** A commit, a checkout or a stash moved HEAD meanwhile. */
  gitMoved: boolean;
}

/** What happened to the code while a check ran. `earlier` are the task's runs, and `key` is this run's command. */
export function effectsOf(seen: CodeAroundRun, earlier: Run[], key: string): RunEffects {
  const { before, after, gitMoved } = seen;
  // Code that could not be read has a fingerprint that nothing matches.
  if ([before, after].some(({ tracked, git }) => tracked && !git))
    return { changedDuring: [], rewritten: [], outputs: [], generated: [], isWorthRerun: false };
  const tree = after.git?.tree;

  const changed = differingFiles(before.inputs, after.inputs);
  const untracked = tree && untrackedFiles(tree);
  const leftByRuns = new Map(earlier.flatMap((run) => run.outputs));
  const mayBeOutput = (file: string): boolean => {
    const isFromRun = !before.inputs.has(file) || leftByRuns.has(file);
    // Where git sees no file, no ignore rule can set aside what a check builds.
    const isOutsideGit = !tree || !(tree.files.has(file) || before.git?.tree.files.has(file));
    if (isOutsideGit) return isFromRun || isBuildOutput(file) || !SOURCE.test(file);
    return Boolean(untracked?.has(file)) && OUTPUT.test(file) && (isFromRun || REPORT.test(path.posix.basename(file)));
  };
  const outputs = changed.filter(mayBeOutput).map((file): [string, string] => [file, after.inputs.get(file) ?? ""]);
  // One run cannot tell its own output from someone's edit. Two can: nobody else touched the file in between.
  const generated = outputs
    .map(([file]) => file)
    .filter((file) => leftByRuns.has(file) && leftByRuns.get(file) === before.inputs.get(file));

  // An edit that is undone, or a stash and its pop, leaves the same content, though the check saw other code.
  const rewritten = [...after.inputs.keys()].filter(
    (file) => before.inputs.get(file) === after.inputs.get(file) && seen.wasWritten(file),
  );
  // A check that builds or formats writes the same files every time.
  const last = earlier.findLast((run) => run.key === key);
  const habitual = new Set(gitMoved || !last ? [] : [...last.rewritten, ...last.changedDuring]);
  const isGenerated = new Set(generated);
  const changedDuring = [
    ...changed.filter((file) => !isGenerated.has(file)),
    ...rewritten.filter((file) => !habitual.has(file)),
  ];
  return {
    changedDuring: changedDuring.slice(0, FILES_NAMED),
    rewritten,
    outputs,
    generated,
    isWorthRerun: !gitMoved && outputs.length === changed.length && changedDuring.length + generated.length > 0,
  };
}
