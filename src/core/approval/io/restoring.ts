import path from "node:path";
import type { Codebase } from "../../code/io/codebase";
import { TaskError } from "../../common/errors";
import { readText } from "../../common/io/safe-write";
import type { Approval } from "../../history/events";
import type { Histories } from "../../history/io/histories";
import { timeOfCopy } from "../../project/io/find-tasks";
import { applyEdit } from "../../task/edit/apply-edit";
import { undone } from "../../task/edit/undo";
import { splitNotes } from "../../task/import/lists/notes";
import type { TaskFile } from "../../task/io/task-file";
import { identityOf, type Task } from "../../task/model";
import { readTask, type Reading } from "../../task/read";
import { definitionOf, isSameWork, type Definition } from "../definition";
import { approvedDefinition, approvedTask } from "../meaning";
import { restoreDefinition } from "../restore";
import { isDamaged, type LastGood } from "./last-good";

/** Gives a renamed task its approved id back, or its title where it had no id. */
function withNameOf(approved: Task, reading: Reading): Reading {
  if (identityOf(reading.task) === identityOf(approved)) return reading;
  if (approved.id) return applyEdit(reading, { kind: "setText", field: "id", text: approved.id.text });
  if (reading.task.id) return withNameOf(approved, applyEdit(reading, { kind: "remove", field: "id", index: 0 }));
  return reading;
}

/** Putting a task back. Whatever is replaced is copied aside first, and each method resolves to that copy. */
export class Restoring {
  constructor(
    private readonly file: TaskFile,
    private readonly histories: Histories,
    private readonly codebase: Codebase,
    private readonly lastGood: LastGood,
  ) {}

  /** Whether a task that was approved at this path, and has not ended, could be put back. */
  get isPossible(): boolean {
    return this.histories.displacedBy(this.file.task) !== undefined;
  }

  /** Restores the approved definition, keeping the progress. A file that is gone or damaged comes back as it last was. */
  async restore(): Promise<string | undefined> {
    const { histories } = this;
    this.file.refuseIfArchived();
    const reading = this.file.read();
    const task = reading?.error ? undefined : reading?.task;
    const own = task && histories.of(task).approval;
    const approval = own ?? (await this.approvalMeant(task));
    const good = this.lastGood.textOf(approval);
    const hasLost = good !== undefined && reading && task && isDamaged(reading, good);
    if (task && own && !hasLost && histories.of(task).status.approvalState !== "changed")
      throw new TaskError("The task is as it was approved. There is nothing to restore.");
    if (good === undefined || (!approval && task && !hasLost))
      throw new TaskError("No task was approved in this file, so there is nothing to restore.");
    if (!approval) return this.replace(good);
    const name = identityOf(approvedTask(approval));
    if (!own && reading?.list?.otherTags.includes(name))
      throw new TaskError(
        `The approved task is the tag "${name}", which is still in the file. Switch to it in ${reading.list.format}.`,
      );
    const isRenamed = task && isSameWork(approvedDefinition(approval), definitionOf(task));
    if (!own && isRenamed && reading?.list && identityOf(task) !== name && reading.list.isNamedByTag)
      throw new TaskError(
        `The approved tag "${name}" is now called "${identityOf(task)}". Rename it back in ${reading.list.format}, or approve it anew.`,
      );
    const isListGone = !reading?.list && splitNotes(approval.source).notes !== undefined;
    const isWhole = (own || isRenamed) && !isListGone && !hasLost;
    return isWhole ? this.splice(approvedDefinition(approval), approval.source) : this.replace(good);
  }

  /** Makes the edit again that a restore took out, from the copy that it made. The edit then needs approval. */
  async bringBackEdit(copy: string): Promise<string | undefined> {
    const { task } = this.file.require();
    this.histories.of(task).refuseIfFinished();
    const text = readText(copy);
    if (text === undefined) throw new TaskError(`There is no file ${copy}.`);
    const edited = this.file.parse(text);
    if (edited.error) throw new TaskError(`${path.basename(copy)}:${edited.error.line}: ${edited.error.message}`);
    const journals = this.histories.journalsOf(task);
    if (this.histories.journalsOf(edited.task) !== journals) return this.replace(text);
    const { approvals } = journals.history(task);
    const then = approvals.findLast(({ at }) => at <= (timeOfCopy(copy) ?? at));
    if (!then || then === approvals.at(-1)) return this.splice(definitionOf(edited.task), text);

    // What was approved since has to stay, so only the lines of the edit itself come back.
    const restored = restoreDefinition(edited, approvedDefinition(then), then.source).text;
    await this.file.update((present) => {
      const merged = undone(text, restored, present.text);
      if (merged === undefined)
        throw new TaskError(`The same lines have been changed since, so nothing was written. The edit is in ${copy}`);
      return present.reread(merged);
    });
    return undefined;
  }

  /** `source` is a text of the task that has this definition. */
  private async splice(definition: Definition, source: string): Promise<string | undefined> {
    let copy;
    await this.file.update((reading) => {
      const restored = restoreDefinition(withNameOf(readTask(source).task, reading), definition, source);
      copy = this.histories.folder.keepCopy("replaced", reading.text);
      return restored;
    });
    return copy;
  }

  private async replace(text: string): Promise<string | undefined> {
    let copy;
    await this.file.replace(text, (old) => (copy = this.histories.folder.keepCopy("replaced", old)));
    return copy;
  }

  /** Each branch may have its own task here: the one with this work is meant, else the committed one, else the newest. */
  private async approvalMeant(present: Task | undefined): Promise<Approval | undefined> {
    const { histories } = this;
    const approvals = histories.openApprovals(present);
    const text = await this.codebase.taskTextAt("HEAD");
    const committed = text && identityOf(readTask(text).task);
    const isCommitted = (approval: Approval): boolean => identityOf(approvedTask(approval)) === committed;
    const ofThisWork = approvals.filter(
      (each) => present && isSameWork(approvedDefinition(each), definitionOf(present)),
    );
    return (
      ofThisWork.find(isCommitted) ?? ofThisWork[0] ?? approvals.find(isCommitted) ?? histories.lastApproval(present)
    );
  }
}
