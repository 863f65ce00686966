import { Argument, type Command } from "commander";
import {
  attemptText,
  changeLabel,
  demandOf,
  isSingleField,
  kindIn,
  KINDS,
  reflow,
  sentence,
  TaskError,
  unknownKind,
  valuesOf,
  visible,
  type Edit,
  type EditableField,
  type TaskService,
  type Values,
} from "../../core";
import { consent, refuseAgents } from "./ask";
import { repeatable, serviceFor, wholeNumber } from "./options";
import { say } from "./terminal";

/** What can be edited, by the words of the task file. */
const FIELDS = {
  title: "title",
  goal: "goal",
  kind: "kind",
  proof: "proof",
  limit: "maxAttempts",
  "next-step": "nextStep",
  criterion: "criteria",
  step: "steps",
  check: "verification",
  constraint: "constraints",
  "stop-when": "stopWhen",
  blocker: "blockers",
  allow: "allow",
  forbid: "forbid",
  inputs: "inputs",
  "test-files": "testFiles",
  junit: "junit",
  attempt: "failedAttempts",
} as const;

interface Options {
  check?: string;
  tests?: string[];
  guard?: boolean;
  result?: string;
  move?: number;
  remove?: boolean;
  yes?: boolean;
}

const ONLY_FOR: Record<string, (keyof typeof FIELDS)[]> = {
  check: ["criterion"],
  tests: ["criterion"],
  guard: ["criterion"],
  result: ["attempt"],
  move: ["criterion", "step"],
};

async function editSetting(
  service: TaskService,
  field: "kind" | "proof",
  word: string,
  options: Options,
): Promise<string> {
  if (!word) throw new TaskError(field === "kind" ? `Give a kind: ${KINDS.join(", ")}.` : 'Give "required" or "off".');
  const kind = kindIn(word);
  if (field === "kind" && !kind) throw new TaskError(unknownKind(word));
  if (field === "proof" && !/^(?:required|off)$/.test(word)) throw new TaskError('Give "required" or "off".');
  const text = field === "kind" && kind ? kind : word;
  const effect = field === "kind" && kind ? ` ${demandOf(kind)}` : "";
  await consent(`Set the ${field} to ${text}?${effect}`, options);
  await service.editing.apply(`${sentence(field)} changed`, () => [{ kind: "setText", field, text }]);
  return `The ${field} is now ${text}.${effect}`;
}

/** The items of a field. Failed attempts that only the history knows come after those in the file. */
async function itemsOf(service: TaskService, field: EditableField): Promise<(Values & { run?: number | null })[]> {
  const inFile = valuesOf(service.task(), field);
  if (field !== "failedAttempts") return inFile;
  const others = (await service.snapshot()).failedAttempts.filter(({ origin }) => origin !== "file").map(attemptText);
  return [...inFile, ...others.map(({ change, result, run }) => ({ text: change, detail: result ?? "", run }))];
}

async function editItem(
  service: TaskService,
  field: EditableField,
  words: string[],
  options: Options,
): Promise<string> {
  const { check, tests, guard, result, move, remove } = options;
  const items = await itemsOf(service, field);
  const hasNumber = !isSingleField(field) && /^\d+$/.test(words[0] ?? "");
  const text = words.slice(hasNumber ? 1 : 0).join(" ");
  let index = isSingleField(field) ? 0 : items.length;
  if (hasNumber) index = Number(words[0]) - 1;
  const was = items[index] ?? null;
  if (hasNumber && !was) throw new TaskError(`There is no number ${words[0]}; the task has ${items.length} of these.`);
  if (!text && [check, tests, guard, result, move, remove].every((option) => option === undefined))
    return (
      items.map((item, at) => `${isSingleField(field) ? "" : `${at + 1}. `}${reflow(item.text)}`).join("\n") ||
      "There is none."
    );
  if (!was && (remove || !text))
    throw new TaskError(isSingleField(field) ? "There is none." : "Give the item's number, or the words of a new one.");
  if (move !== undefined && (!was || text || (check ?? remove) !== undefined))
    throw new TaskError("Move an item by itself: give only its number and --move.");

  const to = remove ? null : { text: text || (was?.text ?? ""), detail: check ?? result ?? was?.detail ?? "" };
  if (!to?.detail && (tests ?? guard) !== undefined)
    throw new TaskError("Only a criterion with a check has tests or is a guard. Add --check.");
  const change = { field, index, was, to, moveTo: move && move - 1 };
  say(
    [to ?? was]
      .flatMap((item) => [item?.text, item?.detail])
      .filter(Boolean)
      .map((line) => visible(line ?? ""))
      .join("\n  "),
  );
  await consent(remove ? "Remove this?" : "Save this?", options);
  if (was?.run !== undefined && to) throw new TaskError("That attempt is not in the file, so it can only be removed.");
  if (was?.run !== undefined) await service.editing.dismissAttempt(was.text, was.run);
  else await service.editing.change(change);
  const { criteria } = service.task();
  const at = was ? index : criteria.findLastIndex((criterion) => reflow(criterion.text) === reflow(text));
  const edits: Edit[] = [
    ...(tests ? [{ kind: "setTests", field: "criteria", index: at, tests: tests.filter(Boolean) } as const] : []),
    ...(guard === undefined ? [] : [{ kind: "setGuard", field: "criteria", index: at, guard } as const]),
  ];
  if (edits.length > 0) await service.editing.apply("Criterion changed", () => edits);
  return `${changeLabel(change)}.`;
}

async function edit(name: keyof typeof FIELDS, words: string[], options: Options, command: Command): Promise<void> {
  refuseAgents();
  for (const [option, names] of Object.entries(ONLY_FOR))
    if (option in options && !names.includes(name))
      throw new TaskError(`--${option} is only for: ${names.join(", ")}.`);
  const service = await serviceFor(command);
  if (service.isArchived) throw new TaskError("This is a past task, which can only be read.");
  const field = FIELDS[name];
  const isSetting = field === "kind" || field === "proof";
  say(
    await (isSetting
      ? editSetting(service, field, words.join(" "), options)
      : editItem(service, field, words, options)),
  );
  if (service.history().status.approvalState === "changed")
    say('The file also has changes that nobody approved. Review them with "taskstate approve".');
}

const EXAMPLES = `
Examples:
  taskstate edit criterion                    list them, with their numbers
  taskstate edit criterion "It sorts" --check "npm test"
  taskstate edit criterion 2 --tests "sorts by date"
  taskstate edit allow "src/**"
  taskstate edit limit 5
  taskstate edit attempt 1 --remove`;

export function addEditCommand(program: Command): void {
  program
    .command("edit")
    .description("change the task yourself, which needs no second approval")
    .addArgument(new Argument("<what>", "the part of the task").choices(Object.keys(FIELDS)))
    .argument("[words...]", "the new words; in a list, a number first picks the item to change")
    .option("--check <command>", 'a criterion\'s check, or "" for none')
    .option("--tests <name>", 'a part of the names of its tests, or "" for none; may be repeated', repeatable(String))
    .option("--guard", "it only has to go on passing")
    .option("--no-guard", "it has to fail without the change")
    .option("--result <text>", "what came of a failed attempt")
    .option("--move <n>", "give a criterion or a step this number", wholeNumber)
    .option("--remove", "take it out")
    .option("-y, --yes", "do not ask")
    .addHelpText("after", EXAMPLES)
    .action(edit);
}
