import fs from "node:fs";
import path from "node:path";
import { countAttempts } from "../../judge/attempts/count";
import { unrecordedNotes } from "../../judge/attempts/notes";
import { contractStatusOf } from "../../judge/contract-status";
import { inOrder, type Decision, type Draft, type Evidence, type TaskEvent } from "../../judge/events";
import { patchPath } from "../../present/evidence-paths";
import type { Task } from "../../task/model";
import { attemptLimitFolder, decisionsFolder, historyFolder } from "../files/paths";
import type { EvidenceFolder } from "./evidence-folder";
import { decisionLine, evidenceLine } from "./format";
import { Journal } from "./journal";
import { RunningMarks } from "./running";
import { evidenceFileIn, SharedHistory } from "./shared-history";
import type { Twins } from "./twins";

type StoredEvidence = Exclude<Evidence, { kind: "gap" }>;

/** The history of one task: evidence beside its file, decisions outside the project, and the other worktrees' of both. */
export class Store {
  readonly running: RunningMarks;
  private readonly evidence: Journal<StoredEvidence>;
  private readonly decided: Journal<Decision>;
  private readonly shared: SharedHistory;
  private task?: Task;

  constructor(
    private readonly file: string,
    private readonly folder: EvidenceFolder,
    readonly key: string,
    private readonly twins: Twins,
  ) {
    this.evidence = new Journal(path.join(historyFolder(file), `${key}.jsonl`), evidenceLine);
    this.decided = new Journal(path.join(decisionsFolder(), `${key}.jsonl`), decisionLine);
    this.running = new RunningMarks(folder, key);
    this.shared = new SharedHistory(file, key, twins, {
      decisions: () => this.decided.all().filter((entry) => entry.kind !== "gap"),
      evidence: () => this.evidence.all(),
    });
  }

  /** What counts of the other worktrees' history depends on what the file says here. */
  seenFrom(task: Task): this {
    this.task = task;
    return this;
  }

  get isUsedHere(): boolean {
    return fs.existsSync(this.decided.file) || fs.existsSync(this.evidence.file);
  }

  get isUsed(): boolean {
    return this.isUsedHere || this.shared.isUsed;
  }

  decisions(): Decision[] {
    return this.shared.decisions(this.task);
  }

  events(): TaskEvent[] {
    const own = inOrder<Evidence>(this.evidence.all(), this.running.gaps());
    const theirs = this.task ? this.shared.evidence(this.task) : [];
    return inOrder<TaskEvent>(inOrder(own, theirs), this.decisions());
  }

  /** The copies of the task file that other worktrees have worked on. */
  otherCopies(): string[] {
    return this.task ? this.shared.filesInUse(this.task) : [];
  }

  /** Whether a later release wrote part of the history. */
  get hasNewerLines(): boolean {
    return [...this.evidence.all(), ...this.decided.all()].some((entry) => entry.kind === "gap" && entry.isNewer);
  }

  /** Follows the clock, so that the two journals merge in order, but never goes back with it. */
  nextOrder(): number {
    return this.events().reduce((last, { order }) => Math.max(last, order + 1), Date.now());
  }

  lastLogId(): number {
    return this.events().reduce((last, event) => ("id" in event ? Math.max(last, event.id) : last), 0);
  }

  record<Event extends StoredEvidence>(task: Task, event: Draft<Event> & Draft<StoredEvidence>): Event {
    const recorded = this.appendEvidence(event);
    this.markLimit(task);
    return recorded as Event;
  }

  /** Records the ticks and attempts that were written straight into the file, so that they keep their place in time. */
  recordNotes(task: Task, program: string | null, how: { isCorrection?: boolean } = {}): void {
    const notes = unrecordedNotes(task, this.events());
    if (notes) this.appendEvidence({ ...notes, program, ...how });
  }

  decide(task: Task, decision: Draft<Decision>): Decision {
    const decided = this.decided.append(decision, this.nextOrder());
    this.twins.keep();
    if (decision.kind === "approve") this.touchJournal();
    this.markLimit(task);
    return decided;
  }

  private appendEvidence(event: Draft<StoredEvidence>): StoredEvidence {
    this.folder.prepare(path.basename(historyFolder(this.file)));
    const recorded = this.evidence.append(event, this.nextOrder());
    this.twins.keep((folder) => {
      new Journal<StoredEvidence>(evidenceFileIn(folder, this.key), evidenceLine).append(recorded, recorded.order);
      if (recorded.kind === "run" && recorded.hasPatch)
        fs.cpSync(
          path.join(path.dirname(this.file), patchPath(recorded.id)),
          path.join(folder, patchPath(recorded.id)),
        );
    });
    return recorded;
  }

  /** An empty journal moves with the project, and so shows afterwards that there are decisions to adopt. */
  private touchJournal(): void {
    try {
      this.folder.prepare(path.basename(historyFolder(this.file)));
      fs.appendFileSync(this.evidence.file, "");
    } catch {
      // A project that cannot be written to can still be approved.
    }
  }

  /** Leaves the mark by which the edit hook knows that the attempts may be used up. */
  private markLimit(task: Task): void {
    const events = this.events();
    const { effectiveContract, ended } = contractStatusOf(task, events);
    const marks = attemptLimitFolder(this.file);
    if (!ended && countAttempts(task, effectiveContract, events).exhausted)
      fs.writeFileSync(path.join(this.folder.prepare(path.basename(marks)), this.key), "");
    else fs.rmSync(path.join(marks, this.key), { force: true });
  }
}
