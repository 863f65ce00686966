import { memoize, surplus } from "../common/collections";
import type { Approval } from "../history/events";
import type { Task } from "../task/model";
import { readTask } from "../task/read";
import { commandsOf, definitionOf, wordsIn, type Definition } from "./definition";

// An approval means its text, as today's reader reads it. So a release that reads more of a file leaves an untouched task
// approved. Only a command needs more than that: it runs if it was shown.

const approvedReading = memoize(({ source }: Approval) => {
  const { task, list } = readTask(source);
  return { task, isList: list !== undefined };
});

/** The task as its file was at an approval. */
export const approvedTask = (approval: Approval): Task => approvedReading(approval).task;

/** Another tool's list holds earlier work too. What was passing at the `first` approval only has to go on passing. */
export function withEarlierItemsAsGuards(definition: Definition, first: Approval): Definition {
  const { task, isList } = approvedReading(first);
  const passing = new Set(isList ? task.criteria.flatMap(({ checked, text }) => (checked ? wordsIn(text) : [])) : []);
  if (passing.size === 0) return definition;
  const criteria = definition.criteria.map((each) =>
    each.check && passing.has(wordsIn(each.text)) ? { ...each, guard: true } : each,
  );
  return criteria.some(({ check, guard }) => check && !guard) ? { ...definition, criteria } : definition;
}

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
