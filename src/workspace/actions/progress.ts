import { isRun, type Run } from "../../judge/events";
import { evidenceLine, resultLine } from "../../judge/failed-attempts";
import type { Edit } from "../../task/edit";
import { TaskError } from "../../task/errors";
import type { Task } from "../../task/model";
import { findTarget, type Target } from "../../task/target";
import type { TaskContext } from "../context";

/** A box by its number from 1, or as it was seen. */
export type BoxRef = number | Target;

export const indexOf = (task: Task, box: BoxRef): number => (typeof box === "number" ? box - 1 : findTarget(task, box));

export interface Note {
  status?: string;
  next?: string;
  handBack?: string;
}

/** What anyone may write into the task file. Edits to the contract count once a person approves them. */
export class Progress {
  constructor(private readonly context: TaskContext) {}

  /** Claims a box, or takes the claim back. Resolves to the task as written and the box's index. */
  async tick(box: BoxRef, checked: boolean): Promise<{ task: Task; index: number }> {
    const field = typeof box === "number" ? "criteria" : box.field;
    let index = 0;
    const { task } = await this.context.file.edit((reading) => [
      { kind: "tick", field, indexes: [(index = indexOf(reading.task, box))], checked },
    ]);
    return { task, index };
  }

  async addCriterion(text: string): Promise<void> {
    await this.context.file.edit(() => [{ kind: "add", field: "criteria", item: { text: this.context.mask(text) } }]);
  }

  async setCheck(box: BoxRef, command: string | null): Promise<void> {
    await this.context.file.edit(({ task }) => [
      { kind: "setCheck", field: "criteria", index: indexOf(task, box), command: command?.trim() || null },
    ]);
  }

  async addVerification(command: string): Promise<void> {
    await this.context.file.edit(() => [{ kind: "add", field: "verification", item: { text: command.trim() } }]);
  }

  async set(field: "goal" | "maxAttempts", text: string): Promise<void> {
    await this.context.file.edit(() => [{ kind: "setText", field, text: this.context.mask(text) }]);
  }

  async note({ status, next, handBack }: Note): Promise<void> {
    const { file, mask } = this.context;
    if (status === undefined && next === undefined && handBack === undefined)
      throw new TaskError("Give a status, a next step or a reason to hand back.");
    if (handBack?.trim() === "") throw new TaskError("Say why the task is handed back.");
    const set = (field: "status" | "nextStep", text?: string): Edit[] =>
      text === undefined ? [] : [{ kind: "setText", field, text: mask(text) }];
    const edits = [...set("status", status), ...set("nextStep", next)];
    const replacesList = (task: Task): boolean =>
      Boolean((status && task.status?.text.includes("\n")) || (next && task.nextStep?.text.includes("\n")));
    const { task } = edits.length > 0 ? await this.context.editKeeping(replacesList, () => edits) : file.require();
    if (handBack) this.context.storeOf(task).record({ kind: "hand_back", why: mask(handBack) });
  }

  /** The run that a failed attempt would cite, with a first wording of its result. */
  lastFailure(): { run: Run; result: string } | undefined {
    const evidence = this.context.storeOf(this.context.file.require().task).evidence.all();
    const run = evidence.filter(isRun).findLast(({ outcome }) => outcome !== "passed" && outcome !== "setup_failed");
    return run && { run, result: resultLine(run) };
  }

  async recordAttempt(change: string, result?: string): Promise<void> {
    const { context } = this;
    const failure = this.lastFailure();
    const item = {
      text: context.mask(change),
      result: result ? context.mask(result) : failure?.result,
      evidence: failure && evidenceLine(failure.run),
    };
    const { task } = await context.file.edit(() => [{ kind: "add", field: "failedAttempts", item }]);
    const store = context.storeOf(task);
    // The run shows the attempt even after it was reverted, unless an earlier attempt has claimed that run.
    const isClaimed = store.evidence.all().some((event) => event.kind === "attempt" && event.run === failure?.run.id);
    const present = async (): Promise<string[]> =>
      (await context.diff(task, await context.look(task)))?.drift.hunks.map(({ id }) => id) ?? [];
    const hunks =
      failure?.run.hunks.length && !isClaimed ? failure.run.hunks : context.codebase.root ? await present() : [];
    store.record({
      kind: "attempt",
      change: item.text,
      result: item.result ?? null,
      run: failure?.run.id ?? null,
      hunks,
    });
  }
}
