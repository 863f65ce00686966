import * as vscode from "vscode";
import {
  awaitsProof,
  commandsOf,
  definitionText,
  differenceText,
  listed,
  TaskError,
  testFilesLines,
  USUAL_ATTEMPT_LIMIT,
  type Definition,
} from "../../../core";
import type { Documents } from "../documents";
import type { Session } from "../session/session";
import { asLabel } from "../ui";
import { attachCommand } from "./pickers";

const ADD_COMMAND = "Add a Check...";
const ADD_LIMIT = `Limit to ${USUAL_ATTEMPT_LIMIT} Attempts`;

const section = (title: string, lines: string[]): string =>
  lines.length > 0 ? `${title}\n${lines.map((line) => `  - ${line}`).join("\n")}\n\n` : "";

function offersFor(definition: Definition): string[] {
  if (commandsOf(definition).length === 0) return [ADD_COMMAND];
  return definition.maxAttempts === null ? [ADD_LIMIT] : [];
}

/** Shows the definition, commands included, and stores exactly that if the user agrees. */
export async function approveTask(session: Session, documents: Documents, button = "Approve"): Promise<boolean> {
  if (!vscode.workspace.isTrusted) throw new TaskError("A task cannot be approved in Restricted Mode.");
  for (;;) {
    const { service, snapshot } = await session.current();
    const proposal = await service.approvals.proposal();
    const { definition, differences, warnings } = proposal;
    const hasCommands = commandsOf(definition).length > 0;
    const notes = section("Since the last approval", differences.map(differenceText)) + section("Warnings", warnings);
    const tests = section("Counted as tests", proposal.testFiles ? testFilesLines(proposal.testFiles) : []);
    const verb = snapshot.ended ? "Reopen and approve" : "Approve";
    const question = `${verb} this task${hasCommands ? ", and let its checks run" : ""}?`;
    const choice = await documents.ask(
      question,
      "Task to Approve.txt",
      `${notes}${definitionText(definition) || "The task is empty."}\n\n${tests}`.trim(),
      [button, ...offersFor(definition)],
    );
    if (choice === ADD_COMMAND) await attachCommand(session, service, snapshot);
    else if (choice === ADD_LIMIT)
      await service.editing.apply("Attempt limit added", () => [
        { kind: "setText", field: "maxAttempts", text: String(USUAL_ATTEMPT_LIMIT) },
      ]);
    else {
      if (!choice) return false;
      await service.approvals.approve(proposal);
      service.editing.noteFinal("Task approved");
      // Approving a past task takes it up again.
      if (session.pastTask === service.file) await session.catalog.use(service.file);
      return true;
    }
  }
}

/** Shows how the tests have changed, and approves exactly that if the user agrees. */
export async function pinTests(session: Session, documents: Documents): Promise<void> {
  const { service, snapshot } = await session.current();
  if (snapshot.approvalState !== "approved") throw new TaskError("Approve the task first, then its tests.");
  const proposal = await service.approvals.proposal({ pinTests: true });
  const { changes = [], findings = [] } = proposal.testsToApprove ?? {};
  if (proposal.differences.length > 0)
    throw new TaskError("The task has changed since you approved it. Review that first.");
  if (changes.length === 0) throw new TaskError("No test has changed since you approved the tests.");
  const sides = changes.map(({ file, status, before, after }) => {
    const uri = documents.uri(file, after);
    return [uri, status === "added" ? undefined : documents.uri(file, before), status === "deleted" ? undefined : uri];
  });
  await documents.review("Tests (Approved ↔ Now)", sides);
  const approval = {
    label: "Approve These Tests",
    description: asLabel(listed(changes.map(({ file }) => file))),
    detail:
      findings.length > 0
        ? asLabel(`This also accepts: ${findings.map(({ message }) => message).join(" ")}`)
        : undefined,
  };
  const choice = await vscode.window.showQuickPick([approval], {
    title: "Approve the tests as they are now?",
    placeHolder: "The finished code will have to pass them. Escape cancels.",
    ignoreFocusOut: true,
  });
  if (!choice) return;
  await service.approvals.approve(proposal);
  service.editing.noteFinal("Tests approved");
  // With other approved tests, the proof has to be drawn up again.
  if (awaitsProof(await service.snapshot())) await vscode.commands.executeCommand("taskState.runStale");
}
