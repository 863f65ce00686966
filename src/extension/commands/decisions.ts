import * as vscode from "vscode";
import { contractOf, type Contract } from "../../judge/contract";
import type { Finding } from "../../judge/snapshot";
import { renderContract } from "../../present/contract-text";
import { CANCELS_EVERYWHERE, FINDING_LABELS, heldText } from "../../present/wording";
import { TaskError } from "../../task/errors";
import type { Target } from "../../task/target";
import { clip } from "../../task/text";
import type { Documents } from "../documents";
import type { Session } from "../session";
import { askText, asLabel, confirm, copyActions, tell, tellOfCopy } from "../ui";
import { approveContract, pinTests } from "./approval";
import type { Commands } from "./register";

async function pickFinding(findings: Finding[]): Promise<string | undefined> {
  const items = findings.map(({ id, kind, file, line, message }) => ({
    id,
    label: asLabel(message),
    description: FINDING_LABELS[kind],
    detail: asLabel(`${file}:${line}`),
  }));
  const choice = await vscode.window.showQuickPick(items, {
    title: "Accept Finding",
    placeHolder: "You are asked again if this code is edited",
  });
  return choice?.id;
}

export function decisionCommands(session: Session, documents: Documents): Commands {
  return {
    approve: () => approveContract(session, documents),

    pinTests: () => pinTests(session, documents),

    async reviewContract() {
      const { snapshot } = await session.current();
      const uriOf = (contract: Contract): vscode.Uri => documents.uri("Task.txt", `${renderContract(contract)}\n`);
      const approved = uriOf(snapshot.effectiveContract);
      const present = uriOf(contractOf(snapshot.task));
      await vscode.commands.executeCommand("vscode.diff", approved, present, "Task: Approved ↔ Now");
    },

    async restore() {
      if (!session.service) throw new TaskError("No task was approved here, so there is nothing to restore.");
      tell("The task is back as you approved it.", copyActions(await session.service.lifecycle.restore()));
    },

    confirm: async (target: Target) => (await session.current()).service.decisions.confirm(target),

    async accept(given?: unknown) {
      const { service, snapshot } = await session.current();
      const id = typeof given === "string" ? given : await pickFinding(snapshot.findings);
      if (id) await service.decisions.accept(id);
    },

    unaccept: async (id: string) => (await session.current()).service.decisions.unaccept(id),

    retry: async () => (await session.current()).service.decisions.retry(),

    async adopt() {
      const own = await Promise.all(session.files.map((file) => session.catalog.service(file)));
      const moved = [...new Set([(await session.current()).service, ...own])].filter(
        ({ decisions }) => decisions.isAdoptable,
      );
      const detail = moved.map(({ file }) => vscode.workspace.asRelativePath(file)).join("\n");
      if (moved.length === 0) throw new TaskError("No task here has an approval or a history from another place.");
      if (await confirm("Take over what was approved, run and decided for these tasks?", detail, "Adopt"))
        for (const { decisions } of moved) await decisions.adopt();
    },

    async breakLock(row?: { file?: string; root?: string }) {
      const worktree = session.worktrees.find(({ root }) => root === row?.root);
      const service = row?.file ? await session.catalog.service(row.file, worktree) : (await session.current()).service;
      const { holder } = service;
      if (!holder) throw new TaskError("Nobody holds the task.");
      const detail = `It is ${heldText(holder)}. That agent is not stopped, and another can then take the task too.`;
      if (await confirm("Break the lock on this task?", detail, "Break Lock")) service.taking.breakLock();
    },

    async moveBase() {
      const { service } = await session.current();
      const ref = await askText({
        title: "Measure Changes From",
        prompt: "A commit, branch or tag. What was changed before it is not reviewed.",
        value: "HEAD",
      });
      if (ref) await service.decisions.moveBase(ref.trim());
    },

    async cancelTask() {
      const { service, snapshot } = await session.current();
      const effect = service.isBorrowed ? CANCELS_EVERYWHERE : "The file stays, and agents are no longer held to it.";
      const detail = `${clip(snapshot.effectiveContract.goal ?? "", 300)}\n\n${effect}`.trim();
      if (await confirm("End this task without finishing it?", detail, "End Task"))
        tellOfCopy("The status is now cancelled.", await service.ending.cancel());
    },
  };
}
