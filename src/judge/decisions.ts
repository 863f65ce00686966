import type { SendBack, TaskEvent } from "./events";
import type { Result, SentBack } from "./snapshot";
import type { Code } from "./states";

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

export const acceptedIds = (events: TaskEvent[]): Set<string> =>
  new Set(notWithdrawn(events, "accept").map(({ finding }) => finding));

/** The times that the work was sent back since the task was last finished. */
export function sendBacksOf(events: TaskEvent[]): SendBack[] {
  const finishedAt = events.findLast(({ kind }) => kind === "finish")?.order ?? 0;
  return notWithdrawn(events, "send_back").filter(({ order }) => order > finishedAt);
}

/** Why a person last sent the work back, and whether the code is still what they refused. */
export function sentBackOf(events: TaskEvent[], code: Code, results: Result[]): SentBack | null {
  const all = sendBacksOf(events).filter(
    ({ elsewhere, fingerprint }) => !elsewhere || fingerprint === code.fingerprint,
  );
  const last = all.at(-1);
  if (!last) return null;
  const ofThisCode = all.filter(({ fingerprint }) => fingerprint === code.fingerprint);
  const shown = all.filter((each) => each.fingerprint === last.fingerprint || ofThisCode.includes(each));
  // Outside git a pass never turns stale, so one from before would do for the new code.
  const hasOldPass = !code.tracked && results.some(({ run }) => run && run.order < last.order);
  return {
    why: shown.map(({ why }) => why).join("\n\n"),
    at: last.at,
    isOpen: ofThisCode.length > 0 || hasOldPass,
    changed: code.changedSince(last.fingerprint),
  };
}
