import type { Command } from "commander";
import { count, fullName, reflow, TaskError, type Snapshot, type TaskService } from "../../core";
import { agrees, canAsk, consent, refuseAgents } from "./ask";
import { copyNote, serviceFor } from "./options";
import { findingLines } from "./result-text";
import { reviewText } from "./status-text";
import { paint, say, write } from "./terminal";

/** Asks about each criterion that is the person's to judge and that nobody ticked. */
async function confirmUnticked(service: TaskService, { criteria, revision }: Snapshot): Promise<void> {
  for (const { number, text, check, state } of criteria) {
    if (check || state !== "open") continue;
    if (!(await agrees(`Criterion ${number} is not ticked. Have you seen it to be true?`))) break;
    await service.decisions.confirm({ field: "criteria", index: number - 1, text, revision });
  }
}

const NOT_ACCEPTED =
  'Nothing was accepted, and the task is not finished. "taskstate send-back WHY" returns it to the agent.';

async function finish({ yes, acceptAll }: { yes?: boolean; acceptAll?: boolean }, command: Command): Promise<void> {
  refuseAgents();
  const service = await serviceFor(command);
  if (service.isArchived) throw new TaskError("This is a past task, which can only be read.");
  const asks = !yes && !acceptAll && canAsk();
  const shown = await service.snapshot();
  const isReady = shown.can.confirmRest;
  if (isReady && (asks || acceptAll)) write(`${reviewText(shown)}\n`);
  if (isReady && asks) await confirmUnticked(service, shown);

  const { claims, findings } = await service.ending.toSign();
  if (findings.length > 0 && !asks && !acceptAll) {
    const how =
      'Review them with "taskstate finish" on a terminal, or accept them all with "taskstate finish --accept-all".';
    throw new TaskError(
      [
        `The task is not done. ${count(findings.length, "finding is", "findings are")} open. ${how}`,
        ...findingLines({ findings }),
      ].join("\n  "),
      "needs_person",
    );
  }
  if (findings.length > 0) write(paint("bold", asks ? "Findings" : "By finishing, you accept these findings:"));
  for (const line of findingLines({ findings })) {
    write(`  ${line}`);
    if (asks && !(await agrees("Accept this?"))) throw new TaskError(NOT_ACCEPTED, "needs_person");
  }
  if (claims.length > 0)
    say(["By finishing, you confirm that these are true:", ...claims.map(fullName).map(reflow)].join("\n  - "));
  await consent("Finish the task?", { yes: yes ?? acceptAll });
  const copy = await service.ending.finish(claims, shown.workKey);
  say(`Finished. "taskstate report" prints a description for the pull request.${copyNote(copy)}`);
}

export function addFinishCommand(program: Command): void {
  program
    .command("finish")
    .description("review the work, accept and confirm what is shown, and end the task")
    .option("-y, --yes", "do not ask; it refuses while a finding is open")
    .option("--accept-all", "do not ask, and accept every finding")
    .action(finish);
}
