// Plans and specs list their work under headings and in plain lists, and have sections that are not about the work.
import type { Problem } from "../model";
import { wordsOf } from "../synonyms";
import { boxOf } from "./find-box";
import { boldLine, decode } from "./inline";
import { labelOf } from "./labels";
import { ancestors, descendants, isLeadIn, type Block } from "./outline";

const nameOf = ({ raw }: Block): string => wordsOf(boldLine(raw) ?? raw);

/** The headings and lead-ins over a block, without the file's title. */
export const sectionsOver = (block: Block): Block[] =>
  ancestors(block).filter((parent) => (parent.kind === "heading" ? parent.level > 1 : isLeadIn(parent)));

/** A "Task" or "Constraints" in a data model is a thing in the product, and a review repeats the criteria. */
const ASIDE = /^(?:key entities|entities|data model|glossary|qa results|dev agent record|senior developer review)$/;

/** Spec Kit has its author tick these, about the spec itself. */
const OF_THE_SPEC = /^(?:review acceptance checklist|execution (?:status|flow)|quick guidelines)$/;

const BESIDE_CRITERIA = /^(?:key )?assumptions|^dependencies|\b(?:verification|validation) (?:workflow|procedure)$/;

const isSectionNamed = (block: Block, names: RegExp): boolean =>
  block.kind === "heading" && block.level > 1 && names.test(nameOf(block));

export const isAboutTheSpec = (block: Block): boolean =>
  isSectionNamed(block, /^constitution check$/) ||
  (isSectionNamed(block, OF_THE_SPEC) && /^feature specification:/i.test(block.parent?.raw ?? ""));

/** A section in which nothing is a field of the task. */
export const isAside = (block: Block): boolean => isSectionNamed(block, ASIDE) || isAboutTheSpec(block);

/** Among the criteria, a part that lists something else. A box in it still counts. */
export const standsBesideCriteria = (block: Block): boolean =>
  (block.kind === "heading" || isLeadIn(block)) &&
  BESIDE_CRITERIA.test(nameOf(block)) &&
  !descendants(block).some(boxOf);

/** A summary that follows the work counts it up, and does not say what it is for. */
export function isClosingSummary(block: Block): boolean {
  const holdsWork = (section: Block): boolean =>
    labelOf(section)?.topic === "criteria" || [section, ...descendants(section)].some(boxOf);
  const earlier = block.parent?.children.filter(({ line }) => line < block.line) ?? [];
  return block.kind === "heading" && /\bsummary$/.test(nameOf(block)) && earlier.some(holdsWork);
}

const WORK_SECTION = new RegExp(
  `^(?:(?:proposed|planned|suggested|detailed|recommended|required|concrete|implementation|execution|code|file|key) )*` +
    `(?:implementation(?: (?:plan|details|order|approach))?|plan(?: of work)?|(?:what )?changes?|steps|tasks|todos?|to dos|approach|solution|fix(?:es)?|milestones|phases|work ?streams|work items|order of \\w+)` +
    `(?: (?:required|needed|to make))?$`,
);

const isWorkSection = (block: Block): boolean =>
  (block.kind === "heading" || isLeadIn(block)) && !labelOf(block) && WORK_SECTION.test(nameOf(block));

/** Whether a block stands in a section on how the work is judged, and not on how it is done. */
export const isAboutTesting = (block: Block): boolean =>
  sectionsOver(block).some(
    (section) =>
      labelOf(section)?.topic === "criteria" ||
      (!NUMBERED_STEP.test(section.raw) &&
        section.level === 2 &&
        /^(?:manual |automated )?(?:test(?:s|ing)?|verif\w+|validation|qa(?! results))\b/.test(nameOf(section))),
  );

const NUMBERED_STEP = /^\P{L}*(?:step|task|phase|milestone|part|stage|change|fix)(?: ?\d| [A-Z]\b)/iu;

export function isStepHeading(block: Block): boolean {
  const { kind, level, raw, parent } = block;
  if (kind !== "heading" || level < 2 || !parent) return false;
  if (!NUMBERED_STEP.test(raw) && !(/^\W*\d+[a-z]?[.):]/.test(raw) && isWorkSection(parent))) return false;
  return !isAboutTesting(block) && sectionsOver(block).every((over) => !labelOf(over) && !/repro/i.test(over.raw));
}

/** In a plan that has no boxes for its work, each "Step 1" or "Task 2" heading is one. */
export function markStepHeadings(root: Block): void {
  const blocks = descendants(root);
  const headings = blocks.filter(isStepHeading);
  const isWorkBox = (block: Block): boolean => block.kind !== "heading" && !!boxOf(block) && !isAboutTesting(block);
  if (headings.length > 1 && !blocks.some(isWorkBox)) for (const heading of headings) heading.isStep = true;
}

/** The items or subheadings of a section such as "Implementation", which have no boxes to tick. */
export function plainWork(root: Block): Block[] {
  const sections = descendants(root).filter(
    (block) => isWorkSection(block) && sectionsOver(block).every((over) => !labelOf(over)),
  );
  const outermost = sections.filter((section) => !ancestors(section).some((over) => sections.includes(over)));
  return outermost.flatMap(({ children }) => {
    const headings = children.filter((child) => child.kind === "heading" && !labelOf(child));
    const listed = children.flatMap((child) => (isLeadIn(child) ? child.children : child));
    return headings.length > 1 ? headings : listed.filter(({ kind }) => kind === "item");
  });
}

/** A file with no box would look as if it asked for nothing. */
export function unreadWork(root: Block): Problem[] {
  const [first] = plainWork(root);
  const section = first && sectionsOver(first).find(isWorkSection);
  if (!section) return [];
  const name = decode(boldLine(section.raw) ?? section.raw).replace(/:$/, "");
  const message = `The work under "${name}" has no boxes, so it is not read. Give it boxes, or start a new task from this plan.`;
  return [{ line: first.line + 1, message, severity: "warning" }];
}
