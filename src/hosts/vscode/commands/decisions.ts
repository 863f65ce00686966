import path from "node:path";
import * as vscode from "vscode";
import {
  CANCELS_EVERYWHERE,
  clip,
  editsTakenOut,
  heldText,
  TaskError,
  type Target,
  type TaskService,
} from "../../../core";
import type { Documents } from "../documents";
import { showApproval } from "../panel/approval";
import type { Session } from "../session/session";
import { askText, confirm, copyActions, tell, tellOfCopy, type Commands } from "../ui";

async function restore(service: TaskService | undefined): Promise<void> {
  if (!service) throw new TaskError("No task was approved here, so there is nothing to restore.");
  tell("The task is restored.", copyActions(await service.restoring.restore()));
  service.editing.noteFinal("Task restored");
}

export function decisionCommands(session: Session, documents: Documents): Commands {
  return {
    approve: () => showApproval(session),

    async pinTests() {
      const { testsToApprove } = await showApproval(session, { pinTests: true });
      await documents.compare("Tests (Approved ↔ Now)", testsToApprove?.changes ?? []);
    },

    restore: () => restore(session.service),

    restoreDeleted: (file: string) => session.state.deleted.includes(file) && restore(session.catalog.service(file)),

    forgetDeleted: () => session.update({ deleted: [] }),

    async bringBackEdit(round: number) {
      const { service, snapshot } = await session.current();
      const copy = snapshot.loop && editsTakenOut(snapshot.loop).findLast((edit) => edit.round === round)?.copy;
      if (!copy) throw new TaskError("No edit was put back in that round.");
      service.bringBack();
      await service.restoring.bringBackEdit(path.resolve(path.dirname(service.file), copy));
      service.editing.noteFinal("Edit brought back");
    },

    async confirm(target: Target) {
      const { editing, decisions } = (await session.current()).service;
      await editing.trackTick(target, true, () => decisions.confirm(target));
    },

    async unaccept(id: string) {
      const { editing, decisions } = (await session.current()).service;
      await editing.trackDecision("Finding opened again", () => decisions.unaccept(id));
    },

    async retry() {
      const { service, snapshot } = await session.current();
      const typed = session.typed.box(service.file, "answer");
      const { handBack } = snapshot;
      const answer =
        handBack === null
          ? ""
          : await askText({ title: "Answer the Agent", prompt: clip(handBack, 600), isOptional: true, typed });
      if (answer === undefined) return;
      service.decisions.retry(answer);
      typed.keep(undefined);
      service.editing.noteFinal(handBack === null ? "More attempts allowed" : "Question answered");
    },

    async adopt() {
      const own = session.files.map((file) => session.catalog.service(file));
      const moved = [...new Set([(await session.current()).service, ...own])].filter(
        ({ decisions }) => decisions.isAdoptable,
      );
      const detail = moved.map(({ file }) => vscode.workspace.asRelativePath(file)).join("\n");
      if (moved.length === 0) throw new TaskError("No task here has an approval or a history from another place.");
      if (await confirm("Take over what was approved, run and decided for these tasks?", detail, "Adopt"))
        for (const { decisions, editing } of moved) {
          await decisions.adopt();
          editing.noteFinal("History adopted");
        }
    },

    async breakLock(row?: { file?: string; root?: string }) {
      const worktree = session.worktrees.find(({ root }) => root === row?.root);
      const service = row?.file ? session.catalog.service(row.file, worktree) : (await session.current()).service;
      const { holder } = service;
      if (!holder) throw new TaskError("Nobody holds the task.");
      const detail = `It is ${heldText(holder)}. That agent is not stopped, and another can then take the task too.`;
      if (!(await confirm("Break the lock on this task?", detail, "Break Lock"))) return;
      service.taking.breakLock();
      service.editing.noteFinal("Lock broken");
    },

    async moveBase() {
      const { service } = await session.current();
      const typed = session.typed.box(service.file, "base");
      const ref = await askText({
        title: "Measure Changes From",
        prompt: "A commit, branch or tag. What was changed before it is not reviewed.",
        value: "HEAD",
        typed,
      });
      if (!ref) return;
      await service.decisions.moveBase(ref.trim());
      typed.keep(undefined);
      service.editing.noteFinal("Changes measured from another commit");
    },

    async cancelTask() {
      const { service, snapshot } = await session.current();
      const effect = service.isBorrowed ? CANCELS_EVERYWHERE : "The file stays, and agents are no longer held to it.";
      const detail = `${clip(snapshot.definition.goal ?? "", 300)}\n\n${effect}`.trim();
      if (!(await confirm("End this task without finishing it?", detail, "End Task"))) return;
      tellOfCopy("The status is now cancelled.", await service.ending.cancel());
      service.editing.noteFinal("Task cancelled");
    },
  };
}
