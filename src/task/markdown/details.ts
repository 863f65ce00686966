// What the place of a box says about it: the items under it, and the headings over it.
import { isFormBox } from "../form-boxes";
import type { Problem } from "../model";
import { unreadCheckKey } from "../switches";
import { isUnreadCheckKey } from "../synonyms";
import { boxOf, isOnlyProgress } from "./find-box";
import { boldLine, decode, keyOf } from "./inline";
import { labelOf } from "./labels";
import { ancestors, isLeadIn, type Block } from "./outline";

/** These are rewritten as the work goes on, so they are no part of what is asked for. */
const PROGRESS_KEY = /^(?:notes?|progress|evidence|done|completed|started|updated|commit)$/i;

/** "Status: done" is progress too, and "Status: 404" is what is asked for. */
const OUTCOME_KEY = /^(?:status|state|results?)$/i;

const keyName = (block: Block): string => keyOf(block.raw)?.name ?? "";

export function isProgressNote(block: Block): boolean {
  const key = block.fence ? undefined : keyOf(block.raw);
  if (!key) return false;
  return PROGRESS_KEY.test(key.name) || (OUTCOME_KEY.test(key.name) && isOnlyProgress(block.raw.slice(key.from)));
}

/** The items, paragraphs, rows and fences under a box, without those that are `taken` for its check. */
export function detailsUnder(box: Block, taken: Block[]): Block[] {
  return box.children.flatMap((child) => {
    if (child.kind === "heading" || boxOf(child) || taken.includes(child) || isProgressNote(child)) return [];
    return [child, ...detailsUnder(child, taken)];
  });
}

export function unreadKeys(box: Block, checks: Block[]): Problem[] {
  const lines = checks.length > 0 ? [...box.children, ...checks.flatMap(({ children }) => children)] : [];
  return lines
    .filter((block) => isUnreadCheckKey(keyName(block)))
    .map((block) => unreadCheckKey(block.line + 1, keyName(block)));
}

/** The heading or bold line that a box stands under. The file's title is none. */
export function groupOf(box: Block, title: Block | undefined): string | undefined {
  const over = ancestors(box).find((parent) => parent.kind === "heading" || isLeadIn(parent));
  if (!over?.parent || over === title || boxOf(over)) return undefined;
  return decode(boldLine(over.raw) ?? over.raw).replace(/[:：]$/, "");
}

/** The name over a box that says that it is not to be done, such as "Out of scope". */
export function negationOver(box: Block): string | undefined {
  const label = ancestors(box).flatMap((parent) =>
    parent.level === 1 && parent.kind === "heading" ? [] : (labelOf(parent) ?? []),
  )[0];
  return label?.negates ? label.name.replace(/^[^\p{L}]+/u, "") : undefined;
}

const OF_ANY_FORM =
  /\b(?:issues?|duplicates?|code of conduct|contribut\w+|guidelines|documentation|docs|faq|latest|pull request|pr)\b/i;

/** A list of nothing but "I have searched the existing issues" and its kin. */
export function isFormList(parent: Block): boolean {
  const texts = parent.children.flatMap((child) => boxOf(child)?.text ?? []);
  return texts.some((text) => OF_ANY_FORM.test(text)) && texts.every(isFormBox);
}

const PHASE_NUMBER = /^\W*(?:(?:phase|stage|step|part|milestone|阶段) *)?\d+/i;

/**
 * Whether "3. Acceptance" is the last phase of a numbered plan, and not what the other phases are there to meet. A
 * section called "Acceptance criteria" is always the latter.
 */
export function isPhaseOfPlan(section: Block): boolean {
  const isPhase = (block: Block): boolean =>
    block.kind === "heading" && PHASE_NUMBER.test(block.raw) && block.children.some(boxOf);
  const isOtherPhase = (block: Block): boolean => block !== section && isPhase(block) && !labelOf(block);
  const numbersItsBoxes = section.children.some((child) => /^\d+\.\d/.test(boxOf(child)?.text ?? ""));
  const saysCriteria = /criteri|done|标准|標準|条件|критери|critéri|critère|kriteri/i.test(section.raw);
  return isPhase(section) && (numbersItsBoxes || !saysCriteria) && Boolean(section.parent?.children.some(isOtherPhase));
}
