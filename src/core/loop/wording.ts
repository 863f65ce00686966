import { visible } from "../approval/wording";
import { count, listed, sentence } from "../common/text";
import type { Snapshot } from "../verdict/snapshot";
import type { AgentWork, Limits, Round, Usage } from "./events";
import type { Loop } from "./history";
import { isCounted, retryTime } from "./next-move";

// How a loop and its rounds are put, in the panel and on the command line.

export function timeSpan(ms: number): string {
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${seconds} s`;
  const minutes = Math.round(seconds / 60);
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

const WITHOUT_PROOF =
  "Proof is off for this task, so an edit to a test can pass for a fix. Read the tests when you review.";

/** What a person agrees to. */
export function proposalText(
  command: string,
  folder: string,
  { rounds, minutes, roundMinutes, maxCost }: Limits,
  requiresProof: boolean,
): string {
  return [
    `Each round runs this in ${folder}, with the restart prompt as its input:`,
    `  ${visible(command)}`,
    `It stops when the work is ${requiresProof ? "proven" : "passing"} or needs you, or after ${count(rounds, "round")} or ${count(minutes, "minute")}.` +
      (roundMinutes < minutes ? ` One round may take ${count(roundMinutes, "minute")}.` : ""),
    ...(maxCost === undefined
      ? []
      : [
          `No round starts once $${maxCost} is spent, or if one reports no cost. An agent that takes a budget is given what is left.`,
        ]),
    ...(requiresProof ? [] : [WITHOUT_PROOF]),
  ].join("\n\n");
}

export function totalUsage(rounds: Round[]): Usage {
  const sum = (part: keyof Usage): number | null => {
    const values = rounds.flatMap(({ work }) => work?.usage[part] ?? []);
    return values.length > 0 ? values.reduce((total, value) => total + value) : null;
  };
  return { costUsd: sum("costUsd"), tokens: sum("tokens"), premiumRequests: sum("premiumRequests") };
}

export function usageText({ costUsd, tokens, premiumRequests }: Usage): string | undefined {
  if (costUsd) return costUsd < 0.005 ? "under $0.01" : `$${costUsd.toFixed(2)}`;
  if (premiumRequests) return count(premiumRequests, "premium request");
  return tokens ? `${tokens.toLocaleString("en")} tokens` : undefined;
}

/** "4 min, $0.31" */
export const spentText = (ms: number, usage: Usage): string =>
  [timeSpan(ms), usageText(usage)].filter(Boolean).join(", ");

function mishapOf({ outcome, exitCode }: AgentWork): string | undefined {
  switch (outcome) {
    case "finished":
      return undefined;
    case "failed":
      return exitCode ? `the agent failed with exit code ${exitCode}` : "the agent failed";
    case "timed_out":
      return "the agent ran out of time";
    case "rate_limited":
      return "the agent hit a rate limit";
    case "not_started":
      return "the agent could not start";
    case "stopped":
      return "the agent was stopped";
  }
}

function filesText({ changed, changedCount }: AgentWork): string {
  const shown = changed.slice(0, 3);
  return shown.join(", ") + (changedCount > shown.length ? ` and ${changedCount - shown.length} more` : "");
}

/** "Changed src/csv.js; ticked 1 box" */
export function workText(work: AgentWork): string {
  const deeds = [
    work.changedCount > 0 && `changed ${filesText(work)}`,
    work.ticked > 0 && `ticked ${count(work.ticked, "box", "boxes")}`,
    work.restored && "an edit to the task was undone",
    mishapOf(work),
  ].filter(Boolean);
  return sentence(deeds.join("; ") || "changed nothing");
}

/** "1 of 2 met, 1 finding" */
export function resultText({ result }: Pick<Round, "result">): string | undefined {
  if (!result) return undefined;
  return result.findings > 0 ? `${result.progress}, ${count(result.findings, "finding")}` : result.progress;
}

/** "Round 2: Changed src/csv.js. 1 of 2 passing" */
export const roundLine = (round: Pick<Round, "number" | "work" | "result">): string =>
  [`Round ${round.number}: ${round.work ? workText(round.work) : "Not finished"}`, resultText(round)]
    .filter(Boolean)
    .join(". ");

/** What a running loop is doing. `until` is when its wait ends. */
export function activityOf({ agent, rounds, limits }: Loop): { text: string; until?: string } {
  const round = rounds.at(-1);
  if (!round) return { text: "Running the checks before the first round" };
  const retry = retryTime(rounds);
  if (retry) return { text: `${agent} hit a rate limit, and tries again at`, until: new Date(retry).toISOString() };
  return {
    text: `Round ${round.number} of ${limits.rounds}: ${round.work ? "running the checks" : `${agent} is working`}`,
  };
}

export const STOP_LABELS: Record<NonNullable<Loop["stopped"]>, string> = {
  done: "The work is ready for review.",
  needs_person: "It stopped for something that only you can do.",
  attempts: "The attempt limit was reached.",
  rounds: "The limit on rounds was reached.",
  time: "The time was used up.",
  cost: "The budget was used up.",
  no_change: "Two rounds in a row changed nothing.",
  agent_failed: "The agent failed three times in a row.",
  cancelled: "It was stopped.",
  interrupted: "It was cut off, as by a crash or a reload.",
};

/** A loop cannot tell a person's edit of the file from the agent's, so it says that it took one out. */
function restoredText(rounds: Round[]): string {
  const numbers = rounds.flatMap(({ number, work }) => (work?.restored ? String(number) : []));
  if (numbers.length === 0) return "";
  const when = `${numbers.length === 1 ? "round" : "rounds"} ${listed(numbers)}`;
  return ` The task file was edited in ${when}, and was put back as approved.`;
}

/** The copies of the edits that were put back, from the task file's folder. */
export const editsTakenOut = ({ rounds }: Loop): { round: number; copy: string }[] =>
  rounds.flatMap(({ number, work }) => (work?.restored?.copy ? { round: number, copy: work.restored.copy } : []));

/** "Claude Code ran 3 rounds (12 min, $0.84). The work is ready for review." */
export function endingText(loop: Loop): string {
  const { agent, rounds, startedAt, endedAt, stopped, cause } = loop;
  if (!stopped) return "";
  const reason = (cause ?? STOP_LABELS[stopped]) + restoredText(rounds);
  const ran = rounds.filter((round) => isCounted(round) && round.work?.outcome !== "not_started").length;
  if (ran === 0) return `${agent} ran no round. ${reason}`;
  if (stopped === "interrupted") return `${agent} was in round ${rounds.at(-1)?.number ?? 1}. ${reason}`;
  const spent = spentText(Date.parse(endedAt ?? startedAt) - Date.parse(startedAt), totalUsage(rounds));
  return `${agent} ran ${count(ran, "round")} (${spent}). ${reason}`;
}

/** Every check passes, and what is open has none. */
export const hasOnlyUncheckedLeft = ({ reasons }: Snapshot): boolean =>
  reasons.length > 0 && reasons.every(({ code }) => code === "open");

/** What a person does before running the agent again. Where the task itself waits on them, its own next step applies. */
export function adviceOn({ stopped, rounds }: Loop, snapshot: Snapshot | undefined): string | undefined {
  if (stopped === "no_change" && snapshot && hasOnlyUncheckedLeft(snapshot))
    return "Only criteria with no check are left, and the agent did not tick them. Look at them yourself.";
  if (rounds.at(-1)?.work?.outcome === "not_started") return "Install the agent, or correct its command.";
  const read = rounds.at(-1)?.work?.lastWords ? "Read the agent's last words." : "The agent said nothing.";
  if (stopped === "no_change") return `${read} Give it what it lacks as the task's next step.`;
  return stopped === "agent_failed" ? `${read} Fix what made it fail.` : undefined;
}

/** Between its agent's turns, a loop runs every check. */
export function isRunningChecks({ stopped, rounds }: Loop): boolean {
  const round = rounds.at(-1);
  return stopped === null && (!round || (round.work !== null && !round.result && isCounted(round)));
}
