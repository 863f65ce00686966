import { visible } from "../approval/wording";
import { count } from "../common/text";
import type { Snapshot } from "../verdict/snapshot";
import { disputeText } from "./disputes";
import type { JudgedOpinion } from "./opinions";

// The panel bundles this file, so it imports no library.

export const OPINION_MINUTES = 15;

/** What a person agrees to. */
export const opinionProposal = (command: string, minutes: number): string =>
  [
    `For a second opinion, this runs in a copy of the project, for at most ${count(minutes, "minute")}:`,
    `  ${visible(command)}`,
    "It gets the task and the diff, and can object only with a test that fails. Your files are not changed.",
  ].join("\n\n");

/** Finding nothing is never called proof. */
export function outcomeText({ dispute, mishap, remark, isSettled }: JudgedOpinion): string {
  const outcome = (): string => {
    if (mishap) return `There was no second opinion. ${mishap}`;
    if (!dispute) return "A second opinion found nothing. That is no proof that the work is right.";
    return `${disputeText(dispute)}${isSettled ? " It has passed since." : ""}`;
  };
  return [outcome(), remark].filter(Boolean).join(" ");
}

/** "Codex, on this code" */
export const whoseText = ({ agent, isOfThisCode, head }: JudgedOpinion): string =>
  `${agent}, on ${isOfThisCode ? "this code" : `earlier code${head ? ` (at or after ${head.slice(0, 8)})` : ""}`}`;

export const opinionText = (opinion: JudgedOpinion): string => `${whoseText(opinion)}: ${outcomeText(opinion)}`;

/** For a reviewer: each opinion, and for a dispute that stands, the answer to it and whether a person accepted it. */
export const opinionsReported = ({ opinions, accepted }: Snapshot): string[] =>
  opinions.map((opinion) => {
    const { finding, answer } = opinion;
    const noted = finding && answer.length > 0 && `Noted since: ${answer.join(" ")}`;
    const isAccepted = accepted.some(({ id }) => id === finding);
    return [opinionText(opinion), isAccepted && "A person accepted that.", noted].filter(Boolean).join(" ");
  });
