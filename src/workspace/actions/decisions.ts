import fs from "node:fs";
import { contractDigest, contractOf, type Contract } from "../../judge/contract";
import { isApproval } from "../../judge/events";
import { completionRecord } from "../../present/report";
import type { Edit } from "../../task/edit";
import { TaskError } from "../../task/errors";
import { identityOf, reflow, type Task } from "../../task/model";
import { mergeBaseWith } from "../code/base";
import type { TaskContext } from "../context";
import { commitOf } from "../code/git";
import { indexOf, type BoxRef, type Progress } from "./progress";

/** A contract as it was put before a person. */
export interface Proposal {
  identity: string;
  contract: Contract;
  /** How it differs from the approved one, if there is one. */
  differences: string[];
}

/** Ending a task sets its status, and the person did not ask to lose what they had written there. */
const hasStatusNotes = ({ status }: Task): boolean => (status?.text.length ?? 0) > 20;

/** What only a person may do. Hosts offer these to people, and never to agents. */
export class Decisions {
  constructor(
    private readonly context: TaskContext,
    private readonly progress: Progress,
  ) {}

  proposal(): Proposal {
    const { task } = this.context.file.require();
    const { present, differences } = this.context.standing(task);
    return { identity: identityOf(task), contract: present, differences };
  }

  /** Stores exactly what was shown, or nothing. */
  async approve(shown: Proposal): Promise<void> {
    const { context } = this;
    if (!context.trusted()) throw new TaskError("A contract cannot be approved in Restricted Mode.", "needs_person");
    const { task, text } = context.file.require();
    if (identityOf(task) !== shown.identity || contractDigest(contractOf(task)) !== contractDigest(shown.contract)) {
      throw new TaskError(
        "The contract changed while it was on show, so it was not approved. Review it again.",
        "needs_person",
      );
    }
    const look = await context.codebase.look(shown.contract.inputs);
    const decisions = context.storeOf(task).decisions.all();
    const drift = decisions.some(isApproval)
      ? undefined
      : (await context.codebase.diff(look, shown.contract, decisions))?.drift;
    const preexisting = drift ? [...drift.files, ...drift.findings, ...drift.hunks].map(({ id }) => id) : [];
    context.decide(task, {
      kind: "approve",
      contract: shown.contract,
      source: text,
      head: look.git?.tree.head ?? null,
      fingerprint: look.fingerprint,
      preexisting,
    });
  }

  /** A person's tick, which confirms a criterion that has no check. */
  async tick(box: BoxRef, checked: boolean): Promise<void> {
    const { task, index } = await this.progress.tick(box, checked);
    const criterion = typeof box === "number" || box.field === "criteria" ? task.criteria[index] : undefined;
    if (!criterion || criterion.check) return;
    if (checked) await this.confirmTexts(task, [criterion.text]);
    else this.context.decide(task, { kind: "unconfirm", criteria: [reflow(criterion.text)] });
  }

  async confirm(box: BoxRef): Promise<void> {
    const { task } = this.context.file.require();
    const index = indexOf(task, box);
    if (task.criteria[index]?.check)
      throw new TaskError(`Criterion ${index + 1} has a check, so only a run can verify it.`);
    await this.tick(box, true);
  }

  async accept(id: string): Promise<void> {
    const reading = this.context.file.require();
    const finding = (await this.context.snapshot(reading)).findings.find((open) => open.id === id);
    if (!finding) throw new TaskError(`There is no open finding "${id}".`);
    this.context.decide(reading.task, {
      kind: "accept",
      finding: id,
      message: this.context.mask(`${finding.file}: ${finding.message}`),
    });
  }

  retry(): void {
    this.context.decide(this.context.file.require().task, { kind: "retry" });
  }

  async moveBase(ref: string): Promise<string> {
    const { root } = this.context.codebase;
    if (!root || !this.context.trusted()) throw new TaskError("There is no git repository to measure changes in.");
    const commit = await mergeBaseWith(root, ref);
    this.context.decide(this.context.file.require().task, {
      kind: "base",
      commit,
      head: (await commitOf(root, "HEAD")) ?? null,
    });
    return commit;
  }

  /** The claims that finishing would confirm. Refuses if more than claims stands between the task and `done`. */
  async claimsToConfirm(): Promise<string[]> {
    const snapshot = await this.context.snapshot(this.context.file.require());
    if (snapshot.ended) throw new TaskError("The task has ended already.");
    if (!snapshot.finishable) {
      throw new TaskError(
        `The task is not done. ${snapshot.reasons.join(" ")}`,
        snapshot.verdict === "in_progress" ? "work_open" : "needs_person",
      );
    }
    return snapshot.criteria.filter(({ state }) => state === "claimed").map(({ text }) => text);
  }

  /** Confirms the claims that were shown, writes the proof into the file, and ends the task. */
  async finish(claims: string[]): Promise<void> {
    const { context } = this;
    const reading = context.file.require();
    if (claims.length > 0) await this.confirmTexts(reading.task, claims);
    const snapshot = await context.snapshot(reading);
    if (snapshot.verdict !== "done")
      throw new TaskError(`The task is no longer done. ${snapshot.reasons.join(" ")}`, "work_open");
    const contract = contractDigest(snapshot.effectiveContract);
    await context.editKeeping(hasStatusNotes, ({ task }) => {
      if (contractDigest(contractOf(task)) !== contract)
        throw new TaskError("The contract changed just now. Nothing was written.", "needs_person");
      return [
        { kind: "tick", field: "criteria", indexes: task.criteria.map((_, index) => index), checked: true },
        ...completionRecord(snapshot, new Date().toISOString()).map((line): Edit => ({
          kind: "add",
          field: "completion",
          item: { text: context.mask(line) },
        })),
        { kind: "setText", field: "status", text: "done" },
      ];
    });
    context.decide(reading.task, { kind: "finish", contract });
  }

  async cancel(): Promise<void> {
    const { context } = this;
    if (context.standing(context.file.require().task).ended) throw new TaskError("The task has ended already.");
    const isWritable = fs.statSync(context.file.path).mode & 0o222;
    const { task } = isWritable
      ? await context.editKeeping(hasStatusNotes, () => [{ kind: "setText", field: "status", text: "cancelled" }])
      : context.file.require();
    context.decide(task, { kind: "cancel", contract: contractDigest(contractOf(task)) });
  }

  private async confirmTexts(task: Task, texts: string[]): Promise<void> {
    const { fingerprint } = await this.context.look(task);
    this.context.decide(task, { kind: "confirm", criteria: texts.map(reflow), fingerprint });
  }
}
