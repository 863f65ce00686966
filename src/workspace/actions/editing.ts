import { countAttempts } from "../../judge/attempts/count";
import { citedRun } from "../../judge/attempts/list";
import { planOf } from "../../judge/attempts/notes";
import { contractDigest, contractOf } from "../../judge/contract";
import { isApproval, type Approval, type AttemptCorrection, type Draft } from "../../judge/events";
import { approvedWith, digestOf, edited, type Edits } from "../../judge/own-edit";
import { changeLabel } from "../../present/edit-labels";
import type { Mask } from "../../present/secrets";
import { locate, valuesOf, type Change, type Values } from "../../task/change";
import { editsFor } from "../../task/change-edits";
import { TaskError } from "../../task/errors";
import { identityOf, reflow, type Task } from "../../task/model";
import { placeHeading, type Placement } from "../../task/place-heading";
import { readTask } from "../../task/read";
import { undone } from "../../task/undo";
import type { Codebase } from "../code/codebase";
import type { TaskFile } from "../files/task-file";
import type { Store } from "../store/store";
import type { Stores } from "../store/stores";
import { refuseIfFinished } from "./finished";
import type { Progress } from "./progress";

interface UndoStep {
  label: string;
  store: Store;
  before: string;
  after: string;
  /** The approval that the step replaced, and the digest of the contract that it approved. */
  approved?: { previous: Approval; contract: string };
  /** The `order` of its correction of an attempt. */
  correction?: number;
  /** The attempt that it recorded. */
  added?: { change: string; run: number | null };
}

const UNDO_STEPS_KEPT = 50;

/** A person's own edits, which need no second approval and can be undone. Hosts never offer these to agents. */
export class Editing {
  private readonly steps: UndoStep[] = [];

  constructor(
    private readonly file: TaskFile,
    private readonly stores: Stores,
    private readonly codebase: Codebase,
    private readonly progress: Progress,
    private readonly maskNotes: Mask,
  ) {}

  /** What `undo` would take back. */
  lastLabel(task: Task): string | null {
    const step = this.steps.at(-1);
    return step?.store === this.stores.of(task) ? step.label : null;
  }

  async change(given: Change): Promise<void> {
    const replaced = given.over === undefined ? given.was : given.over;
    if (given.field === "failedAttempts" && given.to && !replaced) return this.addAttempt(given.to);
    const isNote = given.field === "failedAttempts" || given.field === "nextStep";
    const to =
      given.to && isNote ? { text: this.maskNotes(given.to.text), detail: this.maskNotes(given.to.detail) } : given.to;
    const change = { ...given, to };
    const inFile = change.over === undefined ? change : { ...change, was: change.over };
    const { task } = this.file.require();
    const correction = change.field === "failedAttempts" ? this.correctionFor(task, inFile) : undefined;
    const step = await this.write(
      changeLabel(change),
      (present) => editsFor(present, inFile),
      (approved) => editsFor(approved, change),
      change.to === null || change.over !== undefined,
    );
    if (step && correction) this.correct(step, correction);
  }

  async apply(label: string, edits: Edits): Promise<void> {
    await this.write(label, edits, edits, false);
  }

  /** What this brings into the contract is anyone's words, so it waits for approval. */
  async placeHeading(placement: Placement): Promise<void> {
    let before = this.file.require();
    refuseIfFinished(this.stores, before.task);
    const after = await this.file.update((reading) => {
      before = reading;
      return placeHeading(reading, placement);
    });
    const label = placement.field === "goal" ? "Used as the goal" : "Used as criteria";
    this.remember({ label, store: this.stores.of(after.task), before: before.text, after: after.text });
  }

  /** Removes a failed attempt that only the history knows of. */
  dismissAttempt(change: string, run: number | null): void {
    const { task, text } = this.file.require();
    refuseIfFinished(this.stores, task);
    const step = this.remember({
      label: "Failed attempt removed",
      store: this.stores.of(task),
      before: text,
      after: text,
    });
    this.correct(step, this.removalOf(task, change, run));
  }

  async undo(): Promise<void> {
    const step = this.steps.at(-1);
    if (!step) throw new TaskError("There is no edit to undo.");
    const { store, approved } = step;
    const previous = approved && readTask(approved.previous.source);
    const code = previous && (await this.codeForApproval(previous.task, store));
    const result = await this.file.update((present) => {
      const { task, text } = present;
      refuseIfFinished(this.stores, task);
      const reverted = this.stores.of(task) === store ? undone(step.before, step.after, text) : undefined;
      const reading = reverted === undefined ? undefined : present.reread(reverted);
      if (reading && !reading.error) return reading;
      this.steps.length = 0;
      throw new TaskError("Those lines have been changed since, so the edit was not undone.");
    });
    this.steps.pop();
    const last = store.decisions().findLast(isApproval);
    if (approved && code && last && contractDigest(last.contract) === approved.contract) {
      const { contract, source, plan, asReadToday, earlierReading } = approved.previous;
      store.decide(result.task, { ...ownApproval(last), ...code, contract, source, plan, asReadToday, earlierReading });
    }
    if (step.added) {
      // A run that it cited has still failed, and still counts.
      const wasCounted = step.added.run === null;
      this.correct(step, { kind: "correct_attempt", change: step.added.change, run: null, to: null, wasCounted });
    } else if (step.correction !== undefined) {
      store.recordNotes(result.task, null, { isCorrection: true });
      store.decide(result.task, { kind: "withdraw", orders: [step.correction], what: "correction" });
    }
  }

  private async addAttempt({ text, detail }: Values): Promise<void> {
    const before = this.file.require();
    const store = this.stores.of(before.task);
    const written = await this.progress.recordAttempt(text, detail);
    const attempt = written.task.failedAttempts.findLast(({ change }) => change === this.maskNotes(text));
    const step = this.remember({ label: "Failed attempt added", store, before: written.before, after: written.text });
    if (attempt) step.added = { change: attempt.change, run: citedRun(attempt) };
  }

  private async write(
    label: string,
    inFile: Edits,
    inApproved: Edits,
    keepsCopy: boolean,
  ): Promise<UndoStep | undefined> {
    const { file, stores } = this;
    let before = file.require();
    refuseIfFinished(stores, before.task);
    const store = stores.of(before.task);
    // Git is asked first, so that nobody sees the edit without its approval.
    const planned = edited(before, inFile);
    const mayApprove = this.codebase.isTrusted() && store.decisions().some(isApproval);
    const isOfContract = digestOf(planned) !== digestOf(before) || identityOf(planned.task) !== identityOf(before.task);
    const code = mayApprove && isOfContract ? await this.codeForApproval(planned.task, store) : undefined;

    const after = await file.update((reading) => {
      if (stores.of(reading.task) !== store)
        throw new TaskError("The file holds another task now. Nothing was written.");
      before = reading;
      const result = edited(reading, inFile);
      if (keepsCopy) stores.folder.keepCopy("replaced", reading.text);
      return result;
    });
    if (after.text === before.text) return undefined;
    if (!file.isUnsaved) store.recordNotes(before.task, null);
    const step = this.remember({ label, store, before: before.text, after: after.text });
    const previous = store.decisions().findLast(isApproval);
    const result = code && previous && approvedWith(previous, before, after, inApproved);
    if (!result) return step;

    const known = new Set(planOf(before.task));
    const plan = [...previous.plan, ...planOf(after.task).filter((key) => !known.has(key))];
    const contract = contractOf(result.task);
    store.decide(after.task, { ...ownApproval(previous), ...code, contract, source: result.text, plan });
    step.approved = { previous, contract: contractDigest(contract) };
    return step;
  }

  private async codeForApproval(task: Task, store: Store) {
    const contract = contractOf(task);
    const state = await this.codebase.state(contract, store.events());
    return {
      head: state.git?.tree.head ?? null,
      fingerprint: state.fingerprint,
      program: this.codebase.version(state, contract).program,
      attemptsWritten: this.file.require().task.failedAttempts.length,
    };
  }

  private correctionFor(task: Task, { index, was, to }: Change): Draft<AttemptCorrection> | undefined {
    const attempt = was && task.failedAttempts[locate(valuesOf(task, "failedAttempts"), index, was) ?? -1];
    if (!attempt) return undefined;
    const run = citedRun(attempt);
    if (!to) return this.removalOf(task, attempt.change, run);
    return { kind: "correct_attempt", change: attempt.change, run, to: to.text, wasCounted: false };
  }

  private removalOf(task: Task, change: string, run: number | null): Draft<AttemptCorrection> {
    const events = this.stores.of(task).events();
    const { countedSince } = countAttempts(task, this.stores.contractStatus(task).effectiveContract, events);
    const made = events.findLast((event) =>
      run === null
        ? event.kind === "attempt" && reflow(event.change) === reflow(change)
        : event.kind === "run" && event.id === run,
    );
    return { kind: "correct_attempt", change, run, to: null, wasCounted: (made?.order ?? Infinity) >= countedSince };
  }

  private correct(step: UndoStep, correction: Draft<AttemptCorrection>): void {
    const { task } = this.file.require();
    step.store.recordNotes(task, null, { isCorrection: true });
    step.correction = step.store.decide(task, correction).order;
  }

  private remember(step: UndoStep): UndoStep {
    this.steps.push(step);
    this.steps.splice(0, this.steps.length - UNDO_STEPS_KEPT);
    return step;
  }
}

/** An approval of the words alone. The tests stay as a person last approved them. */
function ownApproval({ at: _at, order: _order, elsewhere: _elsewhere, ...previous }: Approval): Draft<Approval> {
  return {
    ...previous,
    tests: null,
    pinned: null,
    preexisting: [],
    earlierWork: [],
    earlierAccepted: [],
    asReadToday: null,
    isOwnEdit: true,
  };
}
