import { clip, listed, numberRanges, sentence } from "../common/text";
import { findingsForAgent } from "../loop/next-move";
import { codeSpan } from "../task/commands";
import { nameOf } from "../task/item-number";
import { changesBehaviour } from "../task/kinds";
import type { Snapshot } from "../verdict/snapshot";
import { withId } from "../verdict/wording";
import type { PromptSource } from "./options";
import { canStart, descendantsOf, isOpen, nextAmong, type PlanItem } from "./plan";

/** A prompt that a person pastes before approving, or before writing criteria, is still a request to work. */
export function mayWork({ next, verdict, checklist, ended, task }: Snapshot): boolean {
  if (next.actor === "agent") return true;
  // The judge goes by the criteria alone, and a checklist has nothing but its ticks.
  if (checklist && !ended && task.steps.some(({ checked }) => !checked)) return true;
  return verdict === "in_progress" && (next.action === "approve" || next.action === "add_criteria");
}

export const mustAnswerFindings = ({ snapshot, access }: PromptSource): boolean =>
  Boolean(access?.isInLoop) && findingsForAgent(snapshot).length > 0;

/** A result from before the latest edit may send the agent after a fault that is gone, or hide a new one. */
function hasOutdatedResult({ criteria, verification, next }: Snapshot): boolean {
  return next.actor === "agent" && [...criteria, ...verification].some(({ run, isCurrent }) => run && !isCurrent);
}

export interface NextStep {
  /** Each part is users' text or about it, and is clipped by itself, so that a long one cannot push out the last. */
  parts: string[];
  /** The item that has to be listed for it. */
  item?: PlanItem;
}

const STOP = "After that, stop and report.";

const withFullStop = (text: string): string => (/[.!?。！？]\s*$/.test(text) ? text : `${text}.`);

function howToEnd({ criterion }: PlanItem): string[] {
  if (!criterion) return ["Then tick it."];
  return criterion.check ? [] : ["It has no check, so tick it once it is done. The user judges it in the review."];
}

/** "Step 1: Write the test" says little without its task. */
const groupOf = ({ box }: PlanItem): string => (box.group ? `, under "${clip(box.group, 120)}"` : "");

function workOn(item: PlanItem): NextStep {
  const verb = item.criterion ? "Meet" : "Do";
  const within = item.parent ? `, part of ${nameOf(item.parent)}` : groupOf(item);
  return { parts: [`${verb} ${nameOf(item)}${within}: ${withFullStop(withId(item.box))}`, ...howToEnd(item)], item };
}

function workOnChosen(item: PlanItem): NextStep {
  const nested = descendantsOf(item).filter(isOpen);
  if (!isOpen(item) && nested.length === 0) {
    const ask = `${sentence(nameOf(item))} is ticked or has passed. See that it holds, and mend it only if it does not:`;
    return { parts: [`${ask} ${withFullStop(withId(item.box))}`, STOP], item };
  }
  const start = nextAmong(nested);
  const waits = listed(item.waitsFor.map(nameOf));
  return {
    parts: [
      `${item.criterion ? "Meet" : "Do"} only ${nameOf(item)}${groupOf(item)}: ${withFullStop(withId(item.box))}`,
      ...(start ? [`Start with ${nameOf(start)}, which is part of it.`] : []),
      ...(waits ? [`It waits for ${waits}, so stop and say so if it cannot be done yet.`] : []),
      ...howToEnd(item),
      STOP,
    ],
    item,
  };
}

function plannedWork({ snapshot, plan }: PromptSource): NextStep | undefined {
  const step = nextAmong(plan.steps);
  const written = snapshot.task.nextStep?.text;
  return written === undefined ? step && workOn(step) : { parts: [written], item: step ?? nextAmong(plan.criteria) };
}

function openWork(source: PromptSource): NextStep | undefined {
  const { snapshot, plan } = source;
  const planned = plannedWork(source);
  const failed = plan.criteria.filter(({ criterion }) => criterion?.state === "failed");
  // Where criteria share a run, its failure is one criterion's only if that criterion's own tests fail.
  const own = failed.find(({ criterion }) => criterion?.ownTests?.code === "failed");
  if (own) {
    const earlierPlan = planned ? ["The plan was:", ...planned.parts] : [];
    return {
      parts: [`Meet ${nameOf(own)}, whose test fails: ${withFullStop(withId(own.box))}`, ...earlierPlan],
      item: own,
    };
  }
  const red = failed.find(({ criterion }) => criterion?.run?.failedBefore.length && snapshot.changes.length > 0);
  if (red)
    return {
      parts: [
        `What still fails for ${nameOf(red)} failed before the task too. If the criterion is about it, fix it. If not, name the criterion's own tests.`,
      ],
      item: red,
    };
  if (planned) return planned;
  const failingCommand = snapshot.verification.find(({ state }) => state === "failed");
  if (failingCommand && failed.length === 0) return { parts: [`Make ${codeSpan(failingCommand.command)} pass.`] };
  // A check that is run before its turn fails too, so what waits for other work does not come first.
  const failing = nextAmong(failed.flatMap((item) => [item, ...descendantsOf(item)]));
  const item = failing && canStart(failing) ? failing : nextAmong(plan.criteria);
  const hasOthers = plan.criteria.some((other) => other !== item && isOpen(other));
  const step = item && workOn(item);
  return step && hasOthers && !snapshot.listFormat
    ? { ...step, parts: [...step.parts, "Then go on to the others."] }
    : step;
}

function work(source: PromptSource): NextStep | undefined {
  const { snapshot, chosen } = source;
  const { next, reasons } = snapshot;
  if (chosen) return workOnChosen(chosen);
  if (next.action === "answer_send_back")
    return {
      parts: [
        "Change the work as the user asks at the top, then run the checks.",
        "If you disagree, stop and tell the user why.",
      ],
    };
  if (next.action === "answer_dispute")
    return {
      parts: [
        "Add the second opinion's test as it is, fix the code so that it passes, and run the checks.",
        "If it asks for more than the criteria do, change nothing and say why in a note: the user then decides.",
      ],
    };
  if (next.action !== "write_failing_test") return openWork(source);
  const failsFirst = changesBehaviour(snapshot.definition.kind) ? " that fails without the change" : "";
  const numbers = reasons.flatMap((reason) => (reason.code === "needs_test" ? reason.criteria : []));
  const step = nextAmong(source.plan.steps);
  const planned = step && workOn(step);
  return {
    item: step,
    parts: [
      `Give ${numbers.length > 1 ? "each of criteria" : "criterion"} ${numberRanges(numbers)} a test of its own${failsFirst}, and make it pass.`,
      ...(failsFirst && snapshot.changes.length > 0
        ? ["If no behaviour is meant to change, stop and ask: only the user can change the task's kind."]
        : []),
      ...(planned?.parts ?? []),
    ],
  };
}

/** A tool's log of an item, such as Task Master's `details`, is not read, and often says how to go about it. */
function withPointerToEntry(step: NextStep | undefined, { snapshot, file }: PromptSource): NextStep | undefined {
  if (!step?.item?.criterion || !snapshot.listFormat) return step;
  const entry = `Its entry in ${file}, at line ${step.item.box.line}, may hold more notes.`;
  const end = step.parts.at(-1) === STOP ? -1 : step.parts.length;
  return { ...step, parts: step.parts.toSpliced(end, 0, entry) };
}

export function nextStepOf(source: PromptSource): NextStep {
  const { snapshot, chosen } = source;
  const { criteria, verification, next } = snapshot;
  if (next.action === "finish" && snapshot.sentBack)
    return { parts: ["Make sure that the change answers the user's words at the top, then report to them."] };
  if (mustAnswerFindings(source))
    return { parts: ["Undo or explain each finding above, and keep the checks passing."] };
  if (!mayWork(snapshot)) return { parts: ["Report to the user, and stop."] };

  const step = withPointerToEntry(work(source), source);
  if (next.action === "resolve_conflicts") {
    const resolve = "Resolve the merge conflicts, then run the checks.";
    return { parts: [resolve, ...(chosen && step ? ["Next:", ...step.parts] : [])] };
  }
  const hasRun = [...criteria, ...verification].some(({ run }) => run);
  const onlyRunIsLeft = next.action === "run_checks" && (!step || (hasRun && !chosen));
  if (!hasOutdatedResult(snapshot) && !onlyRunIsLeft) return step ?? { parts: ["Report where the task stands."] };
  // A failing run of work that is half done would cost an attempt.
  const run = step ? "Test the code as it is now, and run the checks if it is ready." : "Run the checks.";
  const lead = chosen || next.action === "answer_send_back" ? "Next:" : "If work remains:";
  return { parts: step ? [run, lead, ...step.parts] : [run], item: step?.item };
}
