import { randomUUID } from "node:crypto";
import type { ApprovalScreen } from "../../../../webview/protocol";
import {
  commandsOf,
  definitionSections,
  differenceLines,
  reflow,
  TaskError,
  testFilesLines,
  type Proposal,
  type Snapshot,
} from "../../../core";
import type { Session } from "../session/session";

// Every approval in the editor is this one screen. It is no command, since any extension can call a command.

const shown = new WeakMap<ApprovalScreen, { proposal: Proposal; runs: boolean }>();

function changesIn({ differences, testsToApprove }: Proposal, { definition }: Snapshot): string[] {
  if (testsToApprove) return testsToApprove.changes.map(({ file, status }) => `${file} was ${status}`);
  const isNewGoal = differences.some(({ code }) => code === "goal_rewritten" || code === "goal_removed");
  return [...differenceLines(differences), ...(isNewGoal ? [`The goal was: ${reflow(definition.goal ?? "")}`] : [])];
}

/** Puts the task before the person. With `runs`, its checks run once it is approved, as they do after the first time. */
export async function showApproval(session: Session, { runs = false, pinTests = false } = {}): Promise<Proposal> {
  if (!session.window.isTrusted()) throw new TaskError("A task cannot be approved in Restricted Mode.");
  const { service, snapshot } = await session.current();
  if (pinTests ? !snapshot.can.approveTests : !snapshot.can.approve) throw new TaskError("Nothing waits for approval.");
  const proposal = await service.approvals.proposal({ pinTests });
  const { definition, testFiles, testsToApprove } = proposal;
  const isFirst = snapshot.approvalState === "unapproved" && !snapshot.ended;
  // With other approved tests, the proof has to be drawn up again.
  const willRun = (runs || isFirst || pinTests) && commandsOf(definition).length > 0;
  const screen: ApprovalScreen = {
    name: "approval",
    id: randomUUID(),
    button: snapshot.ended ? "Approve and Reopen" : `Approve${willRun ? " and Run" : ""}`,
    changes: changesIn(proposal, snapshot),
    warnings: [
      ...proposal.warnings,
      ...(testsToApprove?.findings ?? []).map(({ message }) => `This also accepts: ${message}`),
    ],
    sections: pinTests ? [] : definitionSections(definition),
    testFiles: testFiles && !pinTests ? testFilesLines(testFiles) : [],
    isOfTests: pinTests,
  };
  shown.set(screen, { proposal, runs: willRun });
  await session.reveal(screen);
  return proposal;
}

/** Stores exactly what the screen with this id showed. If that is out of date, it shows what there is now. */
export async function approveShown(session: Session, id: string): Promise<void> {
  const { service, state } = session;
  const screen = state.screen?.name === "approval" && state.screen.id === id ? state.screen : undefined;
  const { proposal, runs } = (screen && shown.get(screen)) ?? {};
  if (!service || !screen || !proposal) throw new TaskError("That is no longer on show, so nothing was approved.");
  try {
    await service.approvals.approve(proposal);
  } catch (error) {
    await (screen.isOfTests ? session.window.execute("taskState.pinTests") : showApproval(session, { runs }));
    throw error;
  }
  service.editing.noteFinal(screen.isOfTests ? "Tests approved" : "Task approved");
  // Approving a past task takes it up again.
  if (session.pastTask === service.file) await session.catalog.use(service.file);
  session.update({ screen: null });
  if (runs) void session.window.execute("taskState.runAll");
}
