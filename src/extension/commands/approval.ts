import * as vscode from "vscode";
import { commandsOf, type Contract } from "../../judge/contract";
import { differenceText, renderContract } from "../../present/contract-text";
import { USUAL_LIMIT } from "../../present/wording";
import { TaskError } from "../../task/errors";
import type { Documents } from "../documents";
import type { Session } from "../session";
import { attachCommand } from "./pickers";

const ADD_COMMAND = "Add a Command...";
const ADD_LIMIT = `Limit to ${USUAL_LIMIT} Attempts`;

const section = (title: string, lines: string[]): string =>
  lines.length > 0 ? `${title}\n${lines.map((line) => `  - ${line}`).join("\n")}\n\n` : "";

function offersFor(contract: Contract): string[] {
  if (commandsOf(contract).length === 0) return [ADD_COMMAND];
  return contract.maxAttempts === null ? [ADD_LIMIT] : [];
}

/** Shows the contract, commands included, and stores exactly that if the user agrees. */
export async function approveContract(session: Session, documents: Documents, button = "Approve"): Promise<boolean> {
  if (!vscode.workspace.isTrusted) throw new TaskError("A contract cannot be approved in Restricted Mode.");
  for (;;) {
    const { service, snapshot } = await session.current();
    const proposal = await service.approvals.proposal();
    const { contract, differences, warnings } = proposal;
    const hasCommands = commandsOf(contract).length > 0;
    const notes = section("Since the last approval", differences.map(differenceText)) + section("Warnings", warnings);
    const question = hasCommands ? "Approve this contract, and let its commands run?" : "Approve this contract?";
    const choice = await documents.ask(
      question,
      "Contract to Approve.txt",
      notes + (renderContract(contract) || "The contract is empty."),
      [button, ...offersFor(contract)],
    );
    if (choice === ADD_COMMAND) await attachCommand(service, snapshot);
    else if (choice === ADD_LIMIT) await service.progress.set("maxAttempts", String(USUAL_LIMIT));
    else {
      if (choice) await service.approvals.approve(proposal);
      return choice !== undefined;
    }
  }
}
