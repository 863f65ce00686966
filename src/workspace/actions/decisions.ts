import type { NamedBox } from "../../judge/events";
import type { Mask } from "../../present/secrets";
import { TaskError } from "../../task/errors";
import { reflow, type Task } from "../../task/model";
import { mergeBaseWith } from "../code/base";
import type { Codebase } from "../code/codebase";
import { commitOf } from "../code/git";
import type { TaskFile } from "../files/task-file";
import type { Snapshots } from "../snapshots";
import type { Stores } from "../store/stores";
import { indexOf, type BoxRef, type Progress } from "./progress";

/** What only a person may decide while the work goes on. Hosts offer these to people, and never to agents. */
export class Decisions {
  constructor(
    private readonly file: TaskFile,
    private readonly stores: Stores,
    private readonly codebase: Codebase,
    private readonly snapshots: Snapshots,
    private readonly progress: Progress,
    private readonly mask: Mask,
  ) {}

  /** A person's tick, which confirms a criterion that has no check. */
  async tick(box: BoxRef, checked: boolean): Promise<void> {
    const { task, index } = await this.progress.tick(box, checked);
    const criterion = typeof box === "number" || box.field === "criteria" ? task.criteria[index] : undefined;
    if (checked && criterion && !criterion.check) await this.confirmAll(task, [criterion]);
  }

  async confirm(box: BoxRef): Promise<void> {
    const { task } = this.file.require();
    const index = indexOf(task, box);
    if (task.criteria[index]?.check)
      throw new TaskError(`Criterion ${index + 1} has a check, so only a run can verify it.`);
    await this.tick(box, true);
  }

  async confirmAll(task: Task, boxes: NamedBox[]): Promise<void> {
    const store = this.stores.of(task);
    const contract = this.stores.contractStatus(task).effectiveContract;
    const { fingerprint } = await this.codebase.state(contract, store.events());
    const criteria = boxes.map(({ key, text }) => ({ key, text: reflow(text) }));
    store.decide(task, { kind: "confirm", criteria, fingerprint });
  }

  async accept(id: string): Promise<void> {
    const { task, findings } = await this.snapshots.take(this.file.require());
    const finding = findings.find((open) => open.id === id);
    if (!finding) throw new TaskError(`There is no open finding "${id}".`);
    const message = this.mask(`${finding.file}: ${finding.message}`);
    this.stores.of(task).decide(task, { kind: "accept", finding: id, message });
  }

  retry(): void {
    const { task } = this.file.require();
    const store = this.stores.of(task);
    store.recordNotes(task, null);
    store.decide(task, { kind: "retry" });
  }

  async moveBase(ref: string): Promise<string> {
    const { root } = this.codebase;
    if (!root || !this.codebase.isTrusted()) throw new TaskError("There is no git repository to measure changes in.");
    const commit = await mergeBaseWith(root, ref);
    const head = (await commitOf(root, "HEAD")) ?? null;
    const { task } = this.file.require();
    this.stores.of(task).decide(task, { kind: "base", commit, head });
    return commit;
  }
}
