import fs from "node:fs";
import path from "node:path";
import { contractDigest, contractOf, isSameWork } from "../../approval/contract";
import { contractStatusOf, type ContractStatus } from "../../approval/status";
import { identityOf, type Task } from "../../task/model";
import { readTask, type Reading } from "../../task/read";
import { isApproval, startsOrEnds, type Approval, type Decision } from "../events";
import { adopt, formerPaths } from "./adoption";
import { EvidenceFolder } from "./evidence-folder";
import { keysAt, storeKey } from "./keys";
import { Store } from "./store";
import { Twins } from "./task-copies";

/** Each task's last approval or ending, the newest first. */
const lastStartsOrEnds = (stores: Store[]): Decision[] =>
  stores.flatMap((store) => store.decisions().findLast(startsOrEnds) ?? []).sort((a, b) => b.order - a.order);

/** The histories of all the tasks that were ever at one path, as on several branches. */
export class Stores {
  readonly folder: EvidenceFolder;
  private readonly twins: Twins;
  private readonly byKey = new Map<string, Store>();
  private readonly approvedTasks = new WeakMap<Approval, Task>();

  constructor(
    private readonly file: string,
    mayAskGit: () => boolean,
  ) {
    this.folder = new EvidenceFolder(file, mayAskGit);
    this.twins = new Twins(file);
  }

  /** A task is known by its id. Without one it is known by its title, or by its work when only the title is new. */
  of(task: Task): Store {
    const own = this.named(identityOf(task)).seenFrom(task);
    if (own.decisions().some(isApproval)) return own;
    const isIt = (store: Store): boolean =>
      task.id ? !own.isUsed && this.hadNoId(store, task) : this.wasRetitled(store, task);
    return this.all().find((store) => isIt(store.seenFrom(task))) ?? own;
  }

  contractStatus(task: Task): ContractStatus {
    const decisions = this.of(task).decisions();
    const status = contractStatusOf(task, decisions);
    return status.ended?.elsewhere && this.lastApproval() ? contractStatusOf(task, decisions, true) : status;
  }

  /** Gives the state folder what only the project has: the work of a sandbox, or of an earlier release. */
  keep(task: Task | undefined): void {
    this.folder.places.keep();
    for (const store of new Set([...this.all(), ...(task ? [this.of(task)] : [])])) store.keep();
  }

  bringBack(): void {
    if (!fs.existsSync(path.dirname(this.file))) return;
    this.folder.places.bringBack();
    for (const store of this.all()) store.bringBack();
  }

  isAdoptable(task: Task): boolean {
    return formerPaths(this.file, storeKey(this.file, identityOf(task))).length > 0;
  }

  async adopt(task: Task): Promise<void> {
    await adopt(this.file, storeKey(this.file, identityOf(task)));
    this.folder.places.keepAnew();
  }

  named(identity: string): Store {
    return this.withKey(storeKey(this.file, identity));
  }

  /** The newest approval of any task that was worked on in this checkout, unless that task has ended. */
  lastApproval(): Approval | undefined {
    const [newest] = lastStartsOrEnds(this.all().filter(({ isUsedHere }) => isUsedHere));
    return newest && isApproval(newest) ? newest : undefined;
  }

  /** The `lastApproval`, unless the file still has its task under another tag. */
  displacedBy(reading: Pick<Reading, "list"> | undefined): Approval | undefined {
    const approval = this.lastApproval();
    const otherTags = reading?.list?.otherTags ?? [];
    const isStillInFile = approval && otherTags.length > 0 && otherTags.includes(identityOf(this.taskAt(approval)));
    return isStillInFile ? undefined : approval;
  }

  /** The list's other tags that are approved and have not ended. */
  openTagsBeside(list: Reading["list"]): string[] {
    return (list?.otherTags ?? []).filter(
      (tag) => this.named(tag).decisions().findLast(startsOrEnds)?.kind === "approve",
    );
  }

  /** The approvals of the tasks that have not ended, the newest first. */
  openApprovals(): Approval[] {
    return lastStartsOrEnds(this.all()).filter(isApproval);
  }

  /** The task as its file was at an approval. */
  taskAt(approval: Approval): Task {
    const task = this.approvedTasks.get(approval) ?? readTask(approval.source).task;
    this.approvedTasks.set(approval, task);
    return task;
  }

  /** An earlier release did not see the branch or tag that names another tool's list. */
  private hadNoId(store: Store, task: Task): boolean {
    const first = store.decisions().find(startsOrEnds);
    if (first?.kind === "cancel") return Boolean(first.isOfEarlierReader) && task.status?.text === "cancelled";
    if (first?.kind !== "approve") return false;
    return first.asReadToday !== null && identityOf(this.taskAt(first)) === identityOf(task);
  }

  private wasRetitled(store: Store, task: Task): boolean {
    const approval = store.decisions().findLast(isApproval);
    if (!approval || this.taskAt(approval).id) return false;
    if (identityOf(this.taskAt(approval)) === identityOf(task)) return true;
    const present = contractOf(task);
    const last = store.decisions().findLast(startsOrEnds);
    const isOpen = last?.kind === "approve";
    return (
      isSameWork(approval.contract, present) &&
      (isOpen || contractDigest(approval.contract) === contractDigest(present))
    );
  }

  private withKey(key: string): Store {
    const store = this.byKey.get(key) ?? new Store(this.file, this.folder, key, this.twins);
    this.byKey.set(key, store);
    return store;
  }

  private all(): Store[] {
    const others = this.twins.all().map(({ pathKey }) => pathKey);
    return keysAt(this.file, others).map((key) => this.withKey(key));
  }

  /** A number that changes with each approval or ending at this path. */
  lastDecision(): number {
    return lastStartsOrEnds(this.all())[0]?.order ?? 0;
  }
}
