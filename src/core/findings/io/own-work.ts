import type { Diff } from "../../code/io/codebase";
import type { FileIds } from "../../code/tree";
import { isApproval, type Decision } from "../../history/events";
import { earlierWorkIn, NO_EARLIER_WORK, type EarlierWork } from "../../history/io/finished-work";
import type { Drift } from "../findings";

/** What finished tasks on this branch left. It is settled at the first approval, and dropped when the base is moved. */
export function workBefore(decisions: Decision[], { repository, changes }: Diff, present: FileIds): EarlierWork {
  if (decisions.some(({ kind }) => kind === "base")) return NO_EARLIER_WORK;
  const first = decisions.find(isApproval);
  if (!first) return earlierWorkIn(repository, changes, present);
  return { files: first.earlierWork, accepted: first.earlierAccepted ?? [] };
}

/** Tasks on one branch share a base. What a person signed in an earlier one is not this task's to answer for. */
export function ownDrift(drift: Drift, earlier: EarlierWork, present: FileIds): Drift {
  const untouched = new Set(earlier.files.flatMap(([file, id]) => ((present.get(file) ?? null) === id ? file : [])));
  const accepted = new Set(earlier.accepted);
  const files = drift.files.filter(({ file }) => !untouched.has(file));
  return {
    ...drift,
    files,
    findings: drift.findings.filter(({ id, file }) => !accepted.has(id) && !untouched.has(file)),
  };
}
