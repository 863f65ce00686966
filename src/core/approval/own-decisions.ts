// What a person's act changed in the history, in a form that can be taken back and made again.
import { isDeepStrictEqual } from "node:util";
import { notWithdrawn } from "../history/decisions";
import type { Decision, Draft, NamedBox, TaskEvent } from "../history/events";
import { confirmationsIn, namedBox } from "../review/confirmations";
import type { Criterion } from "../task/model";

/** The kinds of decision that can be withdrawn, each with its name in a withdrawal. */
const WITHDRAWN_AS = { accept: "accept", send_back: "send_back", correct_attempt: "correction" } as const;

type Revocable = Extract<Decision, { kind: keyof typeof WITHDRAWN_AS }>;

export interface Decided {
  made: Draft<Revocable>[];
  withdrawn: Draft<Revocable>[];
  /** The fingerprints on which a criterion was confirmed. So a redo confirms the code that was seen, and no later one. */
  confirmations: { box: NamedBox; from: string[]; to: string[] }[];
}

export const NOTHING_DECIDED: Decided = { made: [], withdrawn: [], confirmations: [] };

const standingIn = (events: TaskEvent[]): Revocable[] => [
  ...notWithdrawn(events, "accept"),
  ...notWithdrawn(events, "send_back"),
  ...notWithdrawn(events, "correct_attempt"),
];

const withoutStamp = ({ at: _at, order: _order, elsewhere: _elsewhere, ...draft }: Revocable): Draft<Revocable> =>
  draft;

function onlyIn(events: TaskEvent[], others: TaskEvent[]): Draft<Revocable>[] {
  const known = new Set(standingIn(others).map(({ order }) => order));
  return standingIn(events)
    .filter(({ order }) => !known.has(order))
    .map(withoutStamp);
}

export function decidedBetween(before: TaskEvent[], after: TaskEvent[], criteria: Criterion[]): Decided {
  const [old, now] = [confirmationsIn(before, criteria), confirmationsIn(after, criteria)];
  const confirmations = criteria.flatMap((criterion) => {
    const [from = [], to = []] = [old.get(criterion.key), now.get(criterion.key)];
    return from.join() === to.join() ? [] : { box: namedBox(criterion), from, to };
  });
  return { made: onlyIn(after, before), withdrawn: onlyIn(before, after), confirmations };
}

export const reversed = ({ made, withdrawn, confirmations }: Decided): Decided => ({
  made: withdrawn,
  withdrawn: made,
  confirmations: confirmations.map(({ box, from, to }) => ({ box, from: to, to: from })),
});

/** The decisions to append. One to withdraw is found by what it says, since each time it is made it has a new `order`. */
export function decisionsFor({ made, withdrawn, confirmations }: Decided, events: TaskEvent[]): Draft<Decision>[] {
  const standing = standingIn(events);
  const withdrawals = withdrawn.flatMap((draft): Draft<Decision>[] => {
    const at = standing.findLastIndex((decision) => isDeepStrictEqual(withoutStamp(decision), draft));
    const orders = at < 0 ? [] : standing.splice(at, 1).map(({ order }) => order);
    return at < 0 ? [] : [{ kind: "withdraw", orders, what: WITHDRAWN_AS[draft.kind] }];
  });
  const confirmed = confirmations.flatMap(({ box, from, to }): Draft<Decision>[] => [
    ...(from.length > 0 ? [{ kind: "unconfirm" as const, criteria: [box] }] : []),
    ...to.map((fingerprint) => ({ kind: "confirm" as const, criteria: [box], fingerprint })),
  ]);
  return [...withdrawals, ...made, ...confirmed];
}
