// The lines under a box: what it asks for beyond its text, and notes on progress.
import type { Problem } from "../model";
import { unreadCheckKey } from "../switches";
import { isUnreadCheckKey } from "../synonyms";
import { boxOf, isOnlyProgress } from "./find-box";
import { keyOf } from "./inline";
import { blocksAroundChecks } from "./labels";
import type { Block } from "./outline";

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

export function unreadKeys(box: Block): Problem[] {
  return blocksAroundChecks(box)
    .filter((block) => isUnreadCheckKey(keyName(block)))
    .map((block) => unreadCheckKey(block.line + 1, keyName(block)));
}
