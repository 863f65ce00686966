import fs from "node:fs";
import path from "node:path";
import { definitionDigest, definitionOf, isSameWork } from "../../approval/definition";
import { approvedDefinition, approvedTask } from "../../approval/meaning";
import { identityOf, type Task } from "../../task/model";
import { isApproval, startsOrEnds, type Approval, type Decision, type EndOfTask } from "../events";
import type { TaskHistory } from "../task-history";
import { adopt, formerPaths } from "./adoption";
import { EvidenceFolder } from "./evidence-folder";
import { keysAt, storeKey } from "./keys";
import { TaskCopies } from "./task-copies";
import { TaskJournals } from "./task-journals";

/** The histories of all the tasks that were ever at one path, as on several branches. */
export class Histories {
  readonly folder: EvidenceFolder;
  private readonly copies: TaskCopies;
  private readonly byKey = new Map<string, TaskJournals>();

  constructor(
    private readonly file: string,
    private readonly mayAskGit: () => boolean,
  ) {
    this.folder = new EvidenceFolder(file, mayAskGit);
    this.copies = new TaskCopies(file);
  }

  /** How a task stands now. */
  of(task: Task): TaskHistory {
    const journals = this.journalsOf(task);
    const isApproved = journals.decisions(task).some(isApproval);
    return journals.history(task, !isApproved && this.displacedBy(task) !== undefined);
  }

  /** A task is known by its id. Without one it is known by its title, or by its work when only the title is new. */
  journalsOf(task: Task): TaskJournals {
    const own = this.named(identityOf(task));
    if (own.decisions(task).some(isApproval)) return own;
    const isIt = (other: TaskJournals): boolean =>
      task.id
        ? !own.isUsed && isFromBeforeItsId(other.decisions(task), task)
        : wasRetitled(other.decisions(task), task);
    return this.all().find(isIt) ?? own;
  }

  named(identity: string): TaskJournals {
    return this.withKey(storeKey(this.file, identity));
  }

  /** Gives the state folder what only the project has: the work of a sandbox, or of an earlier release. */
  keep(task: Task | undefined): void {
    this.folder.places.keep();
    for (const journals of new Set([...this.all(), ...(task ? [this.journalsOf(task)] : [])])) journals.keep();
  }

  bringBack(): void {
    if (!fs.existsSync(path.dirname(this.file))) return;
    this.folder.places.bringBack();
    for (const journals of this.all()) journals.bringBack();
  }

  isAdoptable(task: Task): boolean {
    return formerPaths(this.file, storeKey(this.file, identityOf(task))).length > 0;
  }

  async adopt(task: Task): Promise<void> {
    await adopt(this.file, storeKey(this.file, identityOf(task)));
    this.folder.places.keepAnew();
  }

  // In the rest, `present` is the task that the file holds now, if it holds one.

  /** Each task's last approval or ending, the newest first. */
  lastStartsOrEnds(present: Task | undefined): (Approval | EndOfTask)[] {
    return this.all()
      .flatMap((journals) => journals.decisions(present).findLast(startsOrEnds) ?? [])
      .sort((a, b) => b.order - a.order);
  }

  /** The approvals of the tasks that have not ended, the newest first. */
  openApprovals(present: Task | undefined): Approval[] {
    return this.lastStartsOrEnds(present).filter(isApproval);
  }

  /** The newest approval of any task that was worked on in this checkout, unless that task has ended. */
  lastApproval(present: Task | undefined): Approval | undefined {
    const newest = this.startsAndEndsHere(present).at(-1);
    return newest && isApproval(newest) ? newest : undefined;
  }

  /** The `lastApproval`, unless the file still has its task under another tag. */
  displacedBy(present: Task | undefined): Approval | undefined {
    const approval = this.lastApproval(present);
    return approval && present?.otherTags?.includes(identityOf(approvedTask(approval))) ? undefined : approval;
  }

  /** The list's other tags that are approved and have not ended. */
  openTagsBeside({ otherTags = [] }: Task): string[] {
    return otherTags.filter((tag) => this.named(tag).decisions(undefined).findLast(startsOrEnds)?.kind === "approve");
  }

  /** The approvals and endings of the tasks that were worked on in this checkout, the oldest first. */
  startsAndEndsHere(present: Task | undefined): (Approval | EndOfTask)[] {
    return this.all()
      .flatMap((journals) => (journals.isUsedHere ? journals.decisions(present).filter(startsOrEnds) : []))
      .sort((a, b) => a.order - b.order);
  }

  private withKey(key: string): TaskJournals {
    const journals = this.byKey.get(key) ?? new TaskJournals(this.file, this.folder, key, this.copies);
    this.byKey.set(key, journals);
    return journals;
  }

  private all(): TaskJournals[] {
    const others = this.copies.all().map(({ pathKey }) => pathKey);
    return keysAt(this.file, others).map((key) => this.withKey(key));
  }
}

/** Whether these decisions were about this task, from when the reader did not yet see its id. */
function isFromBeforeItsId(decisions: Decision[], task: Task): boolean {
  const first = decisions.find(startsOrEnds);
  if (first?.kind === "cancel") return Boolean(first.isOfFormat1) && task.status?.text === "cancelled";
  return first?.kind === "approve" && identityOf(approvedTask(first)) === identityOf(task);
}

function wasRetitled(decisions: Decision[], task: Task): boolean {
  const approval = decisions.findLast(isApproval);
  if (!approval || approvedTask(approval).id) return false;
  if (identityOf(approvedTask(approval)) === identityOf(task)) return true;
  const [approved, present] = [approvedDefinition(approval), definitionOf(task)];
  const isOpen = decisions.findLast(startsOrEnds) === approval;
  return isSameWork(approved, present) && (isOpen || definitionDigest(approved) === definitionDigest(present));
}
