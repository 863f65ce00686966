import { codeSpan } from "../task/commands";
import { nameOf } from "../task/item-number";
import { section } from "./layout";
import { mayWork, mustAnswerFindings, mustRunFirst } from "./next-step";
import { needsAccess, type PromptSource } from "./options";

const PROOF =
  "Proof is required. Once the checks pass, each is run without your change and has to fail there, unless it is marked as passing before the change too. The tests are also run as they were approved, and have to pass. So write the failing test first.";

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
    plan.steps.length > 0 ? "task_claim ticks a criterion or a step" : "task_claim ticks a criterion",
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
    snapshot.definition.requiresProof && PROOF,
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
