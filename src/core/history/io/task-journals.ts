import fs from "node:fs";
import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { unrecordedNotes } from "../../attempts/notes";
import { hasSameItems } from "../../common/collections";
import { decisionsFolder, HISTORY, LIMIT_MARKS, PRIVATE_FILE } from "../../common/io/paths";
import type { Task } from "../../task/model";
import { inOrder, isProof, isRun, type Decision, type Draft, type Evidence, type TaskEvent } from "../events";
import { decisionLine, evidenceLine } from "../format";
import { TaskHistory } from "../task-history";
import type { EvidenceFolder } from "./evidence-folder";
import { ifAllowed } from "./evidence-places";
import { Journal } from "./journal";
import { RunningMarks } from "./running";
import { SharedHistory } from "./shared-history";
import type { TaskCopies } from "./task-copies";

type StoredEvidence = Exclude<Evidence, { kind: "gap" }>;

const ATTEMPTS_WITH_LOGS = 10;

/** The journals of one task: evidence beside its file, decisions outside the project, and the other worktrees' of both. */
export class TaskJournals {
  readonly running: RunningMarks;
  private readonly evidence: Journal<StoredEvidence>;
  private readonly decided: Journal<Decision>;
  private readonly shared: SharedHistory;
  private lastHistory?: TaskHistory;

  constructor(
    file: string,
    private readonly folder: EvidenceFolder,
    readonly key: string,
    private readonly copies: TaskCopies,
  ) {
    this.evidence = new Journal(folder.places.both(HISTORY, this.fileName), evidenceLine);
    this.decided = new Journal([path.join(decisionsFolder(), this.fileName)], decisionLine);
    this.running = new RunningMarks(folder.places, key);
    this.shared = new SharedHistory(file, key, copies, {
      decisions: () => this.decided.all().filter((entry) => entry.kind !== "gap"),
      evidence: () => this.evidence.all(),
    });
  }

  get isUsedHere(): boolean {
    return this.decided.exists || this.evidence.exists;
  }

  get isUsed(): boolean {
    return this.isUsedHere || this.shared.isUsed;
  }

  /** What counts of the other worktrees' decisions depends on what the file says here. With no task, all of them do. */
  decisions(task: Task | undefined): Decision[] {
    return this.shared.decisions(task);
  }

  /** It is folded again only when the task or the journals have changed. */
  history(task: Task, displacesTask = false): TaskHistory {
    const evidence = inOrder(inOrder<Evidence>(this.evidence.all(), this.running.gaps()), this.shared.evidence(task));
    const events = inOrder<TaskEvent>(evidence, this.decisions(task));
    const lost = [...this.decided.all(), ...this.shared.decisionLines(task)].flatMap((line) =>
      line.kind === "gap" && !line.isNewer ? line.order : [],
    );
    const context = {
      displacesTask,
      lastLostDecision: lost.length > 0 ? Math.max(...lost) : undefined,
      hasNewerLines: [...this.evidence.all(), ...this.decided.all()].some(
        (line) => line.kind === "gap" && line.isNewer,
      ),
    };
    const last = this.lastHistory;
    const isSame = last?.task === task && hasSameItems(last.events, events) && isDeepStrictEqual(last.context, context);
    return isSame ? last : (this.lastHistory = new TaskHistory(task, events, context));
  }

  /** The copies of the task file that other worktrees have worked on. */
  otherCopies(task: Task): string[] {
    return this.shared.filesInUse(task);
  }

  /** Follows the clock, so that the two journals merge in order, but never goes back with it. */
  nextOrder(task: Task): number {
    return this.history(task).events.reduce((last, { order }) => Math.max(last, order + 1), Date.now());
  }

  lastLogId(task: Task): number {
    return this.history(task).events.reduce((last, event) => ("id" in event ? Math.max(last, event.id) : last), 0);
  }

  record<Event extends StoredEvidence>(task: Task, event: Draft<Event> & Draft<StoredEvidence>): Event {
    const recorded = this.appendEvidence(task, event);
    this.markLimit(task);
    return recorded as Event;
  }

  /** Records the ticks and attempts that were written straight into the file, so that they keep their place in time. */
  recordNotes(task: Task, program: string | null, how: { isCorrection?: boolean } = {}): void {
    const notes = unrecordedNotes(task, this.history(task).events);
    if (notes) this.appendEvidence(task, { ...notes, program, ...how });
  }

  decide(task: Task, decision: Draft<Decision>): Decision {
    const decided = this.decided.append(decision, this.nextOrder(task));
    this.copies.register();
    if (decision.kind === "approve") this.touchJournal();
    this.markLimit(task);
    return decided;
  }

  /** Gives the state folder what only the project has of this history. */
  keep(): void {
    const { places } = this.folder;
    this.running.keep();
    const sizeOf = (file: string): number => fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0;
    ifAllowed(() => {
      const [inProject, kept] = places.both(HISTORY, this.fileName).map(sizeOf);
      if (inProject === 0 || inProject === kept) return;
      this.evidence.complete(path.join(places.prepareInStateFolder(HISTORY), this.fileName));
      this.copies.register();
    });
  }

  /** Puts the journal back into the project, if it was deleted there. */
  bringBack(): void {
    const { places } = this.folder;
    if (fs.existsSync(places.inProject(HISTORY, this.fileName)) || !this.evidence.exists) return;
    ifAllowed(() => this.evidence.complete(path.join(places.prepare(HISTORY), this.fileName)));
  }

  private get fileName(): string {
    return `${this.key}.jsonl`;
  }

  private appendEvidence(task: Task, event: Draft<StoredEvidence>): StoredEvidence {
    const file = path.join(this.folder.places.prepare(HISTORY), this.fileName);
    const recorded = this.evidence.append(event, this.nextOrder(task), file);
    this.keep();
    this.copies.register();
    if (recorded.kind === "run") this.folder.pruneRuns(this.runsInUse());
    return recorded;
  }

  /** Each command's last run, those of its last proof, and those that disputes and the last attempts cite. */
  private runsInUse(): Set<number | null> {
    const events = this.evidence.all();
    const lastOfEach = <Event extends { key: string }>(all: Event[]): Event[] => [
      ...new Map(all.map((event) => [event.key, event])).values(),
    ];
    const proofs = lastOfEach(events.filter(isProof));
    return new Set([
      ...events.flatMap((event) => (event.kind === "attempt" ? event.run : [])).slice(-ATTEMPTS_WITH_LOGS),
      ...events.flatMap((event) => (event.kind === "opinion" ? (event.dispute?.run ?? []) : [])),
      ...lastOfEach(events.filter(isRun)).map(({ id }) => id),
      ...proofs.flatMap(({ baselines, approvedTests }) => [...baselines, approvedTests].map(({ run }) => run)),
    ]);
  }

  /** An empty journal shows this task to the others, and after a move of the project that there are decisions to adopt. */
  private touchJournal(): void {
    try {
      const touch = (folder: string): void =>
        fs.appendFileSync(path.join(folder, this.fileName), "", { mode: PRIVATE_FILE });
      this.folder.places.write(HISTORY, touch);
    } catch {
      // A project that cannot be written to can still be approved.
    }
  }

  /** Leaves the mark by which the edit hook knows that the attempts may be used up. */
  private markLimit(task: Task): void {
    const { status, attempts } = this.history(task);
    const { places } = this.folder;
    if (!status.ended && attempts.exhausted)
      places.write(LIMIT_MARKS, (marks) => fs.writeFileSync(path.join(marks, this.key), ""));
    else places.remove(LIMIT_MARKS, this.key);
  }
}
