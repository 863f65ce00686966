import type { OwnTests } from "../check/results/named-tests";
import { clip, count, listed, sentence } from "../common/text";
import type { Baseline, ExtraRun } from "../history/events";
import type { TestFailure } from "../check/results/test-failure";
import { logPath } from "../history/evidence-paths";
import { reflow } from "../task/model";
import { isBeforeAnyWork, type ProvenResult, type Snapshot } from "../verdict/snapshot";
import type { Result } from "../verdict/states";
import { duration, runResult } from "../verdict/wording";
import { doubtText, failedBeforeText, quotedNames, whyItPasses } from "./doubts";
import type { ProofResult } from "./proof";

// The words for named tests and for the extra runs. The panel bundles this file, so it imports no library.

export const EXTRA_RUN_LABELS: Record<ExtraRun["purpose"], string> = {
  baseline: "Without the change",
  emptied: "With the new code emptied",
  approved_tests: "With the tests as they were at approval",
  earlier_tests: "With the tests as they were when one failed",
  before: "Before the task",
  second_opinion: "With the second opinion's test",
  control: "In a copy, with the change",
};

/** The line that closes an extra run. It has no colour, since a failure may be what is wanted. */
export function extraRunLine(run: ExtraRun): string {
  const isExpected = run.outcome === "failed" && (run.purpose === "baseline" || run.purpose === "emptied");
  const result =
    run.outcome === "passed" ? "Passed" : `${isExpected ? "As expected" : "Did not pass"}, ${runResult(run)}`;
  return `${result} (${duration(run.durationMs)}); log ${logPath(run.id)}`;
}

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
      return `no test matches "${own.pattern}"${own.near.length > 0 ? `. Near it: ${quotedNames(own.near)}` : ""}`;
    case "unnamed":
      return "none of its tests failed";
    case "held_up":
      return "held up by another failure, since this check does not name the tests that pass";
    case "unfinished":
      return `the tests did not load or finish, so "${own.pattern}" has no result`;
  }
}

/** The failing tests that are a result's own. */
export function failuresOf({ run, ownTests }: Result): TestFailure[] {
  if (ownTests) return ownTests.code === "failed" ? ownTests.failures.slice(0, 10) : [];
  return run?.failures.slice(0, 10) ?? [];
}

/** The tests that prove a criterion. */
export const evidenceOf = (proof: ProofResult | null): string[] =>
  (proof?.baseline?.result === "fails" && proof.baseline.evidence) || [];

/** How it was seen to need the change. */
function howItFailed({ why, detail }: Baseline): string {
  const what = clip(reflow(detail ?? ""), 200).replace(/[.:]$/, "");
  if (why === "needs_new_code") return `It fails with ${what || "the new code"} emptied.`;
  const how = { not_loaded: "the tests do not load", test_failed: "a test fails" }[why as string];
  return `Without the change ${how ?? "it exits with an error"}${what && `: ${what}`}.`;
}

export interface ProofLine {
  holds: boolean;
  text: string;
  /** Says more, where a finding does not. */
  explanation: string | null;
  /** The run whose log shows it. */
  run: number | null;
}

/**
 * For a person. A bug with no test yet always starts with a check that passes. The criterion says so, and a finding
 * beside it would make that look like a fault. The verdict is the same either way.
 */
export function withoutEarlyFindings(snapshot: Snapshot): Snapshot {
  if (!snapshot.criteria.some(({ proof }) => isBeforeAnyWork(proof?.baseline))) return snapshot;
  if (snapshot.findings.some(({ kind }) => kind !== "unproven")) return snapshot;
  return { ...snapshot, findings: [], reasons: snapshot.reasons.filter(({ code }) => code !== "findings") };
}

const CANNOT_TELL = "Cannot tell.";

function baselineProblem(baseline: Baseline | null): ProofLine[] {
  if (!baseline || baseline.result === "fails") return [];
  const { run } = baseline;
  if (isBeforeAnyWork(baseline))
    return [
      { holds: false, text: "It passes before any work, so it needs a test that fails.", explanation: null, run },
    ];
  if (baseline.result === "unknown")
    return [{ holds: false, text: CANNOT_TELL, explanation: sentence(doubtText(baseline.why, baseline.detail)), run }];
  const { why, detail } = baseline;
  if (why === "new_code_unneeded") {
    const text = `None of its tests needs ${clip(detail ?? "the new code", 200)}.`;
    return [{ holds: false, text, explanation: "They pass with that code emptied.", run }];
  }
  const text =
    why === "passed" && detail ? "None of its tests fails without the change." : "Passes without the change too.";
  return [{ holds: false, text, explanation: whyItPasses(baseline), run }];
}

function approvedTestsProblem({ approvedTests, baseline }: ProofResult): ProofLine[] {
  const { result, doubt, detail, failures, run } = approvedTests;
  if (result === "fail") {
    const explanation = `${listed(failures.map(({ name }) => name)) || sentence(detail ?? "").replace(/\.$/, "")}.`;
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
export function proofLines({ proof, isProven }: Pick<ProvenResult, "proof" | "isProven">): ProofLine[] {
  if (!proof) return [];
  const { baseline } = proof;
  const problems = [...baselineProblem(baseline), ...approvedTestsProblem(proof)];
  if (problems.length > 0) return problems;
  if (!baseline) return [];
  const evidence = evidenceOf(proof);
  // Any test that imports a new file fails to load without it, so a reviewer is told.
  const plain =
    baseline.why === "not_loaded"
      ? "Without the change its tests do not load, which is all that was shown. Read them."
      : "Fails without the change, and passes with it.";
  // A finding may still stand against it.
  const text = evidence.length > 0 ? `${isProven ? "Proven by" : "Its tests:"} ${quotedNames(evidence, 2)}.` : plain;
  return [{ holds: true, text, explanation: howItFailed(baseline), run: baseline.run }];
}

/** For a command whose only failing tests were red already. */
export function failedBeforeNote({ run, isCurrent, ownTests }: Result): string[] {
  const names = isCurrent && !ownTests && run?.outcome === "passed" ? run.failedBefore.map(({ name }) => name) : [];
  return names.length > 0 ? [failedBeforeText(names)] : [];
}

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

/** What would make proof say less than it seems to. `changedCode` has changed before the task is approved. */
export const proofWarnings = (changedCode: string[]): string[] =>
  changedCode.length > 0
    ? [
        `What has changed already counts as this task's change, and may prove it: ${listed(changedCode)}. If that is other work, see that it is committed, and use Measure Changes From ("taskstate base HEAD").`,
      ]
    : [];
