import { posix } from "node:path";
import { clip, listed } from "../common/text";
import { found, type Found } from "../findings/change";
import type { ApprovedTests, Doubt, TestFailure } from "../history/events";
import { reflow } from "../task/model";
import { doubtText, whyItPasses } from "./doubts";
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
  const message =
    baseline.result === "passes"
      ? `The check of ${shown(text)} passes without the change, so it proves nothing. ${whyItPasses(baseline)}`
      : `It is not known whether the check of ${shown(text)} fails without the change: ${doubtText(baseline.why, baseline.detail)}`;
  const substance = JSON.stringify([key, command, baseline.tests, baseline.why, testsVersion]);
  return [{ ...found("unproven", at.file, at.line, message, substance), run: baseline.run }];
}

/** The edited test file that a failure is in, or else the first that was there at approval. */
function placeOf(failure: TestFailure | undefined, { edited }: ApprovedTests, at: TaskLine): TaskLine {
  // A failure's path starts where the check ran, which for another tool's list is above the task file.
  const own =
    failure?.file &&
    [posix.join(posix.dirname(at.file), failure.file), failure.file].find((path) => edited.includes(path));
  const file =
    edited.find((name) => name === own) ?? edited.find((name) => failure?.name.includes(posix.basename(name)));
  return { file: file ?? edited[0] ?? at.file, line: (file === own ? failure?.line : null) ?? 1 };
}

/** Two commands that fail on one test give one finding, since its id does not name the command. */
export function approvedTestFindings(command: string, proof: ProofResult, at: TaskLine): Found[] {
  const { approvedTests, testsVersion } = proof;
  const { result, doubt, detail, failures, edited, run } = approvedTests;
  if (doubt && STOPS_ALL.has(doubt)) return [nothingRan(doubt, detail, proof, at)];
  if (doubt) {
    const message = `The tests that you approved could not be run on the new code: ${doubtText(doubt, detail)}`;
    return [{ ...found("unproven", at.file, at.line, message, `approved ${doubt} ${testsVersion}`), run }];
  }
  if (result !== "fail") return [];
  const since = edited.length > 0 ? ` Changed since approval: ${listed(edited)}.` : "";
  const finding = (failure: TestFailure | undefined, message: string, substance: string): Found => {
    const { file, line } = placeOf(failure, approvedTests, at);
    return {
      ...found("weakened_test", file, line, message + since, `approved ${substance} ${testsVersion}`),
      run,
    };
  };
  const asSentence = (text: string): string => clip(reflow(text), 160).replace(/[.:]?$/, ".");
  const findings = failures.map((failure) => {
    const how = failure.message ? `: ${asSentence(failure.message)}` : ".";
    const message = `The test "${clip(failure.name, 160)}", as it was approved, fails on the new code${how}`;
    return finding(failure, message, failure.name);
  });
  if (detail !== null) {
    const message = `With the tests as they were approved, ${shown(command)} fails: ${asSentence(detail)}`;
    findings.push(finding(undefined, message, command));
  }
  return findings;
}

export function flakyFinding(command: string, { failure, passes }: Flake, at: TaskLine): Found {
  const message =
    `${shown(command)} failed and then passed on the same code. ` +
    `It counts once it has passed ${PASSES_NEEDED} times running, and has passed ${passes === 1 ? "once" : "twice"}.`;
  return { ...found("flaky", at.file, at.line, message, `${failure.key} ${failure.id}`), run: failure.id };
}
