import fs from "node:fs";
import path from "node:path";
import { definitionDigest, definitionOf, workDigest } from "../../approval/definition";
import type { CodeState } from "../../code/code-state";
import type { Codebase } from "../../code/io/codebase";
import { TaskError } from "../../common/errors";
import { decisionsFolder } from "../../common/io/paths";
import { explained } from "../../common/io/safe-write";
import type { Finding } from "../../findings/finding";
import type { Observation, Signed, TaskEvent } from "../../history/events";
import { saveFinishedWork } from "../../history/io/finished-work";
import type { Histories } from "../../history/io/histories";
import { withLock } from "../../history/io/lock";
import type { TaskLock } from "../../history/io/task-lock";
import type { TaskHistory } from "../../history/task-history";
import type { Mask } from "../../secrets/mask";
import { addAll, applyEdit } from "../../task/edit/apply-edit";
import type { Edit } from "../../task/edit/edit";
import { updateKeepingWords } from "../../task/io/keep-words";
import type { TaskFile } from "../../task/io/task-file";
import type { Criterion } from "../../task/model";
import { recordTime } from "../../task/status";
import type { Assessment, Assessor } from "../../verdict/io/assess";
import { reasonText } from "../../verdict/reasons";
import { isLooping, type Snapshot } from "../../verdict/snapshot";
import { toSecond } from "../../verdict/wording";
import { completionRecord, isRecordLine } from "../completion-record";
import type { Decisions } from "./decisions";

const CHANGED_SINCE_REVIEW = "The work has changed since you reviewed it. Review it again.";

const reasonsOf = ({ reasons }: Snapshot): string => reasons.map(reasonText).join(" ");

/** Takes out a record that an interrupted finish left: one written since the approval, with no finish to go with it. */
function withoutUnfinishedRecord({ task: { completion }, events, firstApproval }: TaskHistory): Edit[] {
  const start = completion.findLastIndex(({ text }) => recordTime(text));
  const writtenAt = recordTime(completion[start]?.text ?? "") ?? "";
  const isSince = ({ at }: TaskEvent): boolean => toSecond(at) >= writtenAt;
  const isOfThisTask = firstApproval !== undefined && toSecond(firstApproval.at) <= writtenAt;
  if (!isOfThisTask || events.some((event) => event.kind === "finish" && isSince(event))) return [];
  return completion
    .flatMap(({ text }, index): Edit[] =>
      index >= start && isRecordLine(text) ? [{ kind: "remove", field: "completion", index }] : [],
    )
    .reverse();
}

function signedOf(
  { repository, changes, accepted, observations }: Snapshot,
  { fingerprint, tracked }: CodeState,
  mask: Mask,
): Signed {
  return {
    fingerprint,
    tracked,
    repository: repository && { branch: repository.branch, head: repository.head, base: repository.base },
    changes,
    accepted: accepted.map(({ parts: _, ...finding }) => ({ ...finding, message: mask(finding.message) })),
    ...(observations.length > 0 && { observations }),
  };
}

/** Finishing and cancelling, which only a person may do. Each resolves to a copy of the file if it replaced their words. */
export class Ending {
  constructor(
    private readonly file: TaskFile,
    private readonly histories: Histories,
    private readonly codebase: Codebase,
    private readonly assessor: Assessor,
    private readonly decisions: Decisions,
    private readonly lock: TaskLock,
    private readonly mask: Mask,
  ) {}

  /** What finishing would confirm and accept. Refuses if more than that stands between the task and `done`. */
  async toSign(): Promise<{ claims: Criterion[]; findings: Finding[]; workKey: string }> {
    const { snapshot } = await this.settled();
    if (!snapshot.finishable) {
      const kind = snapshot.verdict === "in_progress" ? "work_open" : "needs_person";
      throw new TaskError(`The task is not done. ${reasonsOf(snapshot)}`, kind);
    }
    const { criteria, findings, workKey } = snapshot;
    return { claims: criteria.filter(({ state }) => state === "claimed"), findings, workKey };
  }

  /**
   * Confirms the claims and accepts the findings that were shown, writes the proof into the file, and ends the task.
   * `workKey` names the work and the findings as they were shown.
   */
  async finish(claims: Criterion[], workKey: string, seen: Observation[] = []): Promise<string | undefined> {
    const { file, histories, mask } = this;
    const shown = await this.settled(workKey);
    const { task, findings, finishable } = shown.snapshot;
    if (finishable && claims.length > 0) await this.decisions.confirmAll(task, claims);
    if (finishable) this.decisions.acceptAll(task, findings);
    const { snapshot, code } = claims.length + findings.length > 0 ? await this.settled() : shown;
    if (code.state.fingerprint !== shown.code.state.fingerprint)
      throw new TaskError(CHANGED_SINCE_REVIEW, "needs_person");
    if (snapshot.verdict !== "done")
      throw new TaskError(`The task is no longer done. ${reasonsOf(snapshot)}`, "work_open");
    const journals = histories.journalsOf(snapshot.task);
    const definition = definitionDigest(definitionOf(snapshot.task));
    const { state, diff } = code;
    const history = histories.of(snapshot.task);
    // A record that is committed may be a colleague's, of which no decision here knows.
    const lastRecord = snapshot.task.completion.map(({ text }) => recordTime(text)).findLast(Boolean);
    const isCommitted = lastRecord !== undefined && (await this.codebase.taskTextAt("HEAD"))?.includes(lastRecord);
    const isAgain = Boolean(isCommitted) || history.events.some(({ kind }) => kind === "finish");
    const finished = { ...snapshot, observations: seen.map((each) => ({ ...each, note: mask(each.note) })) };
    const record = completionRecord(finished, new Date().toISOString(), isAgain);
    const signed = signedOf(finished, state, mask);
    return this.unlessEnded(async () => {
      const { task, text, copy } = await updateKeepingWords(file, histories.folder, (reading) => {
        const { task } = reading;
        if (definitionDigest(definitionOf(task)) !== definition)
          throw new TaskError("The task changed just now, so nothing was written. Review it again.", "needs_person");
        const indexes = task.criteria.map((_, index) => index);
        const ticked = applyEdit(reading, { kind: "tick", field: "criteria", indexes, checked: true });
        const edits: Edit[] = [
          ...(isCommitted ? [] : withoutUnfinishedRecord(journals.history(task))),
          { kind: "setText", field: "status", text: "done" },
        ];
        return edits.reduce(applyEdit, addAll(ticked, "completion", record.map(mask)));
      });
      histories.folder.archive(text);
      if (diff && state.git) {
        const { root, tree } = state.git;
        const place = { folder: this.codebase.folderIn(root), others: [...this.codebase.tasksBeside(root, history)] };
        saveFinishedWork(history, diff.repository, diff.changes, tree.files, place);
      }
      journals.decide(task, { kind: "finish", contract: workDigest(definitionOf(task)), signed });
      return copy;
    });
  }

  cancel(): Promise<string | undefined> {
    const { file, histories } = this;
    return this.unlessEnded(async () => {
      const isWritable = fs.statSync(file.path).mode & 0o222;
      const cancelled: Edit = { kind: "setText", field: "status", text: "cancelled" };
      const { task, text, copy } = isWritable
        ? await updateKeepingWords(file, histories.folder, (reading) => applyEdit(reading, cancelled))
        : { ...file.require(), copy: undefined };
      if (isWritable) histories.folder.archive(text);
      histories.journalsOf(task).decide(task, { kind: "cancel", contract: workDigest(definitionOf(task)) });
      // A loop stops when it loses its lock.
      if (histories.journalsOf(task).running.isLooping) this.lock.release(task);
      return copy;
    });
  }

  /** An ending is a record in the file and a decision. Of two at once, the second has to see both. */
  private async unlessEnded<T>(end: () => Promise<T>): Promise<T> {
    const { file, histories } = this;
    const name = path.join(decisionsFolder(), histories.journalsOf(file.require().task).key);
    return withLock(name, () => {
      const { ended } = histories.of(file.require().task).status;
      if (ended && !ended.elsewhere) throw new TaskError("The task has ended already.");
      return end();
    }).catch((error: unknown) => {
      throw explained(error, "write to", decisionsFolder());
    });
  }

  /** A result that is on its way, or a record that would stay in an editor's buffer, must not be signed. */
  private async settled(workKey?: string): Promise<Assessment> {
    const { snapshot, code } = await this.assessor.assess();
    if (snapshot.ended) throw new TaskError("The task has ended already.");
    if (workKey !== undefined && workKey !== snapshot.workKey)
      throw new TaskError(CHANGED_SINCE_REVIEW, "needs_person");
    if (this.histories.journalsOf(snapshot.task).running.isRunning)
      throw new TaskError("Checks are still running. Finish the task once they have ended.", "work_open");
    if (isLooping(snapshot))
      throw new TaskError("The agent is still running. Stop it, or wait until it has stopped.", "work_open");
    if (this.file.isUnsaved) throw new TaskError("The task file has unsaved changes. Save it, then finish the task.");
    return { snapshot, code };
  }
}
