import { planOf } from "../../judge/attempts/notes";
import { withKeys } from "../../task/keys";
import { readTask } from "../../task/read";

/** A stored line whose shape has not been checked yet. */
export type Line = Record<string, unknown> & { v: number };

/** Format 1 knew only the whole fingerprint, and named criteria by their words. */
function fromVersion1(line: Line): Record<string, unknown> {
  const order = Date.parse(String(line.at));
  switch (line.kind) {
    case "run": {
      const version = { program: line.fingerprint, tests: "" };
      const unknown = { rewritten: [], outputs: [], generated: [], failedTests: [], passedTests: [] };
      return { order, began: order, version, versionAfter: version, worktree: "", ...unknown };
    }
    case "attempt":
      return { order, program: null };
    case "approve": {
      const plan = planOf(readTask(String(line.source)).task);
      return { order, program: line.fingerprint, plan, attemptsWritten: null, pinned: null };
    }
    case "confirm":
    case "unconfirm":
      return { order, criteria: withKeys((line.criteria as string[]).map((text) => ({ text }))) };
    default:
      return { order };
  }
}

/** For each old version, the fields that the next one adds or replaces. */
const STEPS: Partial<Record<number, (line: Line) => Record<string, unknown>>> = { 1: fromVersion1 };

/** Brings a line up to the present format, in memory. Stored lines are never rewritten. */
export function upgrade(line: Line): Line {
  const step = STEPS[line.v];
  return step ? upgrade({ ...line, ...step(line), v: line.v + 1 }) : line;
}
