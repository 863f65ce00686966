import type { TaskEvent } from "../judge/events";
import type { Moment } from "../judge/snapshot";
import { codeSpan } from "../task/commands";
import { clip, listed } from "../task/text";
import { duration, runResult } from "./wording";

function summaryOf(event: TaskEvent): string {
  switch (event.kind) {
    case "run":
      return `${codeSpan(event.command)} ${event.outcome === "passed" ? "passed" : runResult(event)} (${duration(event.durationMs)})`;
    case "attempt":
      return `Failed attempt recorded: ${event.change}`;
    case "hand_back":
      return `Handed back: ${event.why}`;
    case "approve":
      return "Contract approved";
    case "confirm":
      return `Confirmed: ${listed(event.criteria)}`;
    case "unconfirm":
      return `Confirmation withdrawn: ${listed(event.criteria)}`;
    case "accept":
      return `Finding accepted: ${event.message}`;
    case "retry":
      return "More attempts allowed";
    case "base":
      return `Base moved to ${event.commit.slice(0, 8)}`;
    case "finish":
      return "Task finished";
    case "cancel":
      return "Task cancelled";
  }
}

export function momentOf(event: TaskEvent): Moment {
  const run = event.kind === "run" ? { id: event.id, outcome: event.outcome } : null;
  return { at: event.at, kind: event.kind, summary: clip(summaryOf(event), 300), run };
}
