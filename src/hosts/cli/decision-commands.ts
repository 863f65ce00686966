import type { Command } from "commander";
import {
  awaitsProof,
  CANCELS_EVERYWHERE,
  commandsOf,
  count,
  DEFAULT_TIMEOUT_SECONDS,
  definitionOf,
  definitionText,
  differenceLines,
  findingText,
  fullName,
  locateTask,
  projectTasks,
  reflow,
  TaskError,
  testFilesLines,
  unifiedDiff,
  USUAL_ATTEMPT_LIMIT,
  workingFolder,
  type TaskService,
} from "../../core";
import { agrees, canAsk, consent, refuseAgents } from "./ask";
import { addEditCommand } from "./edit";
import { addFinishCommand } from "./finish";
import { copyNote, fileOption, serviceAt, serviceFor, shownPath, wholeNumber } from "./options";
import { onTerminal } from "./run-checks";
import { paint, say, write } from "./terminal";

const HOW_TO_START =
  '"taskstate resume" prints the prompt for an agent, "taskstate loop" runs one, and "taskstate run" runs the checks.';

async function offerAdditions(service: TaskService): Promise<void> {
  const definition = definitionOf(service.task());
  const suggestion =
    commandsOf(definition).length === 0
      ? service.checks.suggestions().find(({ from }) => from === "project")
      : undefined;
  if (suggestion && (await agrees(`The task has no check. Add "${suggestion.command}" as one?`)))
    await service.progress.addVerification(suggestion.command);
  const needsLimit = definition.maxAttempts === null && service.checks.commandsFor().length > 0;
  if (
    needsLimit &&
    (await agrees(`The task has no attempt limit. Stop the agent after ${USUAL_ATTEMPT_LIMIT} failed attempts?`))
  )
    await service.progress.setAttemptLimit(USUAL_ATTEMPT_LIMIT);
}

function highlight(title: string, lines: string[]): void {
  if (lines.length > 0) write(`${paint("yellow", [title, ...lines].join("\n  "))}\n`);
}

interface Asking {
  service: TaskService;
  interactive: boolean;
  pinTests?: boolean;
  /** Take an earlier decision back. */
  isUndo?: boolean;
  /** Resolves only on a yes. */
  confirm(question: string): Promise<void>;
}

export function addDecisionCommands(program: Command): void {
  program.commandsGroup("A person's decisions (ask on a terminal, else need --yes):");
  const decision = (
    name: string,
    description: string,
    act: (asking: Asking, argument: string) => Promise<string>,
  ): Command => {
    const command = program.command(name).description(description).option("-y, --yes", "do not ask");
    return command.action(async () => {
      refuseAgents();
      const options = command.opts<{ yes?: boolean; pinTests?: boolean; undo?: boolean; withdraw?: boolean }>();
      const service = await serviceFor(command);
      if (service.isArchived) throw new TaskError("This is a past task, which can only be read.");
      const asking = {
        service,
        isUndo: options.undo ?? options.withdraw,
        interactive: !options.yes && canAsk(),
        pinTests: options.pinTests,
        confirm: (question: string) => consent(question, options),
      };
      say(await act(asking, command.args.join(" ")));
    });
  };

  decision("approve", "show the goal, criteria and checks, and approve them", async (asking) => {
    const { service } = asking;
    if (asking.interactive && !asking.pinTests) await offerAdditions(service);
    const proposal = await service.approvals.proposal({ pinTests: asking.pinTests });
    const { testFiles, testsToApprove } = proposal;
    say(`${definitionText(proposal.definition) || "The task is empty."}\n`);
    if (testFiles) say(`${["Counted as tests", ...testFilesLines(testFiles)].join("\n  ")}\n`);
    if (testsToApprove)
      say(service.mask(unifiedDiff(testsToApprove.changes)) || "No test has changed since you approved the tests.\n");
    highlight(
      "Approving the tests accepts these findings",
      testsToApprove?.findings.map(({ file, message }) => `${file}: ${message}`) ?? [],
    );
    highlight("Since the last approval", differenceLines(proposal.differences));
    highlight("Warnings", proposal.warnings);
    const { ended } = service.history().status;
    highlight("Reopening", ended ? ["This task has ended. Approving it opens it again."] : []);
    await asking.confirm(`Approve this task${testsToApprove ? " and these tests" : ""}, and let its checks run?`);
    const isFirst = !service.timeline().some(({ kind }) => kind === "approve");
    await service.approvals.approve(proposal);
    // With other approved tests, the proof has to be drawn up again.
    if (testsToApprove && awaitsProof(await service.snapshot()))
      await onTerminal(service, DEFAULT_TIMEOUT_SECONDS, (options) => service.proving.run([], options));
    const approved = `${ended ? "Reopened" : "Approved"} the task in ${shownPath(service.file)}${testsToApprove ? ", and the tests as they are now" : ""}.`;
    return isFirst ? `${approved}\n${HOW_TO_START}` : approved;
  }).option("--pin-tests", "also show how the tests have changed, and approve them as they are now");

  decision("confirm", "confirm a criterion that has no check, on the code as it is now", async (asking, argument) => {
    const { criteria, revision } = await asking.service.snapshot();
    const criterion = criteria[Number(argument) - 1];
    if (!criterion) throw new TaskError(`There is no criterion ${argument}; the task has ${criteria.length}.`);
    say([`${criterion.number}. ${reflow(fullName(criterion))}`, ...criterion.details.map(reflow)].join("\n   - "));
    if (!criterion.check) await asking.confirm("Have you seen this to be true?");
    await asking.service.decisions.confirm({
      field: "criteria",
      index: criterion.number - 1,
      text: criterion.text,
      revision,
    });
    return "Confirmed.";
  }).argument("<n>", "the criterion's number, from 1", wholeNumber);

  decision("accept", "accept a finding; you are asked again if that code is edited", async (asking, id) => {
    if (asking.isUndo) {
      await asking.confirm("Open this finding again?");
      await asking.service.decisions.unaccept(id);
      return "The finding is open again.";
    }
    const finding = (await asking.service.snapshot()).findings.find((open) => open.id === id);
    if (finding) {
      say(findingText(finding));
      await asking.confirm("Accept this change?");
    }
    await asking.service.decisions.accept(id);
    return "Accepted.";
  })
    .argument("<id>", "the finding's id, as status shows it")
    .option("--undo", "open an accepted finding again");

  decision(
    "send-back",
    "refuse the work as it is, with a reason that leads the next restart prompt",
    async (asking, why) => {
      if (asking.isUndo) {
        await asking.confirm("Withdraw the reason for which the work was sent back?");
        asking.service.decisions.withdrawSendBack();
        return "Withdrawn.";
      }
      if (!why.trim()) throw new TaskError("Say why the work is sent back.");
      const { isFinished } = asking.service.history();
      await asking.confirm(isFinished ? "Reopen this finished task, and send the work back?" : "Send the work back?");
      await asking.service.decisions.sendBack(why);
      return `${isFinished ? "Reopened, and sent" : "Sent"} back. The reason leads the prompt of "taskstate resume".`;
    },
  )
    .argument("[why...]", "what is wrong or missing")
    .option("--withdraw", "take it back");

  decision("retry", "allow more attempts, or let an agent that stopped to ask go on", async (asking, answer) => {
    const { handBack } = asking.service.history().attempts;
    if (handBack !== null) say(`The agent asked: ${handBack}`);
    await asking.confirm("Let the agent go on, and count its attempts from 0?");
    asking.service.decisions.retry(answer);
    return `${answer.trim() ? "Your answer is in the next prompt. " : ""}The attempts start again from 0.`;
  }).argument("[answer...]", "your answer to its question, or a hint");

  decision("base", "measure the task's changes from another commit", async (asking, ref) => {
    await asking.confirm(`Measure changes from ${ref}? Changes made before it are no longer reviewed.`);
    return `Changes are now measured from ${(await asking.service.decisions.moveBase(ref)).slice(0, 8)}.`;
  }).argument("<ref>", "a commit, branch or tag");

  program
    .command("adopt")
    .description("take over the approvals and history from before the project was moved")
    .option("-y, --yes", "do not ask")
    .action(async (options: { yes?: boolean }, command: Command) => {
      refuseAgents();
      const files = await projectTasks(workingFolder(), fileOption(command) ?? locateTask(workingFolder()));
      const moved = files.map(serviceAt).filter(({ decisions }) => decisions.isAdoptable);
      if (moved.length === 0) throw new TaskError("No task here has an approval or a history from another place.");
      say(moved.map(({ file }) => shownPath(file)).join("\n"));
      await consent("Take over what was approved, run and decided for these tasks?", options);
      for (const { decisions } of moved) await decisions.adopt();
      say(`Adopted ${count(moved.length, "task", "tasks")}.`);
    });

  addEditCommand(program);
  addFinishCommand(program);

  decision("cancel", "end the task without finishing it", async (asking) => {
    if (asking.service.isBorrowed) say(CANCELS_EVERYWHERE);
    await asking.confirm("Cancel the task?");
    return `Cancelled.${copyNote(await asking.service.ending.cancel())}`;
  });
}
