import type { Code } from "../code/present-code";
import { placed, type PlacedComment } from "../review/comments";
import type { SendBack, TaskEvent } from "./events";

/** The events of one kind, without those that a person took back. */
export function notWithdrawn<Kind extends TaskEvent["kind"]>(
  events: TaskEvent[],
  kind: Kind,
): Extract<TaskEvent, { kind: Kind }>[] {
  const withdrawn = new Set(events.flatMap((event) => (event.kind === "withdraw" ? event.orders : [])));
  return events.filter(
    (event): event is Extract<TaskEvent, { kind: Kind }> => event.kind === kind && !withdrawn.has(event.order),
  );
}

/** The times that the work was sent back since the task was last finished. */
export function sendBacksOf(events: TaskEvent[]): SendBack[] {
  const finishedAt = events.findLast(({ kind }) => kind === "finish")?.order ?? 0;
  return notWithdrawn(events, "send_back").filter(({ order }) => order > finishedAt);
}

function refuses({ fingerprint, coversModes }: SendBack, code: Code): boolean {
  if (fingerprint === code.fingerprint) return true;
  return !coversModes && Boolean(code.isOfContent?.(fingerprint) || code.hasContentOf?.(fingerprint));
}

export interface SentBack {
  /** Empty where the comments say it all. */
  why: string;
  comments: PlacedComment[];
  at: string;
  /** The code is still what the person refused. */
  isOpen: boolean;
  /** The files that changed since. */
  changed: string[];
}

/** Why a person last sent the work back, and whether the code is still what they refused. */
export function sentBackOf(events: TaskEvent[], code: Code): SentBack | null {
  const sendBacks = sendBacksOf(events);
  const ofThisCode = sendBacks.filter((each) => refuses(each, code));
  const all = sendBacks.filter((each) => !each.elsewhere || ofThisCode.includes(each));
  const last = all.at(-1);
  if (!last) return null;
  const shown = all.filter((each) => each.fingerprint === last.fingerprint || ofThisCode.includes(each));
  return {
    why: shown.flatMap(({ why }) => why || []).join("\n\n"),
    comments: shown
      .flatMap(({ comments = [] }) => comments)
      .map((comment) => placed(comment, code.textOf?.(comment.file) ?? "")),
    at: last.at,
    isOpen: ofThisCode.length > 0,
    changed: code.changedSince(last.fingerprint),
  };
}

/** What a person said as they let the agent go on. */
export interface Answer {
  /** Null if the agent had not asked. */
  question: string | null;
  answer: string | null;
}

export function answersIn(events: TaskEvent[]): Answer[] {
  const answers: Answer[] = [];
  let question: string | null = null;
  for (const event of events) {
    if (event.kind === "hand_back") question = event.why;
    if (event.kind === "retry" && (question ?? event.answer)) answers.push({ question, answer: event.answer ?? null });
    if (event.kind === "retry" || event.kind === "send_back") question = null;
  }
  return answers;
}
