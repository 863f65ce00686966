import { definitionDigest, definitionOf } from "../../approval/definition";
import { approvedDefinition, approvedTask } from "../../approval/meaning";
import { decisionsFor, reversed, type Decided } from "../../approval/own-decisions";
import { ownApproval } from "../../approval/own-edit";
import type { Codebase } from "../../code/io/codebase";
import { TaskError } from "../../common/errors";
import type { Approval } from "../../history/events";
import type { Histories } from "../../history/io/histories";
import type { TaskJournals } from "../../history/io/task-journals";
import { undone } from "../edit/undo";
import type { Task } from "../model";
import type { TaskFile } from "./task-file";

/** One thing that a person did. Taking it back is a step too, and taking that back is the redo. */
export interface Step {
  label: string;
  /** The task that the file held afterwards. */
  journals: TaskJournals;
  /** Absent where the step cannot be taken back. */
  texts?: { before: string; after: string };
  /** The approval that the step replaced, and the digest of the definition that it approved. */
  approved?: { previous: Approval; digest: string };
  decided?: Decided;
}

export type Direction = "undo" | "redo";

/** A step that stays where it is, since it could not be taken back. */
export interface Refused {
  why: string;
  /** Gives up on it, so that the one behind it is next. Absent if there is none. False if more was done meanwhile. */
  skip?: () => boolean;
}

const STEPS_KEPT = 50;

/** What an approval records of the code and the file as they are now. */
export async function codeForApproval(codebase: Codebase, file: TaskFile, task: Task, journals: TaskJournals) {
  const definition = definitionOf(task);
  const state = await codebase.state(journals.history(task), definition);
  return {
    head: state.git?.tree.head ?? null,
    fingerprint: state.fingerprint,
    program: codebase.version(state, definition).program,
    attemptsWritten: file.require().task.failedAttempts.length,
  };
}

/** What a person did to one task file in this window, and what they took back. */
export class Undoing {
  private readonly steps: Record<Direction, Step[]> = { undo: [], redo: [] };
  private offered: Direction = "undo";

  constructor(
    private readonly file: TaskFile,
    private readonly histories: Histories,
    private readonly codebase: Codebase,
  ) {}

  remember(step: Step): Step {
    this.steps.undo = [...this.steps.undo, step].slice(-STEPS_KEPT);
    this.steps.redo = [];
    this.offered = "undo";
    return step;
  }

  /** The last thing that was done or undone, and the way back from it. */
  offer(task: Task): { label: string; direction: Direction } | null {
    const step = this.next(this.offered, task);
    return step?.texts ? { label: step.label, direction: this.offered } : null;
  }

  async takeBack(direction: Direction): Promise<Refused | undefined> {
    const { file, histories } = this;
    const { task } = file.require();
    histories.of(task).refuseIfFinished();
    const step = this.next(direction, task);
    if (!step) return undefined;
    const { label, journals, texts, approved } = step;
    if (!texts) return this.refuse(direction, step, `"${label}" cannot be undone.`);

    // Git is asked first, so that nobody sees the edit without its approval.
    const code = approved && (await codeForApproval(this.codebase, file, approvedTask(approved.previous), journals));
    let before = undefined as string | undefined;
    const after = await file.update((present) => {
      histories.of(present.task).refuseIfFinished();
      if (histories.journalsOf(present.task) !== journals)
        throw new TaskError("The file holds another task now. Nothing was written.");
      const text = undone(texts.before, texts.after, present.text);
      const reading = text === undefined ? undefined : present.reread(text);
      const fits = reading !== undefined && !reading.error;
      before = fits ? present.text : undefined;
      return fits ? reading : present;
    });
    if (before === undefined)
      return this.refuse(direction, step, `"${label}" was not ${direction}ne, as those lines have been changed since.`);

    const decided = step.decided && reversed(step.decided);
    const back: Step = { label, journals, texts: { before, after: after.text }, decided };
    this.offered = direction === "undo" ? "redo" : "undo";
    this.drop(direction, step);
    this.steps[this.offered].push(back);

    const last = journals.history(after.task).approval;
    if (approved && code && last && definitionDigest(approvedDefinition(last)) === approved.digest) {
      const { contract, source, plan } = approved.previous;
      journals.decide(after.task, { ...ownApproval(last), ...code, contract, source, plan });
      back.approved = { previous: last, digest: definitionDigest(approvedDefinition(approved.previous)) };
    }
    if (decided) decide(journals, after.task, decided);
    // A task that has no id and no approval is known by its title, which the step may have changed.
    back.journals = histories.journalsOf(after.task);
    return undefined;
  }

  private next(direction: Direction, task: Task): Step | undefined {
    const step = this.steps[direction].at(-1);
    return step?.journals === this.histories.journalsOf(task) ? step : undefined;
  }

  private drop(direction: Direction, step: Step): void {
    this.steps[direction] = this.steps[direction].filter((other) => other !== step);
  }

  private refuse(direction: Direction, step: Step, why: string): Refused {
    const skip = (): boolean => {
      const isNext = this.steps[direction].at(-1) === step;
      if (isNext) this.drop(direction, step);
      return isNext;
    };
    return this.steps[direction].length > 1 ? { why, skip } : { why };
  }
}

export function decide(journals: TaskJournals, task: Task, decided: Decided): void {
  // An attempt that a correction brings back into the file is no new attempt.
  if ([...decided.made, ...decided.withdrawn].some(({ kind }) => kind === "correct_attempt"))
    journals.recordNotes(task, null, { isCorrection: true });
  for (const decision of decisionsFor(decided, journals.history(task).events)) journals.decide(task, decision);
}
