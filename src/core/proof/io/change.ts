// The change that a proof is about, taken apart into code and tests.
import { posix } from "node:path";
import { commandsOf } from "../../approval/definition";
import { nameMatcher } from "../../check/results/named-tests";
import { smallText, smallTextAt } from "../../code/io/changes";
import { readVersions } from "../../code/io/checked-out";
import { keptCopy } from "../../code/io/kept-files";
import { differingFiles, withVersions, type FileIds } from "../../code/tree";
import { digest } from "../../common/digest";
import { baseName, type FileChange } from "../../findings/change";
import { dependencyChanges } from "../../findings/dependencies";
import { ScriptExpansion, type ReadText, type ScriptStep } from "../../findings/scripts/expansion";
import { isTestPath, languageOf } from "../../findings/source-text";
import type { FileVersions } from "../../history/events";
import { testsDiffer } from "../mixed-files";
import { filesToLeaveOut, isFileOfTests, mayHold, startsPatching, titleOfTest } from "../narrowing";
import { scriptsOf, type Role } from "../test-split";
import type { Differing } from "../versions";
import { writtenTests } from "../written-tests";
import type { ProofInput } from "./extra-runs";

const LARGEST_TEXT = 1024 * 1024;
const LOCAL_SERVER = /\b(?:localhost|127\.0\.0\.1):\d{2,5}\b/;

export interface ChangeInput {
  baseFiles: FileIds;
  changes: FileChange[];
  approvedFiles: FileVersions;
  roleOf(file: string): Role;
}

export class Change {
  readonly readText: ReadText;
  private textsOfTests?: Map<string, string>;

  private constructor(
    private readonly input: ProofInput,
    private readonly parts: ChangeInput,
    readonly sinceBefore: Differing[],
    readonly sinceApproval: Differing[],
    /** The files that held tests at approval. */
    readonly approvedTests: string[],
  ) {
    this.readText = (file) => smallText(input.root, file);
  }

  static async read(input: ProofInput, parts: ChangeInput): Promise<Change> {
    const { root, tree } = input;
    const roleOf = (file: string): Role => parts.roleOf(file);
    const approved = withVersions(parts.baseFiles, parts.approvedFiles);
    const sinceBefore = await differencesFrom(root, parts.baseFiles, tree.files, roleOf);
    const sinceApproval =
      approved === parts.baseFiles ? sinceBefore : await differencesFrom(root, approved, tree.files, roleOf);
    const approvedTests = [...approved.keys()].filter((file) => roleOf(file) === "test" || file.endsWith(".rs"));
    return new Change(input, parts, sinceBefore, sinceApproval, approvedTests);
  }

  get changedTests(): Differing[] {
    return this.sinceBefore.filter(({ role }) => role === "test");
  }

  /** Changes when a test does. */
  get testsVersion(): string {
    return digest(JSON.stringify(this.changedTests.map(({ file }) => [file, this.input.tree.files.get(file)])), 12);
  }

  isTest(file: string): boolean {
    return this.parts.roleOf(file) === "test";
  }

  stepsOf(command: string): ScriptStep[] {
    return new ScriptExpansion(command, this.input.folder, this.readText).steps;
  }

  /** Whether a command runs or names a test, and not a script that only starts a linter or a build. */
  runsTestScript(command: string): boolean {
    const isChanged = (file: string): boolean => this.changedTests.some((change) => change.file === file);
    const { folder, tree } = this.input;
    const named = this.stepsOf(command).flatMap(({ words }) => words.map((word) => posix.join(folder, word)));
    const files = [
      ...scriptsOf(command, folder, this.readText),
      ...named.filter((file) => tree.files.has(file) && isTestPath(file)),
    ];
    return files.some(
      (file) => this.isTest(file) && (isTestPath(file) || languageOf(file) !== undefined || isChanged(file)),
    );
  }

  /** Those of the names that pick a test which is written, and not skipped. */
  writtenAmong(names: string[]): string[] {
    const files = names.length > 0 ? [...this.input.tree.files.keys()].filter((file) => this.isTest(file)) : [];
    const tests = files.flatMap((file) => (languageOf(file) ? writtenTests(file, this.readText(file)) : []));
    return names.filter((name) => tests.some((test) => nameMatcher(name)(test.name)));
  }

  /** Whether each of these tests was written before the task. */
  hadTests(tests: { name: string }[]): boolean {
    const earlier = new Map(this.sinceBefore.map(({ file, earlierText }) => [file, earlierText]));
    const texts = [...this.parts.baseFiles.keys()]
      .filter((file) => this.isTest(file) || file.endsWith(".rs"))
      .map((file) => (earlier.has(file) ? earlier.get(file) : this.readText(file)));
    return tests.every(({ name }) => texts.some((text) => text?.includes(titleOfTest(name))));
  }

  /**
   * The files that a narrow run does without, which keeps the changed tests and the `wanted` ones. There are none if a
   * helper, a fixture or a setting changed.
   */
  leftOutFor(command: string, wanted: { name: string }[]): string[] {
    const commands = commandsOf(this.input.definition);
    const differing = [...this.sinceBefore, ...this.sinceApproval];
    const bearsOnAll = ({ file, role, earlierText = "", text = "" }: Differing): boolean =>
      role === "test"
        ? !isFileOfTests(file) || startsPatching(earlierText, text)
        : role === "mixed" && testsDiffer(file, text, earlierText, commands);
    if (differing.some(bearsOnAll)) return [];
    const texts = (this.textsOfTests ??= new Map(
      [...this.input.tree.files.keys()]
        .filter((file) => isFileOfTests(file) && this.isTest(file))
        .map((file) => [file, this.readText(file) ?? ""]),
    ));
    const changed = differing.flatMap(({ file, role }) => (role === "test" ? file : []));
    // A check that names a file cannot start without it.
    const named = new Set(
      this.stepsOf(command).flatMap(({ words }) => words.map((word) => baseName(word.split("::")[0] ?? ""))),
    );
    return filesToLeaveOut(texts, changed, wanted).filter((file) => !named.has(baseName(file)));
  }

  /** Whether every one of these tests is in a file that a narrow run can tell. */
  canFind(tests: { name: string }[]): boolean {
    const texts = [...(this.textsOfTests ?? [])];
    return tests.every((test) => texts.some(([file, text]) => mayHold(file, text, test)));
  }

  /** What is today's even in a copy with the old code. `tests` are further files that the run has. */
  suspicions(command: string, tests: string[]): string[] {
    const { folder } = this.input;
    const files = [
      ...scriptsOf(command, folder, this.readText),
      ...this.changedTests.map(({ file }) => file),
      ...tests,
    ];
    const steps = this.stepsOf(command).map(({ words }) => words.join(" "));
    const server = [command, ...steps, ...files.map(this.readText)].flatMap(
      (text) => LOCAL_SERVER.exec(text ?? "")?.[0] ?? [],
    )[0];
    const hasOtherPackages = this.parts.changes.some((change) => dependencyChanges(change).length > 0);
    return [
      ...(hasOtherPackages ? ["the dependencies have changed, and the copy has those that are installed today"] : []),
      ...(server ? [`it may ask a server that is running already, at ${server}`] : []),
    ];
  }
}

/** The files that differ between an earlier state and today, with the text of those that proof reads. */
async function differencesFrom(
  root: string,
  earlier: FileIds,
  today: FileIds,
  roleOf: (file: string) => Role,
): Promise<Differing[]> {
  const files = differingFiles(earlier, today);
  const isRead = (file: string): boolean => roleOf(file) !== "code" || languageOf(file) !== undefined;
  const ids = new Map(
    files.filter((file) => isRead(file) && earlier.has(file)).map((file) => [file, earlier.get(file) ?? ""]),
  );
  const versions = await readVersions(root, ids, (_, size) => size <= LARGEST_TEXT);
  return files.map((file) => {
    const change = { file, role: roleOf(file), id: earlier.get(file), exists: today.has(file) };
    if (!isRead(file)) return change;
    const { id, exists } = change;
    const earlierText = id && (smallTextAt(keptCopy(id), file) ?? versions.get(file)?.toString());
    const text = exists ? smallText(root, file) : undefined;
    // With no earlier text a file cannot be taken apart, so all of it counts as code.
    const isUnsplittable = change.role !== "test" && id !== undefined && earlierText === undefined;
    return isUnsplittable ? { ...change, role: "code" } : { ...change, earlierText, text };
  });
}
