// Tasks in one checkout share its files. What one of them finished is no other's change, or it would prove that one too.
import fs from "node:fs";
import path from "node:path";
import { keepFiles } from "../../code/io/kept-files";
import type { Repository } from "../../code/repository";
import type { FileIds } from "../../code/tree";
import { digest } from "../../common/digest";
import { stateHome, textOf, writePrivate } from "../../common/io/paths";
import { explained } from "../../common/io/safe-write";
import { claimsOf, isInOthersPackage, type OtherTask } from "../../proof/other-tasks";
import { isEnvFile } from "../../secrets/known-secrets";
import { isProof, type FileVersions, type Proof } from "../events";
import { finishedWork } from "../format";
import type { TaskHistory } from "../task-history";
import type { TaskBeside } from "./tasks-beside";

const TASKS_KEPT = 50;

interface Finished {
  base: string | null;
  files: FileVersions;
  /** When it was finished, and the `order` of its first approval, which names it. */
  order?: number;
  task?: number;
  claims?: OtherTask;
  /** The other tasks that had work among its changes, each by the `order` of an approval. */
  begun?: number[];
}

type Branch = Pick<Repository, "root" | "branch" | "base">;

const recordOf = ({ root, branch }: Branch): string =>
  path.join(stateHome(), "finished", `${digest(`${root}\n${branch ?? ""}`)}.json`);

/** The newest first. */
function finishedOn(branch: Branch): Finished[] {
  const text = textOf(recordOf(branch));
  if (text === undefined) return [];
  try {
    const { v: _v, earlier = [], ...last } = finishedWork.parse(JSON.parse(text));
    return [last, ...earlier];
  } catch {
    return [];
  }
}

/** Finishing a task changes no file of the code, and yet changes what the other tasks have done. */
export const timeOfLastFinish = (branch: Branch): number | undefined =>
  fs.statSync(recordOf(branch), { throwIfNoEntry: false })?.mtimeMs;

export function saveFinishedWork(
  history: TaskHistory,
  repository: Repository,
  changes: { file: string }[],
  present: FileIds,
  { folder, others }: { folder: string; others: TaskBeside[] },
): void {
  const changed = changes.map(({ file }) => file).filter((file) => !isInOthersPackage(file, folder, others));
  // Git keeps what is committed, and no copy of someone's secrets is to outlive their project.
  const uncommitted = new Set(repository.status.map((line) => line.slice(3)));
  keepFiles(
    repository.root,
    changed.filter((file) => uncommitted.has(file) && !isEnvFile(file)),
    present,
  );
  const files = changed.map((file) => [file, present.get(file) ?? null]);
  const finished = {
    base: repository.base,
    files,
    order: Date.now(),
    task: history.firstApproval?.order,
    claims: { folder, ...claimsOf(history.definition) },
    begun: others.flatMap(({ hasBegun, approval }) => (hasBegun ? approval : [])),
  };
  const record = recordOf(repository);
  try {
    const earlier = finishedOn(repository).slice(0, TASKS_KEPT);
    writePrivate(record, JSON.stringify({ v: 1, ...finished, earlier }));
  } catch (error) {
    throw explained(error, "write to", path.dirname(record));
  }
}

export interface OthersWork {
  /** The versions that other tasks finished, which stand in for those of the base. */
  files: FileVersions;
  /** The files among them that were finished after this task's tests were approved. */
  sinceApproval: Set<string>;
  /** The tasks that were finished during this one, and whose work stays among its changes. */
  beside: OtherTask[];
}

export const NO_OTHERS_WORK: OthersWork = { files: [], sinceApproval: new Set(), beside: [] };

const showsOwnWork = ({ baselines }: Proof): boolean => baselines.some(({ result }) => result === "fails");

/** What other tasks on this branch have finished, as far as that work is still there. */
export function othersWorkIn(history: TaskHistory, branch: Branch, baseFiles: FileIds, present: FileIds): OthersWork {
  const { firstApproval: first, chosenBase, status } = history;
  const differs = ([file]: FileVersions[number]): boolean => baseFiles.get(file) !== present.get(file);
  // On another base, an older version of a file would also undo what has been merged since.
  const standing = ({ base, files }: Finished): FileVersions => {
    const isSameBase = base === branch.base || branch.base === first?.head;
    return files.filter(([file, id]) => (present.get(file) ?? null) === id || (isSameBase && !isEnvFile(file)));
  };
  const all = finishedOn(branch).reverse();
  // Choosing a base says anew where the task began.
  const start = (chosenBase ?? first)?.order;
  if (start === undefined) return { ...NO_OTHERS_WORK, files: [...new Map(all.flatMap(standing).filter(differs))] };

  const end = status.ended?.at ? Date.parse(status.ended.at) : Infinity;
  const atApproval: Finished[] =
    first && !chosenBase ? [{ base: first.pinned?.base ?? null, files: first.earlierWork }] : [];
  const proven = history.events.filter(isProof).find((proof) => proof.order > start && showsOwnWork(proof));
  const meanwhile = all.filter(
    ({ order = 0, task }) => order > (first?.order ?? start) && order < end && task !== first?.order,
  );
  const later = meanwhile.filter(({ order = 0, base, begun = [] }) => {
    // The changes of a task from the same commit hold this one's work too, if that was there by then.
    const wasThere =
      (proven?.order ?? Infinity) < order || history.approvals.some((each) => begun.includes(each.order));
    return order > start && !(base === branch.base && wasThere);
  });
  const stillThere = [...atApproval, ...later].filter(({ files }) => files.some(differs));
  const testsApproved = history.approvals.findLast(({ pinned }) => pinned)?.order ?? 0;
  const afterTests = stillThere.filter(({ order = 0 }) => order > testsApproved).flatMap(standing);
  return {
    files: [...new Map(stillThere.flatMap(standing))],
    sinceApproval: new Set(afterTests.map(([file]) => file)),
    beside: meanwhile.flatMap((each) => (later.includes(each) || !each.files.some(differs) ? [] : (each.claims ?? []))),
  };
}
