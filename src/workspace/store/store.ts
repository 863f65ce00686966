import fs from "node:fs";
import path from "node:path";
import { countAttempts } from "../../judge/attempts/count";
import { unrecordedNotes } from "../../judge/attempts/notes";
import { contractStatusOf } from "../../judge/contract-status";
import { inOrder, type Decision, type Draft, type Evidence, type TaskEvent } from "../../judge/events";
import type { Task } from "../../task/model";
import { ceilingFolder, decisionsFolder, historyFolder } from "../files/paths";
import type { EvidenceFolder } from "./evidence-folder";
import { decisionLine, evidenceLine } from "./format";
import { Journal } from "./journal";
import { RunningMarks } from "./running";

type StoredEvidence = Exclude<Evidence, { kind: "gap" }>;

/** The history of one task: evidence beside its file, and decisions outside the project. */
export class Store {
  readonly running: RunningMarks;
  private readonly evidence: Journal<StoredEvidence>;
  private readonly decided: Journal<Decision>;

  constructor(
    private readonly file: string,
    private readonly folder: EvidenceFolder,
    readonly key: string,
  ) {
    this.evidence = new Journal(path.join(historyFolder(file), `${key}.jsonl`), evidenceLine);
    this.decided = new Journal(path.join(decisionsFolder(), `${key}.jsonl`), decisionLine);
    this.running = new RunningMarks(folder, key);
  }

  get isUsed(): boolean {
    return fs.existsSync(this.decided.file) || fs.existsSync(this.evidence.file);
  }

  decisions(): Decision[] {
    return this.decided.all().filter((entry) => entry.kind !== "gap");
  }

  events(): TaskEvent[] {
    return inOrder<TaskEvent>(inOrder<Evidence>(this.evidence.all(), this.running.gaps()), this.decisions());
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
    return this.evidence.all().reduce((last, event) => ("id" in event ? Math.max(last, event.id) : last), 0);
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
    this.markLimit(task);
    return decided;
  }

  private appendEvidence(event: Draft<StoredEvidence>): StoredEvidence {
    this.folder.prepare(path.basename(historyFolder(this.file)));
    return this.evidence.append(event, this.nextOrder());
  }

  /** Leaves the mark by which the edit hook knows that the attempts may be used up. */
  private markLimit(task: Task): void {
    const events = this.events();
    const { effectiveContract, ended } = contractStatusOf(task, events);
    const marks = ceilingFolder(this.file);
    if (!ended && countAttempts(task, effectiveContract, events).exhausted)
      fs.writeFileSync(path.join(this.folder.prepare(path.basename(marks)), this.key), "");
    else fs.rmSync(path.join(marks, this.key), { force: true });
  }
}
