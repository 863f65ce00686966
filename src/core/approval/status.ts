import { isApproval, startsOrEnds, type EndOfTask, type TaskEvent } from "../history/events";
import type { Task } from "../task/model";
import { endingInFile } from "../verdict/ending-in-file";
import { commandsOf, contractDifferences, contractOf, workDigest, type Contract, type Difference } from "./contract";

export interface ContractStatus {
  contract: "unapproved" | "approved" | "changed";
  /** The approved contract where there is one, else the file's. */
  effectiveContract: Contract;
  differences: Difference[];
  /** No command and never approved: shown as "5 of 7 ticked", with no verdict. */
  checklist: boolean;
  /** With `elsewhere`, only the file says so: nobody has approved or ended the task here. */
  ended: { how: "finish" | "cancel"; at: string | null; elsewhere?: true; inOtherWorktree?: true } | null;
}

/** Another contract under the same name is new work, so an ending does not cover it. */
export function covers(ending: EndOfTask, task: Task, events: TaskEvent[]): boolean {
  const work = workDigest(contractOf(task));
  if (ending.contract === work) return true;
  if (!ending.isOfEarlierReader) return false;
  // Today's reader may see other work in the very same file.
  const approval = events.slice(0, events.indexOf(ending)).findLast(isApproval);
  if (approval?.asReadToday && workDigest(approval.contract) === ending.contract)
    return workDigest(approval.asReadToday) === work;
  return ending.kind === "cancel" && task.status?.text === "cancelled";
}

/**
 * What follows from the file and the decisions alone, before any code is looked at. A file that `displacesTask` is no plain
 * checklist, or dropping the id and the checks would turn an approved task into a list of ticks that looks complete.
 */
export function contractStatusOf(task: Task, events: TaskEvent[], displacesTask = false): ContractStatus {
  const present = contractOf(task);
  const last = events.findLast(startsOrEnds);
  const hasEnded = (last?.kind === "finish" || last?.kind === "cancel") && covers(last, task, events);
  const ended = hasEnded
    ? { how: last.kind, at: last.at, ...(last.elsewhere ? { inOtherWorktree: true as const } : {}) }
    : null;
  const { contract: approved, asReadToday } = events.findLast(isApproval) ?? {};
  if (!approved) {
    const checklist = commandsOf(present).length === 0 && !displacesTask;
    // A record under a new id must not be a way out of an approved task.
    const inFile = last || displacesTask ? null : endingInFile(task);
    const ending: ContractStatus["ended"] = inFile ? { ...inFile, elsewhere: true } : ended;
    return { contract: "unapproved", effectiveContract: present, differences: [], checklist, ended: ending };
  }
  const isUntouched = asReadToday && contractDifferences(asReadToday, present).length === 0;
  const differences = isUntouched ? [] : contractDifferences(approved, present);
  const contract = differences.length > 0 ? "changed" : "approved";
  return { contract, effectiveContract: approved, differences, checklist: false, ended };
}
