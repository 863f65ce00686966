import { commandsOf, type Definition } from "../approval/definition";
import { passesInFull } from "../check/results/named-tests";
import { notWithdrawn } from "../history/decisions";
import {
  commandKey,
  worktreeOf,
  type Approval,
  type Edits,
  type FileProgress,
  type Run,
  type TaskEvent,
  type Version,
} from "../history/events";
import type { Task } from "../task/model";
import { editsSince, isKept, isTakenOut } from "./edits";
import { withoutOtherTasks } from "./list";
import { attemptsWrittenAfter, unrecordedNotes } from "./notes";
import { ProgressRecord, VersionNames } from "./progress";

export interface AttemptCount {
  used: number;
  max: number | null;
  exhausted: boolean;
  /** The `order` of the event at which the count was last 0. */
  countedSince: number;
  /** The changes that failed, and that nothing has borne out since. They may still be in the code. */
  failedChanges: FailedChange[];
  /** What each program that was run added to the one before. */
  editsByProgram: Map<string, Edits>;
  handBack: string | null;
}

export interface FailedChange {
  /** Its first failing run. */
  run: Run;
  /** What it added to the version before. */
  edits: Edits;
}

/** A stretch of runs on one program, which a second worktree may join. It is one attempt at most. */
interface Visit extends Version {
  /** A further failure in this visit adds no attempt. */
  isSettled: boolean;
  /** Each command that has run, with the version that it ran on. */
  runKeys: Set<string>;
  /** The keys of the commands that have run. */
  commands: Set<string>;
  /** No command was failing when the visit began. */
  beganGreen: boolean;
  /** Something failed after only the tests had changed. */
  hasRedTest: boolean;
  code: Edits;
  /** What this program added to the one before. */
  edits: Edits;
  /** It has not given up what the program before had added. */
  keepsLastChange: boolean;
  wasCounted?: boolean;
}

class Counter {
  used = 0;
  handBack: string | null = null;
  readonly failedChanges = new Map<string, FailedChange>();
  readonly editsByProgram = new Map<string, Edits>();
  /** For each command, the program on which its last run passed. */
  readonly passedOn = new Map<string, string | null>();

  private readonly names = new VersionNames();
  private readonly progress = new ProgressRecord();
  private readonly visits = new Map<string, Visit>();
  private readonly visitCounts = new Map<string, number>();
  private readonly allRunKeys = new Set<string>();
  /** The commands that have ever had something to run. */
  private readonly withTests = new Set<string>();
  /** The last program to be approved, make progress or get a failing test. Going back to it takes a failed fix out. */
  private lastGoodProgram: string | undefined;
  /** Programs that were counted when someone recorded them, before any run. */
  private readonly recorded = new Set<string>();
  /** Failing runs that nobody has written up. Writing one up is not another attempt. */
  private undescribed = 0;
  private attemptsWritten: number | null = null;
  private approvedCode: Edits = { hunks: [], lines: [] };
  /** A person started or stopped an agent, so the code may be half way through a change. */
  private isInterrupted = false;

  constructor(private readonly commands: string[]) {}

  get allPass(): boolean {
    const passes = this.commands.map((command) => this.passedOn.get(commandKey(command)));
    return passes.length > 0 && passes.every((program) => program && program === passes[0]);
  }

  add(event: TaskEvent): void {
    if (event.kind === "run") this.run(event);
    else if (event.kind === "approve") this.approve(event);
    else if (event.kind === "attempt") this.addWrittenAttempt(event.program);
    else if (event.kind === "hand_back") this.handBack = event.why;
    else if (event.kind === "notes") this.addNotes(event);
    else if (event.kind === "loop" || event.kind === "round") this.isInterrupted = event.kind === "loop";
    else if (event.kind === "loop_end") this.isInterrupted = event.stopped === "cancelled" || event.stopped === "time";
    else if (event.kind === "correct_attempt") {
      if (event.wasCounted && this.used > 0) this.used--;
    } else if (event.kind === "retry" || event.kind === "send_back") {
      this.used = 0;
      this.handBack = null;
    }
    this.attemptsWritten = attemptsWrittenAfter(event, this.attemptsWritten);
  }

  private addNotes({ attemptsWritten, ticked, program, isCorrection, elsewhere }: FileProgress): void {
    if (!isCorrection && !elsewhere && this.attemptsWritten !== null) {
      for (let number = this.attemptsWritten; number < attemptsWritten; number++) this.addWrittenAttempt(program);
    }
    if (ticked.length > 0) this.noteProgress(program === null ? undefined : this.names.program(program));
  }

  private approve({ fingerprint, program, preexisting }: Approval): void {
    if (this.lastGoodProgram === undefined) {
      this.used = 0;
      this.approvedCode = { hunks: preexisting, lines: preexisting };
    }
    for (const visit of this.visits.values()) visit.hasRedTest = false;
    this.lastGoodProgram = this.names.register(fingerprint, program);
  }

  private addWrittenAttempt(program: string | null): void {
    if (this.undescribed > 0) {
      this.undescribed--;
      return;
    }
    this.used++;
    if (program !== null) this.recorded.add(this.names.program(program));
  }

  private noteProgress(program: string | undefined, code?: Edits): void {
    this.used = 0;
    this.undescribed = 0;
    if (program === undefined) return;
    this.lastGoodProgram = program;
    this.clearFailed(program, code);
  }

  /** The changes that `code` holds have led somewhere, so they were no failures. */
  private clearFailed(program: string, code?: Edits): void {
    for (const [failed, { edits }] of this.failedChanges)
      if (failed === program || (code && isKept(edits, code))) this.failedChanges.delete(failed);
  }

  private visit(run: Run, version: Version): Visit {
    const worktree = worktreeOf(run);
    const isOnProgram = ({ program }: Visit): boolean => program === version.program;
    const last = this.visits.get(worktree);
    if (last && isOnProgram(last)) return last;
    if (last?.hasRedTest && !this.failedChanges.has(last.program)) this.lastGoodProgram = last.program;
    const key = `${worktree} ${version.program}`;
    const count = (this.visitCounts.get(key) ?? 0) + 1;
    this.visitCounts.set(key, count);
    // Going back once is how a failed fix is taken out. Coming back again and again is going in circles.
    const wasTriedElsewhere = count === 1 && this.failedChanges.has(version.program);
    const openElsewhere = count === 1 ? [...this.visits.values()].find(isOnProgram) : undefined;
    const visit: Visit = openElsewhere ?? {
      ...version,
      isSettled: count === 2 || wasTriedElsewhere || this.isInterrupted,
      runKeys: new Set(),
      commands: new Set(),
      beganGreen: ![...this.passedOn.values()].includes(null),
      hasRedTest: false,
      code: run,
      edits: editsSince(last?.code ?? this.approvedCode, run),
      keepsLastChange: !last || !isTakenOut(last.edits, run),
    };
    this.visits.set(worktree, visit);
    if (!this.editsByProgram.has(run.version.program)) this.editsByProgram.set(run.version.program, visit.edits);
    return visit;
  }

  private run(run: Run): void {
    const version = this.names.of(run);
    if (run.outcome === "setup_failed") return;
    if (run.outcome !== "no_tests") this.withTests.add(run.key);
    const { program, tests } = version;
    const visit = this.visit(run, version);
    this.isInterrupted = false;
    const passedBefore = this.allPass && this.passedOn.get(run.key) === program;
    this.passedOn.set(run.key, passesInFull(run) ? program : null);
    // The change that failed was right after all: a test was out of date, it was not finished, or a sandbox was in the way.
    const wasBuiltOn = !visit.beganGreen && visit.keepsLastChange && visit.edits.hunks.length > 0;
    const wasRight = (visit.wasCounted ?? wasBuiltOn) && this.allPass && !passedBefore;
    if (wasRight) this.noteProgress(program, run);
    else if (this.allPass) this.clearFailed(program, run);
    const runKey = `${run.key} ${program} ${tests}`;
    if (visit.runKeys.has(runKey)) return;
    visit.runKeys.add(runKey);

    // Where something was failing before the edit, each command has to judge that edit before new tests excuse it.
    const onlyTestsChanged = visit.commands.has(run.key) || (visit.beganGreen && tests !== visit.tests);
    visit.commands.add(run.key);

    const isSound = visit.beganGreen || (tests !== visit.tests && program === this.lastGoodProgram);
    if (this.allRunKeys.has(runKey)) this.progress.addRerun(run, version);
    else if (this.progress.add(run, version, { isSound, keepsLastChange: visit.keepsLastChange }))
      this.noteProgress(program, run);
    if (wasRight) this.progress.forgetMended();
    this.allRunKeys.add(runKey);
    // A test that is yet to be written is no failure.
    if (run.outcome === "passed" && run.named.every(({ skipped }) => skipped === null)) return;
    if (!this.withTests.has(run.key)) return;
    visit.hasRedTest ||= onlyTestsChanged;
    if (visit.isSettled || onlyTestsChanged) return;
    visit.isSettled = true;
    if (program === this.lastGoodProgram) return;
    visit.wasCounted = true;
    if (!this.failedChanges.has(program)) this.failedChanges.set(program, { run, edits: visit.edits });
    if (this.recorded.delete(program)) return;
    this.used++;
    this.undescribed++;
  }
}

/** Replays the history. What counts is a new version of the program on which something failed and nothing progressed. */
export function countAttempts(task: Task, definition: Definition, events: TaskEvent[]): AttemptCount {
  const counter = new Counter(commandsOf(definition));
  const revocable = ["correct_attempt", "send_back"] as const;
  const standing = new Set<TaskEvent>(revocable.flatMap((kind) => notWithdrawn(events, kind)));
  let countedSince = 0;
  for (const event of withoutOtherTasks(task, events)) {
    if (counter.used === 0) countedSince = event.order;
    if (standing.has(event) || !revocable.some((kind) => kind === event.kind)) counter.add(event);
  }
  const notes = unrecordedNotes(task, events);
  if (notes) counter.add({ ...notes, at: "", order: Infinity });

  const { used, handBack, editsByProgram } = counter;
  const max = definition.maxAttempts;
  // There is nothing to stop once every command passes on one version.
  const exhausted = max !== null && used >= max && !counter.allPass;
  return {
    used,
    max,
    exhausted,
    countedSince,
    failedChanges: [...counter.failedChanges.values()],
    editsByProgram,
    handBack,
  };
}
