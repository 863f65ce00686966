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
