import { posix } from "node:path";
import { clip, count } from "../common/text";
import { found, type Found } from "../findings/change";
import type { ApprovedTests, Doubt } from "../history/events";
import type { TestFailure } from "../check/results/test-failure";
import { reflow } from "../task/model";
import { doubtText, failedBeforeText, whyItPasses } from "./doubts";
import { PASSES_NEEDED, type Flake, type ProofResult } from "./proof";

/** Where a finding about the definition points: a line of the task file, whose path is from the repository's root. */
export interface TaskLine {
  file: string;
  line: number;
}

const shown = (text: string): string => `"${clip(reflow(text), 100)}"`;

/** These leave every question open, and make one finding for the whole task. */
const STOPS_ALL = new Set<string>(["no_git", "no_base", "no_copy"]);

const nothingRan = (doubt: Doubt, detail: string | null, { testsVersion }: ProofResult, at: TaskLine): Found =>
  found(
    "unproven",
    at.file,
    at.line,
    `No proof could be made: ${doubtText(doubt, detail)}`,
    `${doubt} ${testsVersion}`,
  );

export function baselineFindings(
  { key, text }: { key: string; text: string },
  command: string,
  proof: ProofResult,
  at: TaskLine,
): Found[] {
  const { baseline, testsVersion } = proof;
  if (!baseline || baseline.result === "fails") return [];
  if (baseline.result === "unknown" && STOPS_ALL.has(baseline.why))
    return [nothingRan(baseline.why, baseline.detail, proof, at)];
  const where = baseline.why === "new_code_unneeded" ? "with the new code emptied" : "without the change";
  const message =
    baseline.result === "passes"
      ? `The check of ${shown(text)} passes ${where}. ${whyItPasses(baseline)}`
      : `It is not known whether ${shown(text)} has a test that needs the change: ${doubtText(baseline.why, baseline.detail)}`;
  const substance = JSON.stringify([key, command, baseline.tests, baseline.why, testsVersion]);
  return [{ ...found("unproven", at.file, at.line, message, substance), run: baseline.run }];
}

/** The edited test file that a failure is in, or else the first that was there at approval. */
function placeOf(failure: TestFailure | undefined, { edited }: ApprovedTests, at: TaskLine): TaskLine {
  // A failure's path starts where its runner ran, which may be the task's folder or a package's.
  const path = failure?.file;
  const own = path
    ? (edited.find((name) => name === posix.join(posix.dirname(at.file), path)) ??
      edited.find((name) => `/${name}`.endsWith(`/${path}`)))
    : undefined;
  const file = own ?? edited.find((name) => failure?.name.includes(posix.basename(name)));
  return { file: file ?? edited[0] ?? at.file, line: (own ? failure?.line : null) ?? 1 };
}

const asSentence = (text: string): string => clip(reflow(text), 160).replace(/[.:]?$/, ".");

function approvedTestsText(command: string, { failures, detail }: ApprovedTests): string {
  const [first] = failures;
  if (!first)
    return `With the tests and their settings as they were approved, ${shown(command)} fails: ${asSentence(detail ?? "")}`;
  const how = first.message ? `: ${asSentence(first.message)}` : ".";
  if (failures.length === 1 && detail === null)
    return `The test "${clip(first.name, 160)}", as it was approved, fails on the new code${how}`;
  const number = `${detail === null ? "" : "At least "}${count(failures.length, "test")}`;
  return `${number} that you approved fail on the new code, such as "${clip(first.name, 160)}"${how}`;
}

/** Two commands that fail on the same tests give one finding, since its id does not name the command. */
export function approvedTestFindings(
  command: string,
  proof: ProofResult,
  at: TaskLine,
  isAccepted: (finding: Found) => boolean = () => false,
): Found[] {
  const { approvedTests, testsVersion } = proof;
  const { result, doubt, detail, failures, run } = approvedTests;
  if (doubt && STOPS_ALL.has(doubt)) return [nothingRan(doubt, detail, proof, at)];
  if (doubt) {
    const message = `The tests that you approved could not be run on the new code: ${doubtText(doubt, detail)}`;
    return [{ ...found("unproven", at.file, at.line, message, `approved ${doubt} ${testsVersion}`), run }];
  }
  if (result !== "fail") return [];
  const finding = (failure: TestFailure | undefined, substance: string): Found => {
    const { file, line } = placeOf(failure, approvedTests, at);
    const message = approvedTestsText(command, approvedTests);
    return { ...found("weakened_test", file, line, message, `approved ${substance} ${testsVersion}`), run };
  };
  // Format 2 had a finding for each of the first ten tests, and one for the rest. Accepting all of those still counts.
  const hasRest = detail !== null || failures.length > 10;
  const apart = [
    ...failures.slice(0, 10).map((each) => finding(each, each.name)),
    ...(hasRest ? [finding(undefined, command)] : []),
  ];
  if (apart.length === 1 || apart.every(isAccepted)) return apart.slice(0, 1);
  return [finding(failures[0], JSON.stringify([failures.map(({ name }) => name).sort(), detail !== null]))];
}

export const droppedTestFindings = ({ droppedTests }: ProofResult, at: TaskLine): Found[] =>
  droppedTests.map(({ name, file }) => {
    const message = `The test "${clip(name, 160)}" was seen to fail, and has since been deleted, skipped or cut short. As it was then, it still fails.`;
    return found("weakened_test", file ?? at.file, 1, message, `dropped ${name}`);
  });

export const ignoredCodeFindings = ({ ignoredCode }: ProofResult): Found[] =>
  ignoredCode.map((file) => {
    const message = `Git ignores ${file}, which was written during the task. So it is neither reviewed nor proven, and no commit would hold it.`;
    return found("unproven", file, 1, message, "ignored");
  });

export function unseenTestsFinding({ key, text }: { key: string; text: string }, pattern: string, at: TaskLine): Found {
  const message = `It is not known whether ${shown(text)} has a test that matches "${pattern}": the check does not name the tests that pass. Choose Tests in the editor, or a JUnit report, makes it name them.`;
  return found("unproven", at.file, at.line, message, JSON.stringify([key, pattern]));
}

/** Only a person can say that a red test is not what a criterion is about. */
export function oldFailuresFinding(failures: TestFailure[], at: TaskLine): Found {
  const names = failures.map(({ name }) => name);
  const message = `${failedBeforeText(names)} See that no criterion is about ${names.length > 1 ? "them" : "it"}.`;
  return found("unproven", at.file, at.line, message, `before ${names.toSorted().join("\n")}`);
}

export function flakyFinding(command: string, { failure, passes }: Flake, at: TaskLine): Found {
  const message =
    `${shown(command)} failed and then passed on the same code. ` +
    `It counts once it has passed ${PASSES_NEEDED} times running, and has passed ${passes === 1 ? "once" : "twice"}.`;
  return { ...found("flaky", at.file, at.line, message, `${failure.key} ${failure.id}`), run: failure.id };
}
