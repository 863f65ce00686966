import { isPresent, type Code } from "../code/present-code";
import { digest } from "../common/digest";
import { found, type Found } from "../findings/change";
import type { TaskEvent } from "../history/events";
import type { Task } from "../task/model";
import { noteLines } from "../task/notes";
import type { Dispute, Opinion } from "./events";
import { disputeText } from "./wording";

export interface JudgedOpinion extends Opinion {
  isOfThisCode: boolean;
  /** Its test has passed since. */
  isSettled: boolean;
  /** The id of its finding, while it has one. */
  finding: string | null;
  /** What was noted after a dispute. */
  answer: string[];
}

export const notedSoFar = (task: Task): string[] => noteLines(task).map((line) => digest(line, 6));

/** The disputes whose test has not passed yet. */
export function unsettledIn(events: TaskEvent[]): (Opinion & { dispute: Dispute })[] {
  const settled = new Set(events.flatMap((event) => (event.kind === "settlement" ? event.opinion : [])));
  return events.flatMap((event) =>
    event.kind === "opinion" && event.dispute && !settled.has(event.order) ? { ...event, dispute: event.dispute } : [],
  );
}

function findingOf({ order, dispute }: Opinion & { dispute: Dispute }): Found {
  const [file = ""] = dispute.files[0] ?? [];
  return { ...found("disputed", file, 1, disputeText(dispute), String(order)), run: dispute.run };
}

export function opinionsIn(
  events: TaskEvent[],
  task: Task,
  code: Code,
): { opinions: JudgedOpinion[]; findings: Found[] } {
  const open = new Map(unsettledIn(events).map((opinion) => [opinion.order, findingOf(opinion)]));
  const opinions = events.flatMap((event): JudgedOpinion[] => {
    if (event.kind !== "opinion") return [];
    const { dispute, order, fingerprint } = event;
    const answer = dispute ? noteLines(task).filter((line) => !dispute.noted.includes(digest(line, 6))) : [];
    const finding = open.get(order)?.id ?? null;
    return [
      {
        ...event,
        isOfThisCode: isPresent(code, fingerprint),
        isSettled: dispute !== null && !finding,
        finding,
        answer,
      },
    ];
  });
  return { opinions, findings: [...open.values()] };
}
