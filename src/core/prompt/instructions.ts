import { hasToFail, mustFail, onlyHasToPass } from "../approval/definition";
import { groupBy } from "../common/collections";
import { numberRanges } from "../common/text";
import { codeSpan } from "../task/commands";
import { nameOf } from "../task/item-number";
import { changesBehaviour, type Kind } from "../task/kinds";
import type { Snapshot } from "../verdict/snapshot";
import { section } from "./layout";
import { mayWork, mustAnswerFindings } from "./next-step";
import { needsAccess, type PromptSource } from "./options";
import { descendantsOf, isOpen } from "./plan";

const TESTS_FIRST = "A criterion is proven by a test that fails without your change, and that needs your new code.";
const OLD_TESTS = "Update an old test where a criterion makes it obsolete, and weaken none only to get a pass.";
const SAME_TESTS = "No new test is needed. Change an old one only where the work requires it.";

/** How to go about each kind of task, and what it has to show. */
const ADVICE: Record<Kind, { work: string; proof: string }> = {
  fix: { work: "Show the bug in a failing test, then fix it.", proof: `${TESTS_FIRST} ${OLD_TESTS}` },
  feature: { work: "Build what the criteria ask for, with its tests.", proof: `${TESTS_FIRST} ${OLD_TESTS}` },
  refactor: { work: "It is a refactor: make the change, and keep the behaviour as it is.", proof: SAME_TESTS },
  docs: { work: "Write the docs, and leave the code as it is.", proof: "The checks only have to pass." },
  chore: { work: "It is a chore: make the change.", proof: `The checks only have to pass. ${SAME_TESTS}` },
  upgrade: {
    work: "Change the dependencies, and mend what that breaks.",
    proof: `The checks only have to pass. ${SAME_TESTS}`,
  },
  tests: { work: "Add the tests, and leave the code as it is.", proof: "They have to pass on today's code." },
};

const ANY_WORK = "Make the change that the criteria ask for.";

/** The criteria that have to name their tests, since they share a check, or the code with another task. */
function unnamedCriteria({ definition, criteria, sharesChanges }: Snapshot): number[] {
  const needFailure = criteria.filter(({ check }) => check && mustFail(definition, check));
  const sharing = [...groupBy(needFailure, ({ check }) => check?.command ?? "").values()].filter(
    (all) => all.length > 1 || sharesChanges,
  );
  return sharing.flat().flatMap(({ check, number }) => (check?.tests.length === 0 ? number : []));
}

/** Naming also sets a criterion apart from a test that failed before the task, and mends a name that picks none. */
const mayNameTests = (snapshot: Snapshot): boolean =>
  snapshot.definition.requiresProof &&
  (unnamedCriteria(snapshot).length > 0 ||
    snapshot.next.action === "write_failing_test" ||
    snapshot.criteria.some(({ state, run }) => state === "failed" && run?.failedBefore.length));

function proofLine({ definition, criteria }: Snapshot): string {
  const { kind, requiresProof } = definition;
  const isProven = requiresProof && criteria.some(({ check }) => check);
  return isProven && (hasToFail(definition) || !changesBehaviour(kind)) ? ADVICE[kind ?? "fix"].proof : OLD_TESTS;
}

function namingLine({ snapshot, file }: PromptSource, hasAccess: boolean): string | false {
  const numbers = snapshot.definition.requiresProof ? unnamedCriteria(snapshot) : [];
  if (numbers.length === 0) return false;
  const who = numbers.length > 1 ? `Each of criteria ${numberRanges(numbers)}` : `Criterion ${numbers.join()}`;
  const how = hasAccess ? "as below" : `with "- tests: \`a part of the name\`" under its check in ${file}`;
  const why = snapshot.sharesChanges ? "another task shares this checkout" : "the check is shared";
  return `${who} needs a test of its own, since ${why}. Before you run the checks, say which test is whose, ${how}.`;
}

const RULES = "Do not edit the goal, criteria, checks or limits.";

const IN_LOOP =
  "Nobody reads along. When you stop, the checks are run, and saying that you are done counts for nothing.";

const FINDINGS =
  "The checks pass. Undo each finding that the task does not need. If it does need one, keep it and say why in a note: the user decides in the review. Leave alone what was already there at approval.";

const CHECKLIST_RULES = "Do not reword or remove the goal or an item, and do not weaken a test.";

/** Where the checks only have to pass, they cannot tell this task's work from another's. */
const mustSayItIsDone = ({ definition, sharesChanges }: Snapshot): boolean =>
  sharesChanges && onlyHasToPass(definition);

/** A pass ticks a criterion that has a check. */
const hasCriterionToTick = ({ snapshot, plan, chosen }: PromptSource): boolean =>
  (chosen ? [chosen, ...descendantsOf(chosen)] : plan.criteria).some(
    (item) =>
      item.criterion && isOpen(item) && (!item.criterion.check || snapshot.checklist || mustSayItIsDone(snapshot)),
  );

const whichToTick = ({ snapshot }: PromptSource): string =>
  mustSayItIsDone(snapshot) ? "a criterion whose work is done" : "a criterion that has no check";

const hasStepToTick = ({ plan, chosen }: PromptSource): boolean =>
  chosen?.field !== "criteria" && plan.steps.some(isOpen);

/** Some agents leave the descriptions of MCP tools out of their requests, so the prompt names them. */
function toolsLine(source: PromptSource): string {
  const { snapshot } = source;
  const claims = [
    hasCriterionToTick(source) && `ticks ${whichToTick(source)}`,
    hasStepToTick(source) && "ticks a step",
    mayNameTests(snapshot) && "names a criterion's tests",
  ].filter(Boolean);
  const uses = [
    snapshot.hasCommands && "task_run runs the checks",
    claims.length > 0 && `task_claim ${claims.join(" or ")}`,
    "task_attempt records a fix that you gave up",
    "task_note leaves a note, sets the next step or stops to ask the user",
  ];
  return `Use the taskstate MCP tools: ${uses.filter(Boolean).join("; ")}.`;
}

function commandLines(command: string, source: PromptSource): (string | false)[] {
  const { snapshot, plan, chosen } = source;
  const line = (what: string, words: string): string => `- ${what}: ${codeSpan(`${command} ${words}`)}`;
  const numberOf = (field: string): string =>
    chosen?.field === field && chosen.children.length === 0 ? `${chosen.number}` : "N";
  const ticks = [
    hasCriterionToTick(source) && line(`Tick ${whichToTick(source)}`, `tick ${numberOf("criteria")}`),
    mayNameTests(snapshot) &&
      line("Name a criterion's tests", `tick ${numberOf("criteria")} --tests "a part of their names"`),
    hasStepToTick(source) && line("Tick a step", `tick --step ${numberOf("steps")}`),
  ].filter(Boolean);
  return [
    snapshot.hasCommands && line("Run the checks", "run"),
    ...ticks,
    line("Leave a note for the reviewer and the next agent", 'note "what you decided, and why"'),
    line("Set the next step, if you stop early", 'note --next "what is left"'),
    line("Record a fix that you gave up", 'attempt --change "what you tried"'),
    line("Stop to ask the user", 'note --hand-back "your question"'),
    ticks.length > 0 &&
      plan.criteria.some(({ box }) => box.id) &&
      !chosen &&
      "N is the number before the brackets above, not an item's id.",
    // Only a Windows path is in double quotes, and PowerShell would take it for a string.
    command.startsWith('"') && "In PowerShell, put `&` before each of these.",
  ];
}

function accessSection(source: PromptSource): string[] {
  const { hasTools = false, command, mayRun } = source.access ?? {};
  if (!needsAccess(source.snapshot) || (!hasTools && !command)) return [];
  return section("How to record your work", [
    hasTools && toolsLine(source),
    hasTools && command !== undefined && "If you do not have those tools:",
    ...(command ? commandLines(command, source) : []),
    mayRun,
  ]);
}

function howToTest({ snapshot }: PromptSource, hasAccess: boolean): string {
  if (!snapshot.hasCommands) return "Test the change, and report the exact result.";
  if (snapshot.next.action === "approve")
    return "Test the change. No person has approved the checks yet, so ask first before you run them.";
  if (!hasAccess) return "Rerun the checks, and report the exact result.";
  return "Test by yourself as often as you like. Once you believe in the work, run the checks as below and report the exact result. Only that run counts, as a pass or as an attempt.";
}

function workLines(source: PromptSource): (string | false)[] {
  const { snapshot, file, chosen, access } = source;
  const { checklist, definition, changes, listFormat } = snapshot;
  const hasAccess = needsAccess(snapshot) && (access?.hasTools === true || access?.command !== undefined);
  const steps = [
    `Restate the goal in one sentence${changes.length > 0 ? ", and read the diff before you edit" : ""}.`,
    definition.kind && (changes.length === 0 || definition.kind !== "fix") ? ADVICE[definition.kind].work : ANY_WORK,
    !checklist &&
      mustSayItIsDone(snapshot) &&
      `Tick what is done${hasAccess ? "" : ` in ${file}`}, since the checks cannot tell this task's work from another's.`,
    howToTest(source, hasAccess),
    !hasAccess && listFormat === null && `If you give up a fix, record it under failed attempts in ${file}.`,
    checklist && (hasAccess ? "Tick what is done." : `Tick what is done in ${file}.`),
    chosen !== undefined && `Work only on ${nameOf(chosen)}. When it is done, stop: do not go on to another.`,
  ];
  return [
    ...steps.filter((step) => step !== false).map((step, index) => `${index + 1}. ${step}`),
    !checklist && proofLine(snapshot),
    namingLine(source, hasAccess),
    checklist ? CHECKLIST_RULES : RULES,
    Boolean(access?.isInLoop) && IN_LOOP,
  ];
}

export function instructionSections(source: PromptSource): string[] {
  const { snapshot } = source;
  const { ended, next, sentBack, checklist } = snapshot;
  const whatToDo = (...lines: (string | false)[]): string[] => section("What to do", lines);
  if (!ended && next.action === "finish" && sentBack)
    return [
      ...whatToDo(
        "Read the diff. If it does not yet answer what the user asks at the top, change it and run the checks.",
        "Then report how the change answers them, and how it was proven.",
      ),
      ...accessSection(source),
    ];
  if (snapshot.changedSinceFinish)
    return whatToDo("Make no edit. Tell the user that the code has changed since they finished the task.");
  if (ended || next.action === "finish")
    return whatToDo("Make no edit. Restate the goal and report what was changed and how it was proven.");
  if (mustAnswerFindings(source)) return [...whatToDo(FINDINGS, RULES), ...accessSection(source)];
  if (mayWork(snapshot)) return [...whatToDo(...workLines(source)), ...accessSection(source)];
  if (checklist) return whatToDo("Everything is ticked. Make no edit. Restate the goal and report what was changed.");
  return whatToDo(
    "Only a person can move this task on. Make no edit.",
    "Restate the goal, then report what changed, the exact results, what remains, and the decision that you need.",
  );
}
