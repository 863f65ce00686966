import { ownApproval } from "../../approval/own-edit";
import type { CodeState } from "../../code/code-state";
import { mergeBaseWith } from "../../code/io/base";
import type { Codebase } from "../../code/io/codebase";
import { commitOf } from "../../code/io/git";
import { TaskError } from "../../common/errors";
import type { Finding } from "../../findings/finding";
import { notWithdrawn, sendBacksOf } from "../../history/decisions";
import type { Acceptance, LineComment } from "../../history/events";
import type { Histories } from "../../history/io/histories";
import type { Mask } from "../../secrets/mask";
import { indexOf, type BoxRef, type Progress } from "../../task/io/progress";
import type { TaskFile } from "../../task/io/task-file";
import type { Criterion, Task } from "../../task/model";
import type { Assessor } from "../../verdict/io/assess";
import { namedBox } from "../confirmations";

/** What only a person may decide while the work goes on. Hosts offer these to people, and never to agents. */
export class Decisions {
  constructor(
    private readonly file: TaskFile,
    private readonly histories: Histories,
    private readonly codebase: Codebase,
    private readonly assessor: Assessor,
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
      throw new TaskError(`Criterion ${index + 1} has a check, so it cannot be confirmed by hand. Run the check.`);
    await this.tick(box, true);
  }

  async confirmAll(task: Task, boxes: Criterion[]): Promise<void> {
    const { fingerprint } = await this.codeAsSeen(task);
    const criteria = boxes.map(namedBox);
    this.histories.journalsOf(task).decide(task, { kind: "confirm", criteria, fingerprint });
  }

  /** Refuses the code as it is now. The reason is kept with the decisions, where no agent can erase it. */
  async sendBack(why: string, comments: LineComment[] = []): Promise<void> {
    const { task } = this.file.require();
    const { approvalState, ended } = this.histories.of(task).status;
    if (!why.trim() && comments.length === 0) throw new TaskError("Say why the work is sent back.");
    const { approval } = this.histories.of(task);
    const reopens = ended?.how === "finish" && !ended.elsewhere && !this.file.isArchived;
    if (ended && !reopens) throw new TaskError("The task has ended already. Start a new task for more work.");
    if (approvalState === "unapproved")
      throw new TaskError("Approve the task before you send its work back.", "needs_person");
    const { fingerprint, git, tracked, notices } = await this.codeAsSeen(task);
    // Code that cannot be seen would at once count as changed.
    if (tracked && !git) throw new TaskError(`Nothing was sent back. ${notices.join(" ")}`);
    const journals = this.histories.journalsOf(task);
    journals.recordNotes(task, null);
    if (reopens && approval) {
      await this.file.edit(() => [{ kind: "setText", field: "status", text: "active" }]);
      journals.decide(task, ownApproval(approval));
    }
    const { mask } = this;
    const masked = comments.map((each) => ({ ...each, code: mask(each.code), text: mask(each.text) }));
    journals.decide(task, {
      kind: "send_back",
      why: mask(why.trim()),
      ...(masked.length > 0 && { comments: masked }),
      fingerprint,
      coversModes: true,
    });
  }

  withdrawSendBack(): void {
    const { task } = this.file.require();
    const journals = this.histories.journalsOf(task);
    const orders = sendBacksOf(journals.decisions(task)).map(({ order }) => order);
    if (orders.length === 0) throw new TaskError("The work was not sent back, so there is nothing to withdraw.");
    journals.decide(task, { kind: "withdraw", orders, what: "send_back" });
  }

  async accept(id: string): Promise<void> {
    const { task, findings, accepted } = (await this.assessor.assess()).snapshot;
    if (accepted.some((finding) => finding.id === id)) throw new TaskError(`The finding "${id}" is accepted already.`);
    const finding = findings.find((open) => open.id === id);
    if (!finding) throw new TaskError(`There is no open finding "${id}".`);
    this.acceptAll(task, [finding]);
  }

  acceptAll(task: Task, findings: Finding[]): void {
    for (const { id, parts, file, message } of findings) {
      const acceptance = { finding: id, ...(parts && { parts }), message: this.mask(`${file}: ${message}`) };
      this.histories.journalsOf(task).decide(task, { kind: "accept", ...acceptance });
    }
  }

  async unaccept(id: string): Promise<void> {
    const { task, accepted } = (await this.assessor.assess()).snapshot;
    const shown = accepted.find((finding) => finding.id === id);
    const ids = new Set([id, ...(shown?.parts ?? [])]);
    const isOfOldEdit = ({ isOfOldRules, message }: Acceptance): boolean =>
      Boolean(isOfOldRules) &&
      shown?.kind === "weakened_test" &&
      (shown.files ?? [shown.file]).some((file) => message.startsWith(`${file}: `));
    this.histories.of(task).refuseIfFinished();
    const journals = this.histories.journalsOf(task);
    const orders = notWithdrawn(journals.decisions(task), "accept")
      .filter((each) => [each.finding, ...(each.parts ?? [])].some((part) => ids.has(part)) || isOfOldEdit(each))
      .map(({ order }) => order);
    if (orders.length === 0) throw new TaskError(`No finding "${id}" was accepted.`);
    journals.decide(task, { kind: "withdraw", orders, what: "accept" });
  }

  get isAdoptable(): boolean {
    const { task } = this.file;
    return task !== undefined && this.histories.isAdoptable(task);
  }

  /** Takes over the approval and history from before the project was moved or copied. */
  async adopt(): Promise<void> {
    if (!this.codebase.isTrusted())
      throw new TaskError("An approval cannot be adopted in Restricted Mode. Trust this folder first.", "needs_person");
    await this.histories.adopt(this.file.require().task);
  }

  retry(answer = ""): void {
    const { task } = this.file.require();
    const journals = this.histories.journalsOf(task);
    journals.recordNotes(task, null);
    journals.decide(task, { kind: "retry", answer: this.mask(answer.trim()) || undefined });
  }

  async moveBase(ref: string): Promise<string> {
    const { root } = this.codebase;
    if (!root || !this.codebase.isTrusted())
      throw new TaskError("This folder is not a git repository, so there is no commit to measure changes from.");
    const commit = await mergeBaseWith(root, ref);
    const head = (await commitOf(root, "HEAD")) ?? null;
    const { task } = this.file.require();
    this.histories.journalsOf(task).decide(task, { kind: "base", commit, head });
    return commit;
  }

  /** The code as it is now. Its files are kept, so that what changes afterwards can be named. */
  private async codeAsSeen(task: Task): Promise<CodeState> {
    const history = this.histories.of(task);
    const state = await this.codebase.state(history);
    // Ticking a plain checklist creates nothing in the project.
    if (state.inputs.size > 0 && history.approval)
      this.histories.folder.saveFileList(state.fingerprint, state.inputs, "seen");
    return state;
  }
}
