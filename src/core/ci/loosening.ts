import { commandsOf, type Definition, type DefinitionList, type Difference } from "../approval/definition";
import { changesBehaviour } from "../task/kinds";

const withoutExceptions = (globs: string[]): string[] => globs.filter((glob) => !glob.startsWith("!"));

function listLoosens(
  isAdded: boolean,
  list: DefinitionList | "criteria",
  text: string,
  from: Definition,
  to: Definition,
): boolean {
  // A list of globs matches more once it gains `src/**`, or loses `!src/old`.
  const widens = isAdded !== text.startsWith("!");
  switch (list) {
    case "criteria":
    case "constraints":
    case "stopWhen":
      return !isAdded;
    case "verification":
      return !isAdded && !commandsOf(to).includes(text);
    case "forbid":
      return !widens;
    case "allow":
      // With no allowed path, every path is allowed.
      return from.allow.length > 0 && (widens || withoutExceptions(to.allow).length === 0);
    case "inputs":
      return to.inputs.length > 0 && (!widens || from.inputs.length === 0);
    case "testFiles":
    case "junit":
      // These decide what does the judging, in either direction.
      return true;
  }
}

/** Whether a difference may let through work that the earlier definition refused. What cannot be told counts. */
export function loosens(difference: Difference, from: Definition, to: Definition): boolean {
  switch (difference.code) {
    case "added":
    case "removed":
      return listLoosens(difference.code === "added", difference.list, difference.text, from, to);
    case "goal_rewritten":
      return from.goal !== null;
    case "check_changed":
      return difference.from !== null;
    case "tests_changed":
      return !difference.from.every((name) => difference.to.includes(name));
    case "guard_changed":
      return difference.to;
    case "proof_changed":
      return !difference.to;
    case "kind_changed":
      return !changesBehaviour(difference.to);
    case "limit_changed":
      return (difference.to ?? Infinity) > (difference.from ?? Infinity);
    default:
      return true;
  }
}
