import * as vscode from "vscode";
import { commandsOf, renderContract, USUAL_CEILING } from "../../judge/contract";
import { TaskError } from "../../task/errors";
import type { Documents } from "../documents";
import type { Session } from "../session";
import { attachCommand } from "./pickers";

const ADD_COMMAND = "Add a Command...";
const ADD_CEILING = `Limit to ${USUAL_CEILING} Attempts`;

/** Shows the contract, commands included, and stores exactly that if the user agrees. */
export async function approveContract(session: Session, documents: Documents, button = "Approve"): Promise<boolean> {
  if (!vscode.workspace.isTrusted) throw new TaskError("A contract cannot be approved in Restricted Mode.");
  for (;;) {
    const { service, snapshot } = await session.current();
    const proposal = service.decisions.proposal();
    const { contract, differences } = proposal;
    const hasCommands = commandsOf(contract).length > 0;
    const offers = !hasCommands ? [ADD_COMMAND] : contract.maxAttempts === null ? [ADD_CEILING] : [];
    const changes =
      differences.length > 0
        ? `Since the last approval\n${differences.map((line) => `  - ${line}`).join("\n")}\n\n`
        : "";
    const question = hasCommands ? "Approve this contract, and let its commands run?" : "Approve this contract?";
    const choice = await documents.ask(
      question,
      "Contract to Approve.txt",
      changes + (renderContract(contract) || "The contract is empty."),
      [button, ...offers],
    );
    if (choice === ADD_COMMAND) await attachCommand(service, snapshot);
    else if (choice === ADD_CEILING) await service.progress.set("maxAttempts", String(USUAL_CEILING));
    else {
      if (choice) await service.decisions.approve(proposal);
      return choice !== undefined;
    }
  }
}
