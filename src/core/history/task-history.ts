import {
  commandsOf,
  definitionOf,
  differencesBetween,
  withNamedTests,
  workDigest,
  type Definition,
  type Difference,
} from "../approval/definition";
import { approvedTask, commandsReadAnew, readingsOf, withEarlierItemsAsGuards } from "../approval/meaning";
import { countAttempts, type AttemptCount } from "../attempts/count";
import { TaskError } from "../common/errors";
import { planPathOf, type Task } from "../task/model";
import { endingInFile } from "../task/status";
import {
  isApproval,
  isEnding,
  isRun,
  startsOrEnds,
  type Approval,
  type ChosenBase,
  type EndOfTask,
  type Run,
  type TaskEvent,
  type TestsAtApproval,
} from "./events";

/** What follows from the file and the decisions alone, before any code is looked at. */
export interface ApprovalStatus {
  approvalState: "unapproved" | "approved" | "changed";
  /** The approved definition where there is one, else the file's. */
  definition: Definition;
  differences: Difference[];
  /** No command and never approved: shown as "5 of 7 ticked", with no verdict. */
  checklist: boolean;
  /** With `elsewhere`, only the file says so: nobody has approved or ended the task here. */
  ended: { how: "finish" | "cancel"; at: string | null; elsewhere?: true; inOtherWorktree?: true } | null;
}

/** What the events themselves cannot say. */
export interface HistoryContext {
  /** The file held another task, which was approved and has not ended. */
  displacesTask?: boolean;
  /** The `order` before the last decision that cannot be read. */
  lastLostDecision?: number;
  /** A later release wrote lines that cannot be read. */
  hasNewerLines?: boolean;
}

/** A task beside all that has happened to it. Ask this, and not the events, how the task stands. */
export class TaskHistory {
  readonly approvals: Approval[];
  readonly runs: Run[];
  readonly status: ApprovalStatus;
  private counted?: AttemptCount;

  constructor(
    readonly task: Task,
    readonly events: TaskEvent[],
    readonly context: HistoryContext = {},
  ) {
    this.approvals = events.filter(isApproval);
    this.runs = events.filter(isRun);
    this.status = this.approval ? this.statusSince(this.approval) : this.statusBeforeApproval();
  }

  /** The one in force. */
  get approval(): Approval | undefined {
    return this.approvals.at(-1);
  }

  /** The one with which the work began. */
  get firstApproval(): Approval | undefined {
    return this.approvals[0];
  }

  /** What counts: the approved one, or with no approval the file's. */
  get definition(): Definition {
    return this.status.definition;
  }

  /** The plan that the task came from. A later edit of that line changes nothing. */
  get planPath(): string | undefined {
    const first = this.firstApproval;
    return planPathOf(first?.source ? approvedTask(first) : this.task);
  }

  /** The tests as a person last approved them. */
  get approvedTests(): TestsAtApproval | null {
    return this.approvals.findLast(({ pinned }) => pinned)?.pinned ?? null;
  }

  /** The tests that a person approved again after they had changed. */
  get reapprovedTests(): string[] {
    const first = new Map(this.firstApproval?.pinned?.files);
    return (this.approvedTests?.files ?? []).flatMap(([file, id]) => (first.get(file) === id ? [] : file));
  }

  /** The commands that may run. */
  get approvedCommands(): string[] {
    const shown = new Set(this.approval && commandsOf(this.approval.contract));
    return commandsOf(this.definition).filter((command) => shown.has(command));
  }

  get commandsReadAnew(): string[] {
    return this.approval ? commandsReadAnew(this.approval) : [];
  }

  /** It was never approved, or its commands are not those that were shown then. */
  get awaitsApproval(): boolean {
    return !this.approval || this.commandsReadAnew.length > 0;
  }

  /** The commit from which a person chose to measure changes. */
  get chosenBase(): ChosenBase | undefined {
    return this.events.findLast((event) => event.kind === "base");
  }

  /** The files that were committed before the first approval set the base, until a person chooses another. */
  get unreviewed(): string[] {
    return this.chosenBase ? [] : (this.firstApproval?.unreviewed ?? []);
  }

  /** The files that runs have shown to be a check's own output. */
  get generatedFiles(): Set<string> {
    return new Set(this.runs.flatMap(({ generated }) => generated));
  }

  get attempts(): AttemptCount {
    return (this.counted ??= countAttempts(this.task, this.definition, this.events));
  }

  /** A decision that cannot be read may have refused the work. That doubt ends when a person approves the task again. */
  get hasLostDecision(): boolean {
    const approval = this.approvals.findLast(({ isOwnEdit }) => !isOwnEdit);
    const { lastLostDecision = -Infinity } = this.context;
    return !this.status.ended && approval !== undefined && approval.order <= lastLostDecision;
  }

  get isFinished(): boolean {
    return this.status.ended?.how === "finish";
  }

  /** The last ending of the work that the file asks for, whatever has happened under its name since. */
  get ending(): EndOfTask | undefined {
    return this.events.filter(isEnding).findLast((ending) => this.endingApplies(ending));
  }

  /** The history as it was at an event. */
  until(event: TaskEvent, task = this.task): TaskHistory {
    return new TaskHistory(task, this.events.slice(0, this.events.indexOf(event) + 1));
  }

  /** A finished task is a record of what a person signed. */
  refuseIfFinished(): void {
    if (this.isFinished)
      throw new TaskError("This task is finished, so it is not changed. Start a new task for more work.");
  }

  private statusSince(approval: Approval): ApprovalStatus {
    const present = definitionOf(this.task);
    const [approved, inShownWords] = readingsOf(approval);
    const found = differencesBetween(approved, present);
    const differences = found.length > 0 && differencesBetween(inShownWords, present).length === 0 ? [] : found;
    const approvalState = differences.length > 0 ? "changed" : "approved";
    const ended = this.endedHere();
    const { requiresProof, kind } = ended && this.ending?.isBeforeKinds ? approval.contract : approved;
    const named = withNamedTests({ ...approved, requiresProof, kind }, present);
    const definition = withEarlierItemsAsGuards(named, this.firstApproval ?? approval);
    return { approvalState, definition, differences, checklist: false, ended };
  }

  /** Dropping the id and the checks, or adding a record under a new id, must be no way out of an approved task. */
  private statusBeforeApproval(): ApprovalStatus {
    const { displacesTask } = this.context;
    const definition = definitionOf(this.task);
    const checklist = commandsOf(definition).length === 0 && !displacesTask;
    const inFile = displacesTask || this.events.some(isEnding) ? null : endingInFile(this.task);
    const ended: ApprovalStatus["ended"] = inFile ? { ...inFile, elsewhere: true } : this.endedHere();
    return { approvalState: "unapproved", definition, differences: [], checklist, ended };
  }

  private endedHere(): ApprovalStatus["ended"] {
    const last = this.events.findLast(startsOrEnds);
    if (!last || !isEnding(last) || !this.endingApplies(last)) return null;
    return { how: last.kind, at: last.at, ...(last.elsewhere && { inOtherWorktree: true }) };
  }

  /** Another definition under the same name is new work, which has not ended. */
  private endingApplies(ending: EndOfTask): boolean {
    const work = workDigest(definitionOf(this.task));
    if (ending.contract === work) return true;
    // Today's reader may see other work in the very text that was approved and ended.
    const approval = this.events.slice(0, this.events.indexOf(ending)).findLast(isApproval);
    if (approval && workDigest(approval.contract) === ending.contract)
      return readingsOf(approval).some((each) => workDigest(each) === work);
    // A cancel keeps no text, so where an earlier reader made its digest, the status that it wrote has to do.
    return Boolean(ending.isBeforeKinds) && ending.kind === "cancel" && this.task.status?.text === "cancelled";
  }
}
