import { approvedChecks } from "../../approval/definition";
import { approvedDefinition } from "../../approval/meaning";
import { failureBehind, newAttempt } from "../../attempts/attempt-event";
import { goalKey } from "../../attempts/list";
import { resultLine } from "../../attempts/wording";
import type { Codebase } from "../../code/io/codebase";
import { surplus } from "../../common/collections";
import { TaskError } from "../../common/errors";
import type { Run } from "../../history/events";
import type { Histories } from "../../history/io/histories";
import { untickAfter } from "../../review/confirmations";
import type { Mask } from "../../secrets/mask";
import { codeSpan } from "../commands";
import { applyEdit, withNote } from "../edit/apply-edit";
import type { Target } from "../edit/change";
import type { Edit } from "../edit/edit";
import { findTarget } from "../item-keys";
import type { ItemNumber } from "../item-number";
import type { Task } from "../model";
import type { Reading } from "../read";
import { updateKeepingWords } from "./keep-words";
import type { TaskFile } from "./task-file";

/** A box by its number from 1, or by what it said when it was shown, since the file may have changed meanwhile. */
export type BoxRef = number | Target;

export const indexOf = (task: Task, box: BoxRef): number => (typeof box === "number" ? box - 1 : findTarget(task, box));

/** The same for a criterion or a step. */
export type ItemRef = ItemNumber | Target;

export const numberOf = (task: Task, item: ItemRef): ItemNumber =>
  "number" in item ? item : { field: item.field, number: findTarget(task, item) + 1 };

export interface Note {
  /** For the file's notes. */
  text?: string;
  status?: string;
  next?: string;
  handBack?: string;
}

export const HANDED_BACK =
  'The task now waits for the user, who sees your question in the Task State panel and in "taskstate status". Say it in your reply too, and stop. Their answer comes with the next prompt.';

/** What anyone may write into the task file. Edits to the definition count once a person approves them. */
export class Progress {
  /** `mask` is for notes. The definition's words are written as they were typed. */
  constructor(
    private readonly file: TaskFile,
    private readonly histories: Histories,
    private readonly codebase: Codebase,
    private readonly mask: Mask,
  ) {}

  /** Claims a box, or takes the claim back. Resolves to the task as written and the box's index. */
  async tick(box: BoxRef | ItemRef, checked: boolean): Promise<{ task: Task; index: number }> {
    const item: ItemRef = typeof box === "number" ? { field: "criteria", number: box } : box;
    const { field } = item;
    let index = 0;
    let wasChecked = false as boolean;
    const { task } = await this.file.edit((reading) => {
      this.histories.of(reading.task).refuseIfFinished();
      index = numberOf(reading.task, item).number - 1;
      wasChecked = reading.task.criteria[index]?.checked ?? false;
      return [{ kind: "tick", field, indexes: [index], checked }];
    });
    const untick = field === "criteria" && untickAfter(this.histories.of(task), index, checked && wasChecked);
    if (untick) this.histories.journalsOf(task).record(task, untick);
    return { task, index };
  }

  async addCriterion(text: string): Promise<void> {
    this.histories.of(this.file.require().task).refuseIfFinished();
    await this.file.edit(() => [{ kind: "add", field: "criteria", item: { text } }]);
  }

  async addVerification(command: string): Promise<void> {
    await this.file.edit(() => [{ kind: "add", field: "verification", item: { text: command.trim() } }]);
  }

  async setAttemptLimit(limit: number): Promise<void> {
    await this.file.edit(() => [{ kind: "setText", field: "maxAttempts", text: String(limit) }]);
  }

  /** Says which tests are a criterion's own. That needs no approval, so it never replaces those that a person named. */
  async nameTests({ field, number }: ItemNumber, names: string[]): Promise<void> {
    const tests = [...new Set(names.map((name) => name.trim()))];
    if (field !== "criteria") throw new TaskError("Only a criterion has tests.");
    if (tests.some((name) => !name || name.includes("\n"))) throw new TaskError("Give each test's name as one line.");
    await this.file.edit(({ task }) => {
      const history = this.histories.of(task);
      history.refuseIfFinished();
      const criterion = task.criteria[number - 1];
      if (!criterion) throw new TaskError(`There is no criterion ${number}; the task has ${task.criteria.length}.`);
      if (!criterion.check) throw new TaskError(`Criterion ${number} has no check, so no test can be named for it.`);
      const approved =
        (history.approval && approvedChecks(approvedDefinition(history.approval))(criterion)?.tests) ?? [];
      if (approved.length > 0 && surplus(tests, approved, String).length + surplus(approved, tests, String).length > 0)
        throw new TaskError(
          `Criterion ${number} was approved with its tests: ${approved.map(codeSpan).join(", ")}. Name the tests so, or ask a person.`,
          "needs_person",
        );
      return [{ kind: "setTests", field, index: number - 1, tests }];
    });
  }

  /** Resolves to a copy of the file, if someone's words were replaced. */
  async note({ text, status, next, handBack }: Note): Promise<string | undefined> {
    const { file, histories, mask } = this;
    histories.of(file.require().task).refuseIfFinished();
    if ([text, status, next, handBack].every((each) => each === undefined))
      throw new TaskError("Give a note, a status, a next step or a reason to stop and ask.");
    if (handBack?.trim() === "") throw new TaskError("Say what you need a person for.");
    const set = (field: "status" | "nextStep", text?: string): Edit[] =>
      text === undefined ? [] : [{ kind: "setText", field, text: mask(text) }];
    const edits = [...set("status", status), ...set("nextStep", next)];
    const noted = (reading: Reading): Reading => (text === undefined ? reading : withNote(reading, mask(text.trim())));
    const written =
      edits.length > 0 || text !== undefined
        ? await updateKeepingWords(file, histories.folder, (reading) => edits.reduce(applyEdit, noted(reading)))
        : undefined;
    const task = written?.task ?? file.require().task;
    if (handBack)
      histories.journalsOf(task).record(task, { kind: "hand_back", why: mask(handBack), goal: goalKey(task) });
    return written?.copy;
  }

  /** The run that a failed attempt would cite, with a first wording of its result. */
  async lastFailure(): Promise<{ run: Run; result: string } | undefined> {
    const { task } = this.file.require();
    const run = failureBehind(this.histories.of(task), (await this.presentCode(task)).program);
    return run && { run, result: resultLine(run) };
  }

  /** Resolves to the task and its text, and the text that it was written into. */
  async recordAttempt(change: string, result?: string): Promise<{ task: Task; text: string; before: string }> {
    const { file, histories, codebase, mask } = this;
    const before = file.require().task;
    histories.of(before).refuseIfFinished();
    const journals = histories.journalsOf(before);
    const { state, program } = await this.presentCode(before);
    const run = failureBehind(histories.of(before), program);
    const diff = run ? undefined : await codebase.diff(state, histories.of(before));
    const words = { change: mask(change), result: result ? mask(result) : undefined };
    const { edit, event } = newAttempt(before, words, { run, program, hunks: diff?.diffReading.hunks ?? [] });
    let oldText = "";
    const { task, text } = await file.edit((reading) => {
      oldText = reading.text;
      return [edit];
    });
    const written = { task, text, before: oldText };
    // An editor's unsaved text may be reverted. If it is saved, the attempt counts as any that was typed into the file.
    if (file.isUnsaved) return written;
    journals.recordNotes(before, null);
    journals.record(task, event);
    return written;
  }

  private async presentCode(task: Task) {
    const history = this.histories.of(task);
    const state = await this.codebase.state(history);
    return { state, program: this.codebase.version(state, history.definition).program };
  }
}
