// A task file that is not committed stays on disk when another branch is checked out. The task is still its branch's.
import type { TaskHistory } from "../../history/task-history";
import { mainBranchesOf } from "./branches";
import { commitOf, gitLine } from "./git";
import { reflogOf } from "./git-log";

/** The branch on which the task was last approved or run in this checkout. */
export function branchOfTask({ events }: TaskHistory): string | undefined {
  const last = events.findLast(
    (event) =>
      !event.elsewhere && ((event.kind === "approve" && !event.isOwnEdit) || (event.kind === "run" && !event.worktree)),
  );
  return last && "branch" in last ? last.branch : undefined;
}

/** Whether `present` was made while `own` was checked out, from where that stood. */
async function wasBranchedFrom(root: string, own: string, present: string): Promise<boolean> {
  const creation = (await reflogOf(root, `refs/heads/${present}`)).at(-1);
  const arrival = (await reflogOf(root, "HEAD")).findLast(({ message }) => message.endsWith(` to ${present}`));
  return creation?.message === "Created from HEAD" && arrival?.message === `moving from ${own} to ${present}`;
}

/** Whether the work of the branch `own` goes on here: it was merged, renamed or built on, or was a main branch's. */
export async function carriesOn(
  root: string,
  own: string,
  present: string,
  { firstApproval }: TaskHistory,
): Promise<boolean> {
  // If git fails, reading the code says so.
  const tip = await commitOf(root, `refs/heads/${own}`).catch(() => undefined);
  if (!tip || (await mainBranchesOf(root)).some(({ name }) => name === own)) return true;
  if ((await gitLine(root, ["merge-base", tip, "HEAD"])) !== tip) return false;
  return tip !== firstApproval?.head || wasBranchedFrom(root, own, present);
}
