import { TaskError } from "../common/errors";
import { clip } from "../common/text";
import { nameOf } from "../task/item-number";
import { reflow } from "../task/model";
import type { Snapshot } from "../verdict/snapshot";
import { titleOf } from "../verdict/wording";
import { disputesSection } from "./disputes";
import { attemptsSection, attemptSummaries } from "./failed-attempts";
import { bestAllowance, PROMPT_BYTES, type Allowance } from "./fit";
import { instructionSections } from "./instructions";
import { bytesOf, clipBytes, MaskedTexts } from "./layout";
import { listingOf, listSections } from "./lists";
import { answersSection, descriptionSection, notesSections, planSection } from "./memory";
import { nextStepOf } from "./next-step";
import { ONLY_IF_ASKED, openingLine, withoutOrders } from "./opening";
import type { PromptOptions, PromptSource } from "./options";
import { planOf } from "./plan";
import { ruleSections, rulesOf } from "./rules";
import {
  differencesSection,
  findingsSection,
  otherChecksSection,
  repositorySection,
  runsSection,
  sentBackSection,
  statusSections,
} from "./state";

const NEXT_STEP = "\n\n## Next step\n";

function sourceOf(snapshot: Snapshot, options: PromptOptions): PromptSource {
  const { only, mask } = options;
  const plan = planOf(snapshot);
  const chosen = only && plan[only.field][only.number - 1];
  if (only && !chosen) throw new TaskError(`There is no ${nameOf(only)}; the task has ${plan[only.field].length}.`);
  return { ...options, snapshot, plan, chosen, texts: new MaskedTexts(mask) };
}

/** Paths are never clipped, so paths of thousands of bytes can leave even the barest prompt too long. */
function withinLimit(prompt: string): string {
  if (bytesOf(prompt) <= PROMPT_BYTES) return prompt;
  const at = prompt.lastIndexOf(NEXT_STEP);
  const end = `\nThis is cut short. Read the task file before anything else.${clipBytes(prompt.slice(at, -1), 1000)}\n`;
  return clipBytes(prompt.slice(0, at), PROMPT_BYTES - bytesOf(end)) + end;
}

/** A reason for sending back and the goal come first, and the one next step last, since models lose the middle. */
export function restartPrompt(snapshot: Snapshot, options: PromptOptions): string {
  const source = sourceOf(snapshot, options);
  const { texts, file, mask } = source;
  const next = nextStepOf(source);
  const listing = listingOf(source, next.item);
  const rules = rulesOf(source);
  const attempts = attemptSummaries(source);
  const isUnasked = source.access?.isUnasked ?? false;
  const repeatsGoal = reflow(snapshot.definition.goal ?? "").replace(/\.$/, "") === titleOf(snapshot);
  const instructions = instructionSections(source).map((text) => (isUnasked ? withoutOrders(text) : text));

  const compose = (allowance: Allowance): string => {
    const { detail } = allowance;
    const { goal, constraints, stopWhen } = ruleSections(rules, source, allowance.rulesBytes);
    const sections = [
      ...sentBackSection(source, detail),
      goal,
      openingLine(repeatsGoal ? undefined : texts.line(titleOf(snapshot), detail.textBytes), file, isUnasked),
      ...planSection(source),
      ...descriptionSection(source, detail),
      ...constraints,
      ...listSections(listing.items.slice(0, allowance.items), source, allowance),
      ...otherChecksSection(source, detail),
      ...stopWhen,
      ...differencesSection(source, detail),
      ...answersSection(source, detail),
      ...notesSections(source, detail),
      ...repositorySection(source, detail),
      ...disputesSection(source, detail),
      ...findingsSection(source, detail),
      ...runsSection(source, detail),
      ...attemptsSection(attempts, source, detail),
      ...statusSections(source, detail),
      ...instructions,
    ];
    const step = next.parts.map((part) => texts.line(part, detail.textBytes * 3)).join(" ");
    const prompt = `${sections.join("\n\n")}${NEXT_STEP}${isUnasked ? ONLY_IF_ASKED : ""}${step}\n`;
    // Each part is masked already. This is for a secret that shows only once they are joined, and it can add bytes.
    return prompt.length > PROMPT_BYTES ? prompt : mask(prompt);
  };
  return withinLimit(mask(compose(bestAllowance(compose, listing.open, listing.items.length))));
}

/** In place of the restart prompt. It leaves out the goal and the rules, which no longer bind anyone. */
export function endedElsewherePrompt(snapshot: Snapshot, file: string): string {
  const how = snapshot.ended?.how === "finish" ? "finished" : "cancelled";
  return [
    "# This task has ended",
    `${clip(file, 1000)} says that "${clip(reflow(titleOf(snapshot)), 200)}" was ${how}. That happened elsewhere, and nothing of it was verified here.`,
    "## Next step\nStop. Do not resume this task, and make no edit for it. Ask the user what to work on.\n",
  ].join("\n\n");
}
