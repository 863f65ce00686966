// What the headings over a box, and the list around it, say about it.
import { anyOf } from "../../common/text";
import { boxOf } from "./find-box";
import { boldLine, decode } from "./inline";
import { labelOf, negationIn } from "./labels";
import { ancestors, isLeadIn, type Block } from "./outline";

/** The heading or bold line that a box stands under. The file's title is none, nor is "Files:" over a list of files. */
export function groupOf(box: Block, title: Block | undefined): string | undefined {
  const opensOtherList = ({ children: [first] }: Block): boolean => !!boxOf(box) && !!first && !boxOf(first);
  const over = ancestors(box).find(
    (parent) => parent.kind === "heading" || (isLeadIn(parent) && !opensOtherList(parent)),
  );
  if (!over?.parent || over === title || boxOf(over)) return undefined;
  return decode(boldLine(over.raw) ?? over.raw).replace(/[:：]$/, "");
}

/** The name over a box that says that it is not to be done, such as "Out of scope". */
export function negationOver(box: Block): string | undefined {
  const label = ancestors(box).flatMap((parent) =>
    parent.level === 1 && parent.kind === "heading" ? [] : (labelOf(parent) ?? []),
  )[0];
  return negationIn(label);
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

const DID = anyOf(
  /searched|read|checked|looked|reviewed|verified|confirmed|tried/,
  /updated|included|provided|attached/,
);
const AM = anyOf(
  /willing|interested|happy/,
  /using the latest|running the latest/,
  /like to (?:work|help|contribute|submit|implement)/,
);

/** What an issue form has its author tick. */
const FORM_BOX = [
  new RegExp(`^(?:yes,? )?i(?: have|'ve| had| did)?(?: already| also)? ${DID}\\b`, "i"),
  /^(?:yes,? )?i (?:agree|confirm|acknowledge|understand|accept)\b/i,
  new RegExp(`^(?:yes,? )?i(?: am|'m| would|'d)(?: be)? ${AM}\\b`, "i"),
  /\b(?:agree to|follow|abide by)\b.*\bcode of conduct\b/i,
  /\b(?:submit|open|send) a (?:pr|pull request)\b.*\b(?:this|myself)\b/i,
  /\bsearched (?:the |for )?(?:existing|similar|open)\b|\b(?:isn't|is not) already an issue\b/i,
];

export const isFormBox = (text: string): boolean => FORM_BOX.some((pattern) => pattern.test(text.replaceAll("’", "'")));
