import { isDeepStrictEqual } from "node:util";
import { definitionDigest, definitionOf } from "../../approval/definition";
import { decidedBetween, NOTHING_DECIDED } from "../../approval/own-decisions";
import { approvedWith, digestOf, edited, ownApproval, type Edits } from "../../approval/own-edit";
import { citedRun } from "../../attempts/list";
import { openBoxKeys } from "../../attempts/notes";
import type { Codebase } from "../../code/io/codebase";
import { TaskError } from "../../common/errors";
import type { AttemptCorrection, Draft } from "../../history/events";
import type { Histories } from "../../history/io/histories";
import type { Mask } from "../../secrets/mask";
import { applyEdit, textWithTick } from "../edit/apply-edit";
import { changeLabel, FIELD_LABELS, valuesOf, type Change, type Target, type Values } from "../edit/change";
import { asMeant, editsFor } from "../edit/change-edits";
import { fateOf } from "../edit/find-item";
import { placeHeading, type Placement } from "../edit/place-heading";
import { findTarget } from "../item-keys";
import { identityOf, reflow, type Task } from "../model";
import type { Reading } from "../read";
import { updateKeepingWords } from "./keep-words";
import type { Progress } from "./progress";
import type { TaskFile } from "./task-file";
import { codeForApproval, decide, Undoing, type Direction, type Refused, type Step } from "./undoing";

/** A person's own edits, which need no second approval and can be undone. Hosts never offer these to agents. */
export class Editing {
  private readonly undoing: Undoing;
  private lastTurn: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly file: TaskFile,
    private readonly histories: Histories,
    private readonly codebase: Codebase,
    private readonly progress: Progress,
    private readonly maskNotes: Mask,
  ) {
    this.undoing = new Undoing(file, histories, codebase);
  }

  /** The last thing that was done or undone, and the way back from it. */
  offer(task: Task): { label: string; direction: Direction } | null {
    return this.undoing.offer(task);
  }

  undo(): Promise<Refused | undefined> {
    return this.inTurn(() => this.undoing.takeBack("undo"));
  }

  redo(): Promise<Refused | undefined> {
    return this.inTurn(() => this.undoing.takeBack("redo"));
  }

  change(typed: Change): Promise<void> {
    return this.inTurn(async () => {
      const given = asMeant(typed);
      if (given.field === "failedAttempts" && given.to && !given.was) return this.addAttempt(given.to);
      const isNote = given.field === "failedAttempts" || given.field === "nextStep";
      const to =
        given.to && isNote
          ? { text: this.maskNotes(given.to.text), detail: this.maskNotes(given.to.detail) }
          : given.to;
      const change = { ...given, to };
      const { task } = this.file.require();
      const correction = change.field === "failedAttempts" ? this.correctionFor(task, change) : undefined;
      const replacesNextStep = change.field === "nextStep" && change.was !== null;
      const step = await this.write(
        changeLabel(change),
        (present) => editsFor(present, change),
        // The person began with words that may be anyone's. So those have to be the approved ones, conflict or not.
        (approved) => editsFor(approved, { ...change, over: undefined }),
        change.to === null || change.over !== undefined || replacesNextStep,
      );
      if (step && correction) this.correct(step, correction);
    });
  }

  async apply(label: string, edits: Edits): Promise<void> {
    await this.inTurn(() => this.write(label, edits, edits, false));
  }

  /** Resolves to a copy of the file, if someone's words were replaced. */
  setStatus(status: string): Promise<string | undefined> {
    return this.inTurn(async () => {
      let before = "";
      const { task, text, copy } = await updateKeepingWords(this.file, this.histories.folder, (reading) => {
        this.histories.of(reading.task).refuseIfFinished();
        before = reading.text;
        return applyEdit(reading, { kind: "setText", field: "status", text: this.maskNotes(status) });
      });
      if (text !== before) this.remember("Status changed", before, { task, text });
      return copy;
    });
  }

  /** What this brings into the definition is anyone's words, so it waits for approval. */
  placeHeading(placement: Placement): Promise<void> {
    return this.inTurn(async () => {
      let before = this.file.require();
      this.histories.of(before.task).refuseIfFinished();
      const after = await this.file.update((reading) => {
        before = reading;
        return placeHeading(reading, placement);
      });
      this.remember(placement.field === "goal" ? "Used as the goal" : "Used as criteria", before.text, after);
    });
  }

  /** Removes a failed attempt that only the history knows of. */
  dismissAttempt(change: string, run: number | null): Promise<void> {
    return this.inTurn(() => {
      const reading = this.file.require();
      this.histories.of(reading.task).refuseIfFinished();
      const step = this.remember("Failed attempt removed", reading.text, reading);
      this.correct(step, this.removalOf(reading.task, change, run));
    });
  }

  /** Lets Undo take back the tick and the confirmation that `act` makes. */
  trackTick(target: Target, checked: boolean, act: () => Promise<void>): Promise<void> {
    return this.inTurn(() => {
      const before = this.file.require();
      // The file may hold more than the tick by the time that `act` is done.
      const text = textWithTick(before, target.field, findTarget(before.task, target), checked);
      const verb = checked ? "ticked" : "unticked";
      return this.track(
        `${FIELD_LABELS[target.field]} ${text === before.text ? "confirmed" : verb}`,
        before,
        text,
        act,
      );
    });
  }

  /** Lets Undo take back what `act` accepts, sends back or withdraws. */
  trackDecision(label: string, act: () => unknown): Promise<void> {
    return this.inTurn(() => {
      const before = this.file.require();
      return this.track(label, before, before.text, act);
    });
  }

  /** A person did something that cannot be undone. Undo then says so, and does not reach past it unasked. */
  noteFinal(label: string): void {
    const { task } = this.file;
    if (task) this.undoing.remember({ label, journals: this.histories.journalsOf(task) });
  }

  /** One after another, so that an undo finds the step that was still being made. */
  private inTurn<Result>(act: () => Result | Promise<Result>): Promise<Result> {
    const turn = this.lastTurn.then(act);
    this.lastTurn = turn.catch(() => undefined);
    return turn;
  }

  private async track(label: string, before: Reading, text: string, act: () => unknown): Promise<void> {
    const journals = this.histories.journalsOf(before.task);
    const { events } = journals.history(before.task);
    await act();
    const decided = decidedBetween(events, journals.history(before.task).events, before.task.criteria);
    if (text !== before.text || !isDeepStrictEqual(decided, NOTHING_DECIDED))
      this.remember(label, before.text, { task: before.task, text }).decided = decided;
  }

  private async addAttempt({ text, detail }: Values): Promise<void> {
    const written = await this.progress.recordAttempt(text, detail);
    const attempt = written.task.failedAttempts.findLast(({ change }) => change === this.maskNotes(text));
    const step = this.remember("Failed attempt added", written.before, written);
    if (!attempt) return;
    // A run that it cited has still failed, and still counts. In unsaved text it was not recorded.
    const wasCounted = citedRun(attempt) === null && !this.file.isUnsaved;
    // Adding an attempt is the reverse of removing it.
    const removal = { kind: "correct_attempt", change: attempt.change, run: null, to: null, wasCounted } as const;
    step.decided = { ...NOTHING_DECIDED, withdrawn: [removal] };
  }

  private async write(label: string, inFile: Edits, inApproved: Edits, keepsCopy: boolean): Promise<Step | undefined> {
    const { file, histories } = this;
    let before = file.require();
    histories.of(before.task).refuseIfFinished();
    const journals = histories.journalsOf(before.task);
    // Git is asked first, so that nobody sees the edit without its approval.
    const planned = edited(before, inFile);
    const mayApprove = this.codebase.isTrusted() && !journals.history(before.task).awaitsApproval;
    const needsApproval =
      digestOf(planned) !== digestOf(before) || identityOf(planned.task) !== identityOf(before.task);
    const code =
      mayApprove && needsApproval ? await codeForApproval(this.codebase, file, planned.task, journals) : undefined;

    const after = await file.update((reading) => {
      if (histories.journalsOf(reading.task) !== journals)
        throw new TaskError("The file holds another task now. Nothing was written.");
      before = reading;
      const result = edited(reading, inFile);
      if (keepsCopy && result.text !== reading.text) histories.folder.keepCopy("replaced", reading.text);
      return result;
    });
    if (after.text === before.text) return undefined;
    if (!file.isUnsaved) journals.recordNotes(before.task, null);
    const previous = journals.history(after.task).approval;
    const result = code && previous && approvedWith(previous, before, after, inApproved);
    if (!result) return this.remember(label, before.text, after);

    const known = new Set(openBoxKeys(before.task));
    const plan = [...previous.plan, ...openBoxKeys(after.task).filter((key) => !known.has(key))];
    const definition = definitionOf(result.task);
    journals.decide(after.task, { ...ownApproval(previous), ...code, contract: definition, source: result.text, plan });
    // Only with its approval is a retitled task known as the same one.
    const step = this.remember(label, before.text, after);
    step.approved = { previous, digest: definitionDigest(definition) };
    return step;
  }

  private correctionFor(task: Task, change: Change): Draft<AttemptCorrection> | undefined {
    const { was, to } = change;
    const fate = fateOf(change, valuesOf(task, "failedAttempts"));
    const attempt = fate && "index" in fate ? task.failedAttempts[fate.index] : undefined;
    const words = attempt?.change ?? was?.text;
    if (words === undefined) return undefined;
    const run = attempt ? citedRun(attempt) : null;
    if (!to) return this.removalOf(task, words, run);
    return { kind: "correct_attempt", change: words, run, to: to.text, wasCounted: false };
  }

  private removalOf(task: Task, change: string, run: number | null): Draft<AttemptCorrection> {
    const { events, attempts } = this.histories.of(task);
    const made = events.findLast((event) =>
      run === null
        ? event.kind === "attempt" && reflow(event.change) === reflow(change)
        : (event.kind === "run" && event.id === run) || (event.kind === "attempt" && event.run === run),
    );
    return {
      kind: "correct_attempt",
      change,
      run,
      to: null,
      wasCounted: (made?.order ?? Infinity) >= attempts.countedSince,
    };
  }

  private correct(step: Step, correction: Draft<AttemptCorrection>): void {
    step.decided = { ...NOTHING_DECIDED, made: [correction] };
    decide(step.journals, this.file.require().task, step.decided);
  }

  private remember(label: string, before: string, after: Pick<Reading, "task" | "text">): Step {
    return this.undoing.remember({
      label,
      journals: this.histories.journalsOf(after.task),
      texts: { before, after: after.text },
    });
  }
}
