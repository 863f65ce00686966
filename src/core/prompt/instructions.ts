import { hasToFail, mustFail } from "../approval/definition";
import { groupBy } from "../common/collections";
import { listed } from "../common/text";
import { codeSpan } from "../task/commands";
import { nameOf } from "../task/item-number";
import type { Kind } from "../task/kinds";
import type { Snapshot } from "../verdict/snapshot";
import { section } from "./layout";
import { mayWork, mustAnswerFindings, mustRunFirst } from "./next-step";
import { needsAccess, type PromptSource } from "./options";

const FAILS_FIRST =
  "Once the checks pass, they are run again without your change, and with your new functions emptied. Each criterion needs a test that fails there, unless it is marked as passing before the change too, or its check runs no tests. So write the failing test first.";
const STILL_PASS = "The tests and their settings are also run as they were approved, and have to pass.";

const ONLY_PASS: Partial<Record<Kind, string>> = {
  tests: "The checks have to pass, with tests added or changed.",
  upgrade: "The checks only have to pass, so write no failing test. You may change dependencies.",
};

/** The criteria that have to name their tests, since they share a check. */
function unnamedCriteria({ definition, criteria }: Snapshot): number[] {
  const needFailure = criteria.filter(({ check }) => check && mustFail(definition, check));
  const sharing = [...groupBy(needFailure, ({ check }) => check?.command ?? "").values()].filter(
    (all) => all.length > 1,
  );
  return sharing.flat().flatMap(({ check, number }) => (check?.tests.length === 0 ? number : []));
}

/** Naming also sets a criterion apart from a test that failed before the task, and mends a name that picks none. */
const mayNameTests = (snapshot: Snapshot): boolean =>
  snapshot.definition.requiresProof &&
  (unnamedCriteria(snapshot).length > 0 ||
    snapshot.next.action === "write_failing_test" ||
    snapshot.criteria.some(({ state, run }) => state === "failed" && run?.failedBefore.length));

function proofLine({ snapshot }: PromptSource): string | false {
  const { definition, criteria } = snapshot;
  const { kind, requiresProof } = definition;
  if (!requiresProof || !criteria.some(({ check }) => check)) return false;
  const demand = hasToFail(definition)
    ? FAILS_FIRST
    : (ONLY_PASS[kind ?? "fix"] ?? "The checks only have to pass, so write no failing test.");
  return `${kind ? `The task's kind is ${kind}. ` : ""}${demand} ${STILL_PASS}`;
}

function namingLine({ snapshot, file }: PromptSource, hasAccess: boolean): string | false {
  const numbers = snapshot.definition.requiresProof ? unnamedCriteria(snapshot).map(String) : [];
  if (numbers.length === 0) return false;
  const who =
    numbers.length > 1
      ? `Criteria ${listed(numbers, 6)} share a check`
      : `Criterion ${listed(numbers)} shares its check`;
  const how = hasAccess ? "" : ` In ${file}, put "- tests: \`a part of the name\`" under its check.`;
  return `${who}, so give each a test of its own, and name it before you run the checks.${how} That needs no approval.`;
}

const RULES =
  "Do not edit the goal, criteria, checks or limits, and do not weaken a test. Adding a test that fails first is not a failed attempt. A tick proves nothing: the task is done only when every criterion has passed its check or is confirmed by a person.";

const IN_LOOP =
  "Nobody reads along or answers questions. When you stop, the checks are run, and they alone decide whether you are done.";

const FINDINGS = [
  "The checks pass, but the findings above keep the task from being done. Fix each, and meet the criteria without it.",
  "Leave alone what was already there at approval. If a finding is wrong or the change is needed, keep it and say why: the user then decides.",
];

const CHECKLIST_RULES = "Do not reword or remove the goal or an item, and do not weaken a test.";

/** Some agents leave the descriptions of MCP tools out of their requests, so the prompt names them. */
function toolsLine({ snapshot, plan }: PromptSource): string {
  const uses = [
    snapshot.hasCommands && "task_run runs the checks",
    `task_claim ticks a criterion${plan.steps.length > 0 ? " or a step" : ""}${mayNameTests(snapshot) ? " and names a criterion's tests" : ""}`,
    "task_attempt records a failed attempt",
    "task_note sets the next step or stops to ask the user",
  ];
  return `Use the taskstate MCP tools: ${uses.filter(Boolean).join(", ")}.`;
}

function commandLines(command: string, { snapshot, plan, chosen }: PromptSource): (string | false)[] {
  const line = (what: string, words: string): string => `- ${what}: ${codeSpan(`${command} ${words}`)}`;
  const numberOf = (field: string): string =>
    chosen?.field === field && chosen.children.length === 0 ? `${chosen.number}` : "N";
  return [
    snapshot.hasCommands && line("Run the checks", "run"),
    chosen?.field !== "steps" && line("Tick a criterion", `tick ${numberOf("criteria")}`),
    mayNameTests(snapshot) &&
      line("Name a criterion's tests", `tick ${numberOf("criteria")} --tests "a part of their names"`),
    plan.steps.length > 0 && chosen?.field !== "criteria" && line("Tick a step", `tick --step ${numberOf("steps")}`),
    line("Record a failed attempt", 'attempt --change "what you tried"'),
    line("Stop to ask the user", 'note --hand-back "why"'),
    plan.criteria.some(({ box }) => box.id) &&
      !chosen &&
      "N is the number before the brackets above, not an item's id.",
    // Only a Windows path is in double quotes, and PowerShell would take it for a string.
    command.startsWith('"') && "In PowerShell, put `&` before each of these.",
  ];
}

function accessSection(source: PromptSource): string[] {
  const { hasTools = false, command } = source.access ?? {};
  if (!needsAccess(source.snapshot) || (!hasTools && !command)) return [];
  return section("How to record your work", [
    source.snapshot.hasCommands && "Run the checks only in this way, or neither a pass nor a failed attempt counts.",
    hasTools && toolsLine(source),
    hasTools && command !== undefined && "If you do not have those tools:",
    ...(command ? commandLines(command, source) : []),
  ]);
}

function howToTest({ snapshot }: PromptSource): string {
  if (!snapshot.hasCommands) return "Test the change";
  return snapshot.approvalState === "unapproved" && snapshot.next.action === "approve"
    ? "Rerun the checks (no person has approved them yet, so ask first)"
    : "Rerun the checks";
}

function workLines(source: PromptSource): (string | false)[] {
  const { snapshot, file, chosen, access } = source;
  const hasAccess = needsAccess(snapshot) && (access?.hasTools === true || access?.command !== undefined);
  const usesFile = !hasAccess && snapshot.listFormat === null;
  const steps = [
    "Restate the goal in one sentence.",
    "Read the diff before you edit.",
    mustRunFirst(snapshot) && "Run the checks before any edit, since some results are for older code.",
    "Make one change that is not a failed attempt.",
    `${howToTest(source)} and report the exact result. If a fix failed, record it${usesFile ? ` under failed attempts in ${file}` : ""}.`,
    snapshot.checklist && (hasAccess ? "Tick what is done." : `Tick what is done in ${file}.`),
    chosen !== undefined && `Work only on ${nameOf(chosen)}. When it is done, stop: do not go on to another.`,
  ];
  return [
    ...steps.filter((step) => step !== false).map((step, index) => `${index + 1}. ${step}`),
    proofLine(source),
    namingLine(source, hasAccess),
    snapshot.checklist ? CHECKLIST_RULES : RULES,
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
  if (ended || next.action === "finish")
    return whatToDo("Make no edit. Restate the goal and report what was changed and how it was proven.");
  if (mustAnswerFindings(source)) return [...whatToDo(...FINDINGS, RULES), ...accessSection(source)];
  if (mayWork(snapshot)) return [...whatToDo(...workLines(source)), ...accessSection(source)];
  if (checklist) return whatToDo("Everything is ticked. Make no edit. Restate the goal and report what was changed.");
  return whatToDo(
    "Only a person can move this task on. Make no edit.",
    "Restate the goal, then report what changed, the exact results, what remains, and the decision that you need.",
  );
}
