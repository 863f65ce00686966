import { wordsIn, type DefinedCriterion } from "../approval/definition";
import { listed } from "../common/text";
import { codeSpan } from "../task/commands";
import { nameOf } from "../task/item-number";
import { forAgent, notesOn } from "../verdict/for-agent";
import type { ProvenResult } from "../verdict/snapshot";
import { outdatedText, STATE_LABELS, stateLabel, withId } from "../verdict/wording";
import { linesWithin } from "./layout";
import type { PromptSource } from "./options";
import { isInProgress, isOpen, type PlanItem } from "./plan";

const INDENT = "   ";

export function stateOf(result: ProvenResult): string {
  const { state, isCurrent, changed } = result;
  if ((state === "failed" || state === "setup_failed") && !isCurrent)
    return `${STATE_LABELS[state]}, before the latest edit`;
  return state === "stale" ? outdatedText(changed) : stateLabel(result);
}

function labelOf(item: PlanItem, { snapshot, texts }: PromptSource): string {
  const { box, criterion, approved } = item;
  if (criterion && !approved && snapshot.approvalState === "changed") return "not approved";
  const tick = box.checked ? "ticked" : "not ticked";
  const isIdle =
    criterion?.state === "verified" &&
    snapshot.reasons.some(({ code }) => code === "no_change" || code === "only_settings");
  const state = criterion && (isIdle ? "passes before any work" : texts.line(stateOf(criterion)));
  const labels = [snapshot.checklist ? tick : (state ?? tick)];
  const mark = box.checked ? "" : texts.line(box.mark ?? "", 30);
  if (isOpen(item) && isInProgress(item)) labels.push("in progress");
  else if (isOpen(item) && mark) labels.push(`marked "${mark}"`);
  if (box.optional) labels.push("optional");
  return labels.join(", ");
}

function* checkLines({ check, tests, guard }: DefinedCriterion, { texts }: PromptSource): Generator<string> {
  if (check) yield `check: ${codeSpan(texts.masked(check))}`;
  if (tests.length > 0) yield `tests whose names contain: ${texts.masked(tests.map(codeSpan).join(", "))}`;
  if (guard) yield "only has to go on passing";
}

/** What is said of a criterion's check and its result. Several criteria may have the same lines. */
export function resultLines({ criterion, approved }: PlanItem, source: PromptSource): string[] {
  const notes = (criterion ? notesOn(criterion) : []).map((note) => source.texts.line(forAgent(note), 500));
  return [...(approved ? checkLines(approved, source) : []), ...notes];
}

/** What is said under an item, the most urgent first, since the end may be cut. */
function* linesUnder(
  item: PlanItem,
  source: PromptSource,
  namesParent: boolean,
  shared: Set<string>,
): Generator<string> {
  const { box, approved, parent, waitsFor } = item;
  const { texts, chosen } = source;
  if (parent && namesParent) yield `part of ${nameOf(parent)}: ${texts.line(withId(parent.box), 160)}`;
  yield* resultLines(item, source).filter((line) => !shared.has(line));
  if (isOpen(item) && waitsFor.length > 0) yield `waits for ${listed(waitsFor.map(nameOf), 6)}`;
  if (!chosen && item.stage === "finished") return;

  const details = approved?.details ?? box.details;
  for (const detail of details) yield `- ${texts.line(detail)}`;
  if (details === box.details) return;
  const known = new Set(details.map(wordsIn));
  for (const detail of box.details.filter((each) => !known.has(wordsIn(each))))
    yield `- (a note added since approval) ${texts.line(detail)}`;
}

/** An item in about `bytes`. At `level` 0 it does not stand under its parent, so it names it. `shared` lines are said elsewhere. */
export function itemText(
  item: PlanItem,
  source: PromptSource,
  level: number,
  bytes: number,
  shared: Set<string>,
): string {
  const margin = INDENT.repeat(Math.min(level, 6));
  function* all(): Generator<string> {
    yield `${margin}${item.number}. [${labelOf(item, source)}] ${source.texts.line(withId(item.box))}`;
    for (const line of linesUnder(item, source, level === 0, shared)) yield line.replace(/^/gm, margin + INDENT);
  }
  const { lines, isWhole } = linesWithin(all(), bytes);
  if (!isWhole) lines.push(`${margin}${INDENT}(Read the rest of it in ${source.file}, from line ${item.box.line}.)`);
  return lines.join("\n");
}

export function missingText(criterion: DefinedCriterion, source: PromptSource, bytes: number): string {
  const head = `[changed or removed in the file] ${source.texts.line(criterion.text)}`;
  return linesWithin([head, ...checkLines(criterion, source)], bytes).lines.join(`\n${INDENT}`);
}
