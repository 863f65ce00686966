// Whether a command's tests need the change: they are run without it, and with its new functions emptied.
import { commandsOf, mustFail, type Definition } from "../../approval/definition";
import type { TestList } from "../../check/results/test-result";
import { listed } from "../../common/text";
import { languageOf } from "../../findings/source-text";
import type { Baseline, Doubt, ExtraRun } from "../../history/events";
import { baselineOf, testsKey, withNewCodeEmptied, type Tried } from "../conclusions";
import { baselineVersion, type Replacement } from "../versions";
import type { Change } from "./change";
import { InDoubt, type ExtraRuns, type Trial } from "./extra-runs";

/** Each set of names by which some criterion needs the command to fail. An empty set is the whole command. */
export function baselinesNeeded(definition: Definition, command: string): string[][] {
  const own = definition.criteria.filter((criterion) => criterion.check === command && mustFail(definition, criterion));
  return [...new Map(own.map(({ tests }) => [testsKey(tests), tests])).values()];
}

export const baselineInDoubt = ({ doubt, detail, run }: InDoubt, tests: string[]): Baseline => ({
  result: "unknown",
  why: doubt,
  detail,
  run,
  tests: testsKey(tests),
  evidence: [],
});

const doubted = (baseline: Baseline, why: Doubt, detail: string): Baseline => ({
  ...baseline,
  result: "unknown",
  why,
  detail,
  evidence: [],
});

type Replacements = Map<string, Replacement>;

/** The versions of the code in which a test has to fail. */
interface Versions {
  without: Replacements;
  inseparable: string[];
  /** The files of which only comments changed. They stay as they are, so a test that reads them passes. */
  commented: string[];
  /** Some changed code is in a language that is parsed. */
  isParsed: boolean;
  newFunctions: string[];
  /** With the new functions emptied, and then also with the rest of the change taken out. */
  emptied: Replacements[];
}

async function versionsOf({ sinceBefore }: Change, commands: string[], empties: boolean): Promise<Versions> {
  const { replacements: without, inseparable } = baselineVersion(sinceBefore, commands);
  const versions: Versions = { without, inseparable, commented: [], isParsed: false, newFunctions: [], emptied: [] };
  const sources = sinceBefore.filter(({ file, text }) => without.has(file) && languageOf(file) && text !== undefined);
  if (sources.length === 0) return versions;

  const { differsOnlyInComments, newCodeIn } = await import("../new-code");
  const emptied: Replacements = new Map();
  const reverted: Replacements = new Map(
    sinceBefore.flatMap(({ file, role }) => {
      const replacement = without.get(file);
      return role === "code" && !languageOf(file) && replacement !== undefined ? [[file, replacement]] : [];
    }),
  );
  for (const { file, earlierText = "", text = "" } of sources) {
    if (differsOnlyInComments(file, earlierText, text)) {
      without.delete(file);
      versions.commented.push(file);
      continue;
    }
    if (!empties) continue;
    const code = newCodeIn(file, earlierText, text);
    versions.isParsed = true;
    versions.newFunctions.push(...code.names);
    if (code.emptied !== text) emptied.set(file, { text: code.emptied });
    if (code.reverted !== text) reverted.set(file, { text: code.reverted });
  }
  const isSame = JSON.stringify([...emptied]) === JSON.stringify([...reverted]);
  // A function that only says "not implemented" is empty already, so that version may be today's code.
  if (versions.newFunctions.length > 0) versions.emptied.push(emptied);
  if (empties && !isSame) versions.emptied.push(reverted);
  return versions;
}

export interface Baselines {
  baselines: Baseline[];
  /** The run without the change, if one was made. */
  run?: ExtraRun;
}

export class BaselineRuns {
  constructor(
    private readonly definition: Definition,
    private readonly change: Change,
    private readonly runs: ExtraRuns,
    /** The files of the tests that were seen to fail in the project. */
    private readonly failedFiles: string[],
  ) {}

  /** `today` is the check's run in the project. A narrow trial counts only if it proves all that is asked. */
  async of(trial: Trial, today: TestList | undefined, runsTests: boolean): Promise<Baselines> {
    const needed = baselinesNeeded(this.definition, trial.command);
    if (needed.length === 0) return { baselines: [] };
    // A compiler fails on a new test too, if only for a missing name.
    const mayFailByTests = runsTests || this.change.changedTests.some(({ file }) => languageOf(file));
    const versions = await versionsOf(this.change, commandsOf(this.definition), mayFailByTests);
    if (versions.without.size === 0) {
      const { commented } = versions;
      const why = commented.length > 0 ? "only_comments" : "no_code_changed";
      const detail = listed(commented.length > 0 ? commented : this.change.sinceBefore.map(({ file }) => file)) || null;
      const facts = { result: "passes", why, detail, run: null } as const;
      return { baselines: needed.map((tests) => ({ ...facts, tests: testsKey(tests), evidence: [] })) };
    }
    const tryWith = (each: Trial): Promise<Baselines> =>
      this.conclude(each, needed, versions, today).catch((error: unknown) => {
        if (error instanceof InDoubt) return { baselines: needed.map((tests) => baselineInDoubt(error, tests)) };
        throw error;
      });
    const narrow = trial.leftOut.length > 0 ? await tryWith(trial) : undefined;
    // A tool that only exits with an error may have missed the files that were left out.
    const isShown = narrow?.baselines.every(({ result, why }) => result === "fails" && why !== "exit_code");
    return narrow && isShown ? narrow : tryWith({ ...trial, leftOut: [] });
  }

  private async conclude(trial: Trial, needed: string[][], versions: Versions, today?: TestList): Promise<Baselines> {
    const run = await this.runs.run(trial, { purpose: "baseline", replacements: versions.without });
    const { inseparable } = versions;
    const tried = needed.map((patterns) => ({
      patterns,
      run,
      baseline: baselineOf(run, patterns, { inseparable, today }),
    }));
    const baselines = await this.withEmptiedCode(trial, tried, versions, (today?.passing ?? 0) > 0);
    if (baselines.every(({ result }) => result !== "passes")) return { baselines, run };
    // A test that fails without the change has shown that the copy holds the old code.
    const ofCopy = await this.runs.suspicionsOf(run);
    const suspicions =
      run.outcome === "passed" ? [...ofCopy, ...this.change.suspicions(trial.command, this.failedFiles)] : ofCopy;
    const withDoubts = (baseline: Baseline): Baseline =>
      baseline.result === "passes" && suspicions.length > 0
        ? doubted(baseline, "may_see_change", suspicions.slice(0, 3).join("; "))
        : baseline;
    return { baselines: baselines.map(withDoubts), run };
  }

  private async withEmptiedCode(
    trial: Trial,
    tried: Tried[],
    versions: Versions,
    hasRunner: boolean,
  ): Promise<Baseline[]> {
    const { newFunctions: names, emptied, isParsed } = versions;
    const onlyLoads = ({ why }: Baseline): boolean => why === "not_loaded";
    const isInQuestion = (baseline: Baseline): boolean =>
      isParsed &&
      (onlyLoads(baseline) || baseline.why === "mixed_file" || (baseline.result === "fails" && names.length > 0));
    const answers = new Map<Tried, Baseline | undefined>();
    for (const replacements of emptied) {
      const open = tried.filter((each) => isInQuestion(each.baseline) && answers.get(each)?.result !== "fails");
      if (open.length === 0) break;
      const run = await this.runs.run(trial, { purpose: "emptied", replacements });
      for (const each of open) answers.set(each, withNewCodeEmptied(each, run, { names, hasRunner }));
    }
    return tried.map((each) => {
      const { baseline } = each;
      const answer = answers.get(each);
      if (answer?.result === "fails" || (answer && names.length > 0 && baseline.why !== "mixed_file")) return answer;
      if (!isInQuestion(baseline) || !onlyLoads(baseline)) return baseline;
      const cause =
        names.length > 0 ? `they do not run with ${listed(names)} emptied either` : "the change adds no function";
      return doubted(baseline, "only_loading", cause);
    });
  }
}
