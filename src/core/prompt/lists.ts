import { countEach } from "../common/collections";
import { count, numberRanges } from "../common/text";
import { nounOf } from "../task/item-number";
import type { BoxField } from "../task/model";
import { byCriteria } from "../verdict/for-agent";
import type { Allowance } from "./fit";
import { itemText, missingText, resultLines } from "./item-text";
import { bullets, clipBytes, section } from "./layout";
import type { PromptSource } from "./options";
import { ancestorsOf, descendantsOf, isOpen, type PlanItem, type Stage } from "./plan";

/** Up to this many items that need no work may be listed. More are counted. */
const FEW = 10;

/** The items that a prompt may list, the most urgent first. */
export interface Listing {
  items: PlanItem[];
  /** How many at its start are worth room that other parts could use. The rest are finished. */
  open: number;
}

/** Taking turns gives criteria and steps a share each, however long either list is. */
function interleaved(one: PlanItem[], other: PlanItem[]): PlanItem[] {
  const longer = one.length > other.length ? one : other;
  return longer.flatMap((_, index) => [one[index] ?? [], other[index] ?? []].flat());
}

const ifFew = (items: PlanItem[]): PlanItem[] => (items.length <= FEW ? items : []);

export function listingOf({ plan, chosen }: PromptSource, next: PlanItem | undefined): Listing {
  if (chosen) {
    const nested = descendantsOf(chosen);
    const items = [...new Set([chosen, ...nested.filter(isOpen), ...nested])];
    return { items, open: items.length };
  }
  const inStages = (items: PlanItem[], ...stages: Stage[]): PlanItem[] =>
    items.filter(({ stage }) => stages.includes(stage));
  const urgent = new Set([
    ...(next ? [next, ...ancestorsOf(next).filter(isOpen)] : []),
    ...inStages(plan.criteria, "failing"),
    ...interleaved(inStages(plan.criteria, "open"), inStages(plan.steps, "open")),
    ...ifFew(inStages(plan.criteria, "unchecked")),
  ]);
  const finished = ifFew(inStages([...plan.criteria, ...plan.steps], "unconfirmed", "finished"));
  return { items: [...urgent, ...finished], open: urgent.size };
}

const TITLES: Record<BoxField, string> = { criteria: "Acceptance criteria", steps: "Steps" };

const isOrAre = (items: unknown[]): string => (items.length === 1 ? "is" : "are");

/** Counts the items that need no work now. */
function countLines(unlisted: PlanItem[], total: number, isTickEnough: boolean): string[] {
  const line = (stage: Stage, what: string): string[] => {
    const items = unlisted.filter((item) => item.stage === stage);
    return items.length > 0
      ? [
          `Not listed: ${items.length} of ${total} ${isOrAre(items)} ${what} (${numberRanges(items.map(({ number }) => number))}).`,
        ]
      : [];
  };
  return [
    ...line("finished", isTickEnough ? "ticked" : "proven"),
    ...line("unconfirmed", "ticked, for the user to confirm"),
    ...line("unchecked", "ticked or passed before, but not proven on this code"),
  ];
}

function restLine(unlisted: PlanItem[], file: string): string | undefined {
  const open = unlisted.filter(isOpen);
  if (!open[0]) return undefined;
  const failing = open.filter(({ stage }) => stage === "failing").length;
  const ofThem = failing > 0 ? ` ${count(failing, "of them is", "of them are")} failing.` : "";
  return `${open.length} more, from number ${open[0].number} on, ${isOrAre(open)} in ${file}.${ofThem}`;
}

/** Each item under its group, and under its parent where that stands above it. */
function itemLines(items: PlanItem[], first: PlanItem | undefined, source: PromptSource, bytes: number): string[] {
  const lines: string[] = [];
  let group: string | undefined;
  let above: PlanItem[] = [];
  const all = items.flatMap((item) => resultLines(item, source).map((line) => ({ number: item.number, line })));
  const counts = countEach(all.map(({ line }) => line));
  const repeated = all.filter(({ line }) => (counts.get(line) ?? 0) > 1);
  const shared = new Set(repeated.map(({ line }) => line));
  for (const item of items) {
    if (item.box.group !== group) lines.push(`### ${source.texts.line(item.box.group ?? "Under no heading", 160)}`);
    group = item.box.group;
    above = item.parent ? above.slice(0, above.indexOf(item.parent) + 1) : [];
    lines.push(itemText(item, source, above.length, item === first ? bytes * 2 : bytes, shared));
    above.push(item);
  }
  return [...lines, ...byCriteria(repeated).map((line) => clipBytes(line, bytes))];
}

function listSection(field: BoxField, shown: PlanItem[], source: PromptSource, allowance: Allowance): string[] {
  const { plan, snapshot, file } = source;
  const { detail, itemBytes } = allowance;
  const isShown = new Set(shown);
  const items = plan[field].filter((item) => isShown.has(item));
  // What was added since approval is among the unapproved changes, and is no work yet.
  const isAdded = ({ criterion, approved }: PlanItem): boolean =>
    criterion !== null && !approved && snapshot.approvalState === "changed";
  const unlisted = plan[field].filter((item) => !isShown.has(item) && !isAdded(item));
  if (unlisted.length > 0) items.sort((a, b) => Number(b.stage === "failing") - Number(a.stage === "failing"));
  const toList = items.filter((item) => !isAdded(item));
  const missing = field === "criteria" ? plan.missing : [];
  return section(TITLES[field], [
    ...countLines(unlisted, plan[field].length, field === "steps" || snapshot.checklist),
    ...bullets(missing, detail.entries, "criteria", (criterion) => missingText(criterion, source, detail.textBytes)),
    ...itemLines(toList, shown[0], source, itemBytes),
    restLine(unlisted, file),
  ]);
}

function chosenSections(chosen: PlanItem, shown: PlanItem[], source: PromptSource, bytes: number): string[] {
  const { plan, file } = source;
  const own = new Set([chosen, ...descendantsOf(chosen)]);
  const isShown = new Set(shown);
  const unlisted = [...own].filter((item) => !isShown.has(item));
  const others = (field: BoxField, one: string, many: string): string[] => {
    const items = plan[field].filter((item) => !own.has(item));
    const other = field === chosen.field ? "other " : "";
    const noun = count(items.length, other + one, other + many);
    return items.length > 0 ? [`${noun} (${items.filter(isOpen).length} open)`] : [];
  };
  const rest = [...others("criteria", "criterion", "criteria"), ...others("steps", "step", "steps")];
  const items = [...own].filter((item) => isShown.has(item));
  return [
    ...section(`The ${nounOf(chosen)} to work on`, [
      ...itemLines(items, chosen, source, bytes),
      unlisted[0] && `${unlisted.length} more, from number ${unlisted[0].number} on, ${isOrAre(unlisted)} in ${file}.`,
    ]),
    ...section("The rest of the task", [rest.length > 0 && `${rest.join(" and ")}. Leave them for later.`]),
  ];
}

/** The criteria and the steps. `shown` are those to list, the most urgent first, and the others are counted. */
export function listSections(shown: PlanItem[], source: PromptSource, allowance: Allowance): string[] {
  if (source.chosen) return chosenSections(source.chosen, shown, source, allowance.itemBytes);
  return [...listSection("criteria", shown, source, allowance), ...listSection("steps", shown, source, allowance)];
}
