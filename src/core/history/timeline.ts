import { clip, count, listed } from "../common/text";
import { roundsIn } from "../loop/history";
import { roundLine, STOP_LABELS } from "../loop/wording";
import { EXTRA_RUN_LABELS } from "../proof/wording";
import { codeSpan } from "../task/commands";
import { duration, runResult } from "../verdict/wording";
import type { ExtraRun, NamedBox, Run, TaskEvent } from "./events";

export interface Moment {
  at: string;
  kind: string;
  summary: string;
  run: Pick<Run, "id" | "outcome"> | null;
}

const WITHDRAWALS = {
  accept: "An accepted finding was opened again",
  send_back: "Sending back was withdrawn",
  correction: "The edit of a failed attempt was undone",
};

const texts = (boxes: NamedBox[]): string => listed(boxes.map(({ text }) => text));

const runSummary = (run: Run | ExtraRun): string =>
  `${codeSpan(run.command)} ${run.outcome === "passed" ? "passed" : runResult(run)} (${duration(run.durationMs)})`;

/** Undefined for what is only bookkeeping. */
function summaryOf(event: TaskEvent, isReapproval: boolean, isLastOfRound: boolean): string | undefined {
  switch (event.kind) {
    case "run":
      return runSummary(event);
    case "extra_run":
      return `${EXTRA_RUN_LABELS[event.purpose]}, ${runSummary(event)}`;
    case "attempt":
      return `Failed attempt recorded: ${event.change}`;
    case "notes":
      return event.ticked.length > 0 ? `${count(event.ticked.length, "step")} of the plan ticked` : undefined;
    case "hand_back":
      return `The agent stopped to ask: ${event.why}`;
    case "proof":
    case "gap":
      return undefined;
    case "opinion":
      return `A second opinion by ${event.agent}: ${event.mishap ?? (event.dispute ? "its test fails" : "it found nothing")}`;
    case "settlement":
      return "The second opinion's test passes";
    case "loop":
      return `${event.agent} was started, to run until done`;
    case "round":
      return isLastOfRound ? roundLine(event) : undefined;
    case "loop_end":
      return `The agent's rounds ended. ${event.cause ?? STOP_LABELS[event.stopped]}`;
    case "approve":
      if (event.isOwnEdit) return "Task edited";
      return event.pinned && isReapproval ? "Task and changed tests approved" : "Task approved";
    case "confirm":
      return `Confirmed: ${texts(event.criteria)}`;
    case "unconfirm":
    case "untick":
      return `Confirmation withdrawn: ${texts(event.criteria)}`;
    case "accept":
      return `Finding accepted: ${event.message}`;
    case "send_back":
      return `Sent back: ${listed([event.why, ...(event.comments ?? []).map(({ text }) => text)].filter(Boolean))}`;
    case "correct_attempt":
      return event.to === null ? `Failed attempt removed: ${event.change}` : `Failed attempt reworded: ${event.to}`;
    case "withdraw":
      return WITHDRAWALS[event.what];
    case "retry":
      return event.answer ? `Answered: ${event.answer}` : "More attempts allowed";
    case "base":
      return `Changes are now measured from ${event.commit.slice(0, 8)}`;
    case "finish":
      return "Task finished";
    case "cancel":
      return "Task cancelled";
  }
}

/** The last `limit` moments of a history, oldest first. */
export function momentsOf(events: TaskEvent[], limit = Infinity): Moment[] {
  const moments: Moment[] = [];
  const firstApproval = events.find(({ kind }) => kind === "approve");
  const rounds = new Set<TaskEvent>(roundsIn(events));
  for (const event of events.toReversed()) {
    if (moments.length >= limit) break;
    const summary = summaryOf(event, event !== firstApproval, rounds.has(event));
    const run = event.kind === "run" || event.kind === "extra_run" ? { id: event.id, outcome: event.outcome } : null;
    if (summary) moments.push({ at: event.at, kind: event.kind, summary: clip(summary, 300), run });
  }
  return moments.reverse();
}
