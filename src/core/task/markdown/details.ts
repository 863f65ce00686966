// The lines under a box: what it asks for beyond its text, and notes on progress.
import { codeSpan, codeSpans } from "../commands";
import type { Problem } from "../model";
import { isUnreadCheckKey, type CheckOption } from "../synonyms";
import { notUnderstood, switchIn, unclearGuard, unreadCheckKey } from "../values";
import { boxOf, isOnlyProgress } from "./find-box";
import { decode, keyOf } from "./inline";
import { blocksAroundChecks, optionsOf, valueOf } from "./labels";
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

interface CheckOptions {
  tests: string[];
  guard: boolean;
  /** The lines that were understood. */
  blocks: Record<CheckOption, Block[]>;
}

/** The names in a text that is nothing but a list of code spans. */
function namesIn(text: string): string[] | undefined {
  const names = codeSpans(text);
  const rest = names.reduce((left, name) => left.replace(name, ""), text);
  return names.length > 0 && /^(?:[\s`,;.&]|and)*$/.test(rest) ? names.filter((name) => name.trim()) : undefined;
}

/** Under a line with no bullet, the list may stand at the same indentation. */
function listUnder(key: Block): Block[] {
  if (key.children.length > 0 || key.kind !== "text") return key.children;
  const following = key.parent?.children.slice(key.parent.children.indexOf(key) + 1) ?? [];
  const end = following.findIndex(({ kind, raw }) => kind !== "item" || !raw.startsWith("`"));
  return end < 0 ? following : following.slice(0, end);
}

/** What a criterion says of its check. */
export function checkOptionsIn(box: Block, problems: Problem[]): CheckOptions {
  const options: CheckOptions = { tests: [], guard: false, blocks: { tests: [], guard: [] } };
  for (const { block, value } of optionsOf(box, "tests")) {
    const inline = valueOf(block, value);
    const list = inline ? [] : listUnder(block);
    const text = inline || list.map(({ raw }) => decode(raw)).join(", ");
    const names = namesIn(text);
    if (names) {
      options.tests.push(...names);
      options.blocks.tests.push(block, ...list);
    } else {
      const span = { start: block.start + value.from, end: block.start + value.to };
      const fix =
        inline && !inline.includes("`")
          ? { title: "Put the name in backticks", ...span, text: codeSpan(inline) }
          : undefined;
      problems.push(
        notUnderstood(block.line + 1, "This picks no test. Put each name in backticks, with no other words.", fix),
      );
    }
  }
  for (const { block, value } of optionsOf(box, "guard")) {
    const isOn = switchIn(valueOf(block, value));
    if (isOn === undefined) problems.push(unclearGuard(block.line + 1));
    else options.blocks.guard.push(block);
    options.guard ||= isOn ?? false;
  }
  return options;
}

export const optionBlocksOf = (box: Block): Block[] => Object.values(checkOptionsIn(box, []).blocks).flat();
