import * as vscode from "vscode";
import { contractOf } from "../../judge/contract";
import { renderContract } from "../../present/contract-text";
import { FINDING_LABELS } from "../../present/wording";
import { TaskError } from "../../task/errors";
import { reflow } from "../../task/model";
import type { Target } from "../../task/target";
import { clip } from "../../task/text";
import { saveProject } from "../buffer";
import type { Documents } from "../documents";
import type { Session } from "../session";
import { askText, confirm, copyActions, label, tell, tellOfCopy } from "../ui";
import { approveContract, pinTests } from "./approval";
import type { Commands } from "./register";

export function decisionCommands(session: Session, documents: Documents): Commands {
  return {
    approve: () => approveContract(session, documents),

    pinTests: () => pinTests(session, documents),

    async reviewContract() {
      const { snapshot } = await session.current();
      const [approved, present] = [snapshot.effectiveContract, contractOf(snapshot.task)].map((contract) =>
        documents.uri("Contract.txt", `${renderContract(contract)}\n`),
      );
      await vscode.commands.executeCommand("vscode.diff", approved, present, "Contract: Approved ↔ Now");
    },

    async restore() {
      if (!session.service) throw new TaskError("No contract was approved here, so there is nothing to restore.");
      tell("The approved contract is back.", copyActions(await session.service.lifecycle.restore()));
    },

    confirm: async (target: Target) => (await session.current()).service.decisions.confirm(target),

    async accept(given?: unknown) {
      const { service, snapshot } = await session.current();
      const items = snapshot.findings.map(({ id, kind, file, line, message }) => ({
        id,
        label: label(message),
        description: FINDING_LABELS[kind],
        detail: label(`${file}:${line}`),
      }));
      const id =
        typeof given === "string"
          ? given
          : (
              await vscode.window.showQuickPick(items, {
                title: "Accept Finding",
                placeHolder: "You are asked again if this code is edited",
              })
            )?.id;
      if (id) await service.decisions.accept(id);
    },

    retry: async () => (await session.current()).service.decisions.retry(),

    async moveBase() {
      const { service } = await session.current();
      const ref = await askText({
        title: "Move Base",
        prompt: "The commit, branch or tag to measure the task's changes from.",
        value: "HEAD",
      });
      if (ref) await service.decisions.moveBase(ref.trim());
    },

    async finish() {
      const { service } = await session.current();
      await saveProject(service.file);
      const claims = await service.ending.claimsToConfirm();
      const effect = "The changed files and the passing results are written into the task file.";
      const text =
        claims.length > 0
          ? `You confirm that these are true:\n${claims.map((claim) => `  - ${reflow(claim.text)}`).join("\n")}\n\n${effect}`
          : effect;
      const button = claims.length > 0 ? "Confirm and Finish" : "Finish";
      if (!(await documents.ask("Finish this task?", "Claims to Confirm.txt", text, [button]))) return;
      await saveProject(service.file);
      tellOfCopy("The status is now done.", await service.ending.finish(claims));
    },

    async cancelTask() {
      const { service, snapshot } = await session.current();
      const detail =
        `${clip(snapshot.effectiveContract.goal ?? "", 300)}\n\nThe file stays, and agents are no longer held to it.`.trim();
      if (await confirm("End this task without finishing it?", detail, "End Task"))
        tellOfCopy("The status is now cancelled.", await service.ending.cancel());
    },
  };
}
