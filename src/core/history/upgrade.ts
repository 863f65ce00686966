import type { Definition } from "../approval/definition";
import { openBoxKeys } from "../attempts/notes";
import { withKeys } from "../task/item-keys";
import { readTask } from "../task/read";

/** A stored line whose shape has not been checked yet. */
export type Line = Record<string, unknown> & { v: number };

const isPlainCommand = (command: string): boolean =>
  !/^\s*! |[;|\n]|&>|\$\(/.test(command.trim().replace(/'[^']*'|"[^"`$]*"/g, ""));

/** Format 1 knew only the whole fingerprint, named criteria by their words, and had no proof. */
function fromVersion1(line: Line): Record<string, unknown> {
  const order = Date.parse(String(line.at));
  switch (line.kind) {
    case "run": {
      const version = { program: line.fingerprint, tests: "" };
      const unknown = { rewritten: [], outputs: [], generated: [], failedTests: [], passedTests: [] };
      const unnamed = { failures: [], named: [], namesPasses: false, broken: false };
      // Its shell let a failure hide behind a pipe or a later command, so such a pass has to be made again.
      const mayHideFailure = line.outcome === "passed" && !String(line.command).split("&&").every(isPlainCommand);
      const fingerprint = mayHideFailure ? `unconfirmed-${String(line.fingerprint)}` : line.fingerprint;
      return { order, fingerprint, began: order, version, versionAfter: version, worktree: "", ...unknown, ...unnamed };
    }
    case "attempt":
      return { order, program: null };
    case "approve": {
      const old = line.contract as Definition;
      const criteria = old.criteria.map((criterion) => ({ ...criterion, tests: [], guard: false, details: [] }));
      const definition = { ...old, criteria, testFiles: [], junit: [], requiresProof: false };
      return {
        order,
        contract: definition,
        program: line.fingerprint,
        tests: null,
        plan: openBoxKeys(readTask(String(line.source)).task),
        attemptsWritten: null,
        pinned: null,
        earlierWork: [],
      };
    }
    case "confirm":
    case "unconfirm":
      return { order, criteria: withKeys((line.criteria as string[]).map((text) => ({ text }))) };
    case "finish":
    case "cancel":
      return { order, isOfFormat1: true };
    default:
      return { order };
  }
}

/** Format 2 took a hang for a failure, and a pass that may have seen the change for a pass. */
function baselineFromVersion2(baseline: Record<string, unknown>): Record<string, unknown> {
  if (baseline.why === "timed_out") return { ...baseline, evidence: null, why: "exit_code", detail: "it timed out" };
  return { ...baseline, evidence: null, ...(baseline.why === "may_see_change" && { result: "unknown" }) };
}

/** Format 2 had no kinds, and kept neither a count of passes nor the tests that prove a criterion. */
function fromVersion2(line: Line): Record<string, unknown> {
  switch (line.kind) {
    case "run":
    case "extra_run":
      return { passing: Number(line.namesPasses), failedBefore: [] };
    case "proof": {
      const baselines = (line.baselines as Record<string, unknown>[]).map(baselineFromVersion2);
      return { baselines, runsTests: true, writtenNames: [], droppedTests: [], ignoredCode: [] };
    }
    case "approve":
      return { contract: { ...(line.contract as Definition), kind: null } };
    case "accept":
      return { isOfOldRules: true };
    case "finish":
    case "cancel":
      return { isBeforeKinds: true };
    default:
      return {};
  }
}

/** For each old version, the fields that the next one adds or replaces. */
const STEPS: Partial<Record<number, (line: Line) => Record<string, unknown>>> = { 1: fromVersion1, 2: fromVersion2 };

/** Brings a line up to the present format, in memory. Stored lines are never rewritten. */
export function upgrade(line: Line): Line {
  const step = STEPS[line.v];
  return step ? upgrade({ ...line, ...step(line), v: line.v + 1 }) : line;
}
