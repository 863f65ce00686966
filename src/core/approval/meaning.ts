import { memoize, surplus } from "../common/collections";
import type { Approval } from "../history/events";
import type { Task } from "../task/model";
import { readTask } from "../task/read";
import { commandsOf, definitionOf, type Definition } from "./definition";

// An approval means its text, as today's reader reads it. So a release that reads more of a file leaves an untouched task
// approved. Only a command needs more than that: it runs if it was shown.

/** The task as its file was at an approval. */
export const approvedTask = memoize(({ source }: Approval): Task => readTask(source).task);

/** `ci` approves terms that no text holds, and stores none. */
export const approvedDefinition = memoize((approval: Approval): Definition =>
  approval.source === "" ? approval.contract : definitionOf(approvedTask(approval)),
);

/**
 * The approved definition, and the same with each criterion worded as it was shown. They differ only if the reader has changed,
 * and a file may then read as either: a row of a table is worded one way while open, and another once it is ticked.
 */
export function readingsOf(approval: Approval): [today: Definition, inShownWords: Definition] {
  const today = approvedDefinition(approval);
  const shown = approval.contract.criteria;
  const criteria = today.criteria.map((each, index) => ({ ...each, text: shown[index]?.text ?? each.text }));
  return [today, shown.length === criteria.length ? { ...today, criteria } : today];
}

/** The commands that only today's reader finds in the approved text, and those that only the reader of its day did. */
export const commandsReadAnew = memoize((approval: Approval): string[] => {
  const [shown, today] = [commandsOf(approval.contract), commandsOf(approvedDefinition(approval))];
  return [...surplus(today, shown, String), ...surplus(shown, today, String)];
});
