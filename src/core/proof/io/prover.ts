import { commandsOf, type Definition } from "../../approval/definition";
import { readBlobs } from "../../code/io/blobs";
import { smallText, smallTextAt } from "../../code/io/changes";
import { differingFiles, type FileIds } from "../../code/tree";
import { digest } from "../../common/digest";
import { listed } from "../../common/text";
import { statusOf } from "../../findings/change";
import { unifiedDiff } from "../../findings/hunks";
import type { ApprovedTests, Baseline, FileVersions, TestFailure } from "../../history/events";
import { isEnvFile } from "../../secrets/known-secrets";
import { approvedTestsOf, baselineOf, NO_APPROVED_TESTS, skippedByChange, testsKey } from "../conclusions";
import type { Reference } from "../proof";
import type { Role } from "../test-split";
import { approvedVersion, baselineVersion, type Differing } from "../versions";
import { approvedCopy } from "./approved-tests";
import { ExtraRuns, InDoubt, type ExtraRunOptions, type ProofInput } from "./extra-runs";

const FILES_NAMED = 50;

/** Each set of names by which some criterion needs the command to fail. An empty set is the whole command. */
export function baselinesNeeded({ criteria }: Definition, command: string): string[][] {
  const own = criteria.filter(({ check, guard }) => check === command && !guard);
  return [...new Map(own.map(({ tests }) => [testsKey(tests), tests])).values()];
}

export const baselineInDoubt = ({ doubt, detail, run }: InDoubt, tests: string[]): Baseline => ({
  result: "unknown",
  why: doubt,
  detail,
  run,
  tests: testsKey(tests),
});

export const approvedTestsInDoubt = ({ doubt, detail, run }: InDoubt): ApprovedTests => ({
  ...NO_APPROVED_TESTS,
  result: "unknown",
  doubt,
  detail,
  run,
});

/** For one state of the code: does a check fail without the change, and do the approved tests pass? */
export class Prover {
  /** For each command, what its baseline showed that the change has switched off. */
  private readonly skipped = new Map<string, TestFailure[]>();

  private constructor(
    private readonly input: ProofInput,
    private readonly runs: ExtraRuns,
    private readonly sinceBefore: Differing[],
    private readonly sinceApproval: Differing[],
    private readonly approvedFiles: string[],
  ) {}

  static async open(
    input: ProofInput,
    { baseFiles, reference, roleOf }: { baseFiles: FileIds; reference: Reference; roleOf: (file: string) => Role },
    options: ExtraRunOptions,
  ): Promise<Prover> {
    const { root, tree } = input;
    const approved = withFiles(baseFiles, reference.approvedFiles);
    // No copy is kept of an earlier task's `.env` file, so today's stands for it.
    const earlierWork: FileVersions = reference.earlierWork.map(([file, id]) => [
      file,
      isEnvFile(file) ? (tree.files.get(file) ?? null) : id,
    ]);
    return new Prover(
      input,
      new ExtraRuns(input, options),
      await differencesFrom(root, withFiles(baseFiles, earlierWork), tree.files, roleOf),
      await differencesFrom(root, approved, tree.files, roleOf),
      [...approved.keys()].filter((file) => roleOf(file) === "test" || file.endsWith(".rs")),
    );
  }

  /** Changes when a test does. */
  get testsVersion(): string {
    const tests = this.sinceBefore.filter(({ role }) => role === "test");
    return digest(JSON.stringify(tests.map(({ file }) => [file, this.input.tree.files.get(file)])), 12);
  }

  async baselines(command: string): Promise<Baseline[]> {
    const { definition, evidence, fingerprint } = this.input;
    const needed = baselinesNeeded(definition, command);
    if (needed.length === 0) return [];
    const { replacements, inseparable } = baselineVersion(this.sinceBefore, commandsOf(definition));
    if (replacements.size === 0) {
      const detail = listed(this.sinceBefore.map(({ file }) => file)) || null;
      return needed.map((tests) => ({
        result: "passes",
        why: "no_code_changed",
        detail,
        run: null,
        tests: testsKey(tests),
      }));
    }
    try {
      const run = await this.runs.run(command, { purpose: "baseline", replacements });
      const last = evidence.testList(run.key);
      const today = last?.fingerprint === fingerprint ? last : undefined;
      if (today) this.skipped.set(command, skippedByChange(run, today));
      const plain = needed.map((tests) => baselineOf(run, tests, { inseparable, today, suspicions: [] }));
      if (plain.every(({ result }) => result !== "passes")) return plain;
      const suspicions = await this.runs.suspicionsOf(run);
      return needed.map((tests) => baselineOf(run, tests, { inseparable, today, suspicions }));
    } catch (error) {
      if (error instanceof InDoubt) return needed.map((tests) => baselineInDoubt(error, tests));
      throw error;
    }
  }

  /** Ask for the baselines first. */
  async approvedTests(command: string): Promise<ApprovedTests> {
    const tests = await this.runApprovedTests(command);
    const skipped = this.skipped.get(command) ?? [];
    const looksFine = tests.result === "pass" || tests.result === "none";
    return skipped.length > 0 && looksFine ? { ...tests, result: "fail", failures: skipped } : tests;
  }

  close(): Promise<void> {
    return this.runs.close();
  }

  private async runApprovedTests(command: string): Promise<ApprovedTests> {
    const { root, folder } = this.input;
    const readText = (file: string): string | undefined => smallText(root, file);
    const { replacements, kept } = approvedVersion(this.sinceApproval, this.approvedFiles, {
      command,
      folder,
      readText,
    });
    if (!replacements || this.approvedFiles.length === 0) return NO_APPROVED_TESTS;
    if (replacements.size === 0) return { ...NO_APPROVED_TESTS, result: "pass" };
    const changes = this.sinceApproval.filter(({ file }) => replacements.has(file));
    const patch = unifiedDiff(
      changes.map(({ file, id, exists, earlierText = "", text = "" }) => ({
        file,
        id: "",
        status: statusOf(id !== undefined, exists),
        before: earlierText,
        after: text,
      })),
    );
    // Those that were there at approval explain a failure best.
    const edited = [...changes.filter(({ id }) => id), ...changes.filter(({ id }) => !id)].map(({ file }) => file);
    try {
      const run = await this.runs.run(command, { purpose: "approved_tests", replacements, patch });
      return { ...approvedTestsOf(run, kept, folder), edited: edited.slice(0, FILES_NAMED) };
    } catch (error) {
      if (error instanceof InDoubt) return approvedTestsInDoubt(error);
      throw error;
    }
  }
}

const LARGEST_TEXT = 1024 * 1024;

function withFiles(base: FileIds, files: FileVersions): FileIds {
  const all = new Map(base);
  for (const [file, id] of files) {
    if (id) all.set(file, id);
    else all.delete(file);
  }
  return all;
}

/** The files that differ between an earlier state and today, with the text of those that have a part in the judging. */
async function differencesFrom(
  root: string,
  earlier: FileIds,
  today: FileIds,
  roleOf: (file: string) => Role,
): Promise<Differing[]> {
  const files = differingFiles(earlier, today);
  const ids = files.flatMap((file) => (roleOf(file) === "code" ? [] : (earlier.get(file) ?? [])));
  const blobs = await readBlobs(root, ids, (_, size) => size <= LARGEST_TEXT);
  return files.map((file) => {
    const change = { file, role: roleOf(file), id: earlier.get(file), exists: today.has(file) };
    if (change.role === "code") return change;
    const { id, exists } = change;
    const earlierText = id && (smallTextAt(approvedCopy(id), file) ?? blobs.get(id)?.toString());
    const text = exists ? smallText(root, file) : undefined;
    // A mixed file whose earlier text cannot be read cannot be split into code and tests, so all of it counts as code.
    const isUnsplittable = change.role === "mixed" && id !== undefined && earlierText === undefined;
    return isUnsplittable ? { ...change, role: "code" } : { ...change, earlierText, text };
  });
}
