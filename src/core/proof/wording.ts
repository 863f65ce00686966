import type { Definition } from "../approval/definition";
import type { OwnTests } from "../check/results/named-tests";
import { clip, count, listed, sentence } from "../common/text";
import type { Baseline, ExtraRun, TestFailure } from "../history/events";
import { logPath } from "../history/evidence-paths";
import { reflow, type Task } from "../task/model";
import type { JudgedCriterion, ProvenResult, Snapshot } from "../verdict/snapshot";
import type { Result } from "../verdict/states";
import { duration, runResult } from "../verdict/wording";
import { doubtText, whyItPasses } from "./doubts";
import type { ProofResult } from "./proof";

// The words for named tests and for the extra runs. The panel bundles this file, so it imports no library.

export const EXTRA_RUN_LABELS: Record<ExtraRun["purpose"], string> = {
  baseline: "Without the change",
  approved_tests: "With the tests as approved",
  control: "In a copy, with the change",
};

/** The line that closes an extra run. It has no colour, since a failure may be what is wanted. */
export const extraRunLine = (run: ExtraRun): string =>
  `${run.outcome === "passed" ? "Passed" : `Did not pass, ${runResult(run)}`} (${duration(run.durationMs)}); log ${logPath(run.id)}`;

export const placeText = ({ file, line }: TestFailure): string => (file && line ? `${file}:${line}` : (file ?? ""));

export function failureText(failure: TestFailure): string {
  const place = placeText(failure);
  return `${failure.name}${failure.message ? `: ${clip(reflow(failure.message), 200)}` : ""}${place && ` (${place})`}`;
}

export function ownTestsText(own: OwnTests): string {
  switch (own.code) {
    case "passed":
    case "failed":
      return `${count(own.count, "test")} ${own.code}`;
    case "skipped":
      return `the test "${own.name}" was skipped`;
    case "no_match":
      return `no test matches "${own.pattern}"`;
    case "unnamed":
      return `this runner does not name its passing tests, so "${own.pattern}" cannot be found`;
    case "unfinished":
      return `the tests did not load or finish, so "${own.pattern}" has no result`;
  }
}

/** The failing tests that are a result's own. */
export function failuresOf({ run, ownTests }: Result): TestFailure[] {
  if (ownTests) return ownTests.code === "failed" ? ownTests.failures : [];
  return run?.failures ?? [];
}

/** Which kind of failure the baseline was. */
function baselineFailure({ why, detail }: Baseline): string {
  const what = detail ? `: ${clip(reflow(detail), 200)}` : "";
  if (why === "timed_out") return "Without the change it times out";
  if (why === "not_loaded") return `Without the change the tests do not load${what}`;
  return `Without the change ${why === "test_failed" ? "a test fails" : "it exits with an error"}${what}`;
}

export const baselineSentence = (baseline: Baseline): string => `${baselineFailure(baseline).replace(/[.:]$/, "")}.`;

/** Any test that imports a new file fails in this way, so a reviewer is told. */
export const weakProofNote = (proof: ProofResult | null): string[] =>
  proof?.baseline?.result === "fails" && proof.baseline.why === "not_loaded"
    ? ["Without the change the tests do not even load, so read them to see that they test this."]
    : [];

export interface ProofLine {
  holds: boolean;
  text: string;
  /** Says more, where a finding does not. */
  explanation: string | null;
  /** The run whose log shows it. */
  run: number | null;
}

/** Nothing at all has changed yet, not even a test. */
export const isBeforeAnyWork = (baseline: Baseline | null | undefined): boolean =>
  baseline?.why === "no_code_changed" && baseline.detail === null;

/**
 * For a person. A bug with no test yet always starts with a check that passes. The criterion says so, and a finding
 * beside it would make that look like a fault. The verdict is the same either way.
 */
export function withoutEarlyFindings(snapshot: Snapshot): Snapshot {
  if (!snapshot.criteria.some(({ proof }) => isBeforeAnyWork(proof?.baseline))) return snapshot;
  if (snapshot.findings.some(({ kind }) => kind !== "unproven")) return snapshot;
  return { ...snapshot, findings: [], reasons: snapshot.reasons.filter(({ code }) => code !== "findings") };
}

function baselineProblem(baseline: Baseline | null): ProofLine[] {
  if (!baseline || baseline.result === "fails") return [];
  const { run } = baseline;
  if (isBeforeAnyWork(baseline))
    return [
      { holds: false, text: "It passes before any work, so it needs a test that fails.", explanation: null, run },
    ];
  if (baseline.result === "passes")
    return [{ holds: false, text: "Passes without the change too.", explanation: whyItPasses(baseline), run }];
  const explanation = sentence(doubtText(baseline.why, baseline.detail));
  return [{ holds: false, text: "Not known to fail without the change.", explanation, run }];
}

function approvedTestsProblem({ approvedTests, baseline }: ProofResult): ProofLine[] {
  const { result, doubt, detail, failures, run } = approvedTests;
  if (result === "fail") {
    const explanation = `${listed(failures.map(({ name }) => name)) || sentence(detail ?? "")}.`;
    return [{ holds: false, text: "The tests you approved fail on this code.", explanation, run }];
  }
  if (!doubt || doubt === baseline?.why) return [];
  return [
    {
      holds: false,
      text: "The tests you approved could not be run.",
      explanation: sentence(doubtText(doubt, detail)),
      run,
    },
  ];
}

/** What the extra runs showed: the one sentence, or each thing that keeps it from being true. */
export function proofLines(proof: ProofResult | null): ProofLine[] {
  if (!proof) return [];
  const { baseline, approvedTests } = proof;
  const problems = [...baselineProblem(baseline), ...approvedTestsProblem(proof)];
  if (problems.length > 0) return problems;
  const hadTests = approvedTests.result === "pass";
  if (!baseline)
    return hadTests
      ? [{ holds: true, text: "The tests you approved still pass.", explanation: null, run: approvedTests.run }]
      : [];
  const text = hadTests
    ? "Fails without the change, passes with it, and the tests you approved still pass."
    : "Fails without the change, and passes with it.";
  return [{ holds: true, text, explanation: baselineSentence(baseline), run: baseline.run }];
}

/** For an agent: how a criterion's own tests failed, or what its proof showed. */
export function notesOn(result: ProvenResult): string[] {
  const { state, ownTests, proof } = result;
  if (state !== "failed" || !ownTests) return proofLines(proof).map(({ text }) => text);
  const failures = failuresOf(result).map((failure) => `Failed: ${failureText(failure)}`);
  return failures.length > 0 ? failures : [`${sentence(ownTestsText(ownTests))}.`];
}

export const criterionNotes = (criteria: JudgedCriterion[]): string[] =>
  criteria.flatMap((criterion) => notesOn(criterion).map((note) => `Criterion ${criterion.number}: ${note}`));

/** The first name in a folder is often `.eslintrc.yml` or `__init__.py`, which nobody would call a test. */
const plainestTest = (names: string[]): string =>
  names.find((name) => /^[^._].*(?:test|spec)|^test/i.test(name) && !name.includes("conftest")) ??
  names.find((name) => !/^[._]/.test(name)) ??
  names[0] ??
  "";

/** The `pkg/tests/` of `pkg/tests/unit/a.py`. */
const TEST_FOLDER = /^(?:.*?\/)??(?:tests?|__tests__|specs?|e2e|fixtures|testdata)\//;
const TOP_FOLDER = /^[^/]*\//;

/** Which files count as tests, by their folders. */
export function testFilesLines({ whole, partly }: { whole: string[]; partly: string[] }): string[] {
  const groups = new Map<string, string[]>();
  for (const file of whole) {
    const home = TEST_FOLDER.exec(file)?.[0] ?? TOP_FOLDER.exec(file)?.[0] ?? "";
    const group = groups.get(home) ?? [];
    group.push(file);
    groups.set(home, group);
  }
  const lines = [...groups].map(([home, files]) =>
    files.length > 2 && home
      ? `${files.length} files in ${home}, such as ${plainestTest(files.map((file) => file.slice(home.length)))}`
      : listed(files, 6),
  );
  return [
    ...lines.slice(0, 6),
    ...(lines.length > 6 ? [`and files in ${count(lines.length - 6, "more folder")}`] : []),
    ...(partly.length > 0 ? [`the tests and test settings inside ${listed(partly)}`] : []),
    ...(whole.length + partly.length === 0 ? ["none yet"] : []),
  ];
}

/** What would make required proof say less than it seems to. `changedCode` has changed before the task is approved. */
export function proofWarnings({ requiresProof, criteria }: Definition, changedCode: string[]): string[] {
  const needBaseline = criteria.flatMap((criterion, index) =>
    criterion.check && !criterion.guard ? { ...criterion, number: index + 1 } : [],
  );
  if (!requiresProof || needBaseline.length === 0) return [];
  const unnamed = needBaseline.filter(({ tests }) => tests.length === 0);
  const sharing = unnamed.filter((one) => needBaseline.some((other) => other !== one && other.check === one.check));
  const warnings: string[] = [];
  if (sharing.length > 0) {
    const noun = sharing.length > 1 ? "criteria" : "criterion";
    const numbers = sharing.map(({ number }) => String(number));
    warnings.push(
      `Any one failing test would prove ${noun} ${listed(numbers, 6)}, since the check is shared. Give each its own with "tests:".`,
    );
  }
  if (changedCode.length > 0)
    warnings.push(
      `What has changed already counts as this task's change, and may prove it: ${listed(changedCode)}. If that is other work, see that it is committed, and use Measure Changes From ("taskstate base HEAD").`,
    );
  return warnings;
}

/** Approval points this out, unless the file says that no proof is wanted. */
export const lacksProofLine = ({ proof, criteria }: Task): boolean => !proof && criteria.some(({ check }) => check);

export const NO_PROOF_NOTE =
  'Proof is not required, so a check that passed before any work was done still counts. "Proof: required" changes that.';
