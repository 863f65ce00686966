import { isPresent, type Code } from "../code/present-code";
import { digest } from "../common/digest";
import { found, type Found } from "../findings/change";
import type { TaskEvent } from "../history/events";
import type { Task } from "../task/model";
import { noteLines } from "../task/notes";
import { disputeText } from "./disputes";
import type { Dispute, Opinion } from "./events";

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

const placeOf = ({ elsewhere, worktree }: Pick<Opinion, "elsewhere" | "worktree">): string =>
  `${elsewhere ?? ""}\n${worktree}`;

/** The disputes whose test has not passed yet, here or where it failed. A pass in a third worktree says nothing. */
export function unsettledIn(events: TaskEvent[], worktree: string): (Opinion & { dispute: Dispute })[] {
  const settlements = events.filter((event) => event.kind === "settlement");
  const isSettled = (opinion: Opinion): boolean =>
    settlements.some(
      (each) => each.opinion === opinion.order && [placeOf(opinion), placeOf({ worktree })].includes(placeOf(each)),
    );
  return events.flatMap((event) =>
    event.kind === "opinion" && event.dispute && !isSettled(event) ? { ...event, dispute: event.dispute } : [],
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
  const open = new Map(unsettledIn(events, code.worktree ?? "").map((opinion) => [opinion.order, findingOf(opinion)]));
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
