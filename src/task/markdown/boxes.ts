import { allOf, commandIn, mentionedCommands, NOT_A_COMMAND, shellLines } from "../commands";
import type { Entry, Part } from "../entries";
import type { Source } from "../source";
import { isTicked } from "./inline";
import { boxOf, checksOf, detailIn, valueOf, type FoundBox } from "./labels";
import { ancestors, descendants, type Block } from "./outline";
import { fenceLines, proseOf } from "./prose";
import { MarkdownSite, type Place } from "./site";

type Notes = Pick<Part, "problems" | "suggestions">;

function checkOf(source: Source, block: Block, notes: Notes): string | undefined {
  const commands = checksOf(block).flatMap((check) => {
    const [line, key] = [check.line + 1, detailIn(check)];
    const text = key ? valueOf(check, key) : "";
    const fence = block.children[block.children.indexOf(check) + 1] ?? check;
    const below = [...check.children, fence].find((child) => child.fence);
    if (!text && below)
      return shellLines(below.fence?.language || "sh", fenceLines(source, below)).map(({ command }) => command);
    const command = commandIn(text);
    if (command === undefined) {
      notes.problems.push({ line, message: NOT_A_COMMAND, severity: "warning" });
      notes.suggestions.push(...mentionedCommands(text).map((text) => ({ text, line })));
    }
    return command || [];
  });
  return allOf(commands) || undefined;
}

function reportOddMark(block: Block, box: FoundBox, notes: Notes): void {
  if (/^(?:[ x~\-!/]?|pending|todo|in.progress)$/i.test(box.mark) || box.mark.trim() === "") return;
  const start = block.start + box.at + 1;
  notes.problems.push({
    line: block.line + 1,
    message: `[${box.mark}] does not count as ticked; only [x] does.`,
    severity: "warning",
    fix: { title: "Change to [x]", start, end: start + box.mark.length, text: "x" },
  });
}

/** A criterion or step, and the blocks that it accounts for. */
export function boxEntry(source: Source, place: Place, notes: Notes): { entry: Entry; blocks: Block[] } {
  const { block, value } = place;
  const own = value ? { ...block, raw: block.raw.slice(value.from, value.to), start: block.start + value.from } : block;
  const box = boxOf(own);
  if (box) reportOddMark(own, box, notes);
  const text = box?.text ?? proseOf(source, [own]);
  const checks = checksOf(block);
  // "Handles:" means nothing without the list under it; other sub-items are notes.
  const listed = /[:：]$/.test(text)
    ? descendants(block).filter((child) => child.kind === "item" && !boxOf(child) && !checks.includes(child))
    : [];
  const entry: Entry = {
    field: "steps",
    text: listed.length > 0 ? `${text}\n${proseOf(source, listed, true)}` : text,
    line: block.line + 1,
    site: new MarkdownSite(source, "criteria", place),
    checked: isTicked(box?.mark ?? ""),
    mark: box?.mark,
    optional: box?.optional,
    depth: ancestors(block).filter((parent) => parent.kind === "item" && boxOf(parent)).length,
    check: checkOf(source, block, notes),
  };
  return { entry, blocks: [block, ...checks, ...listed] };
}
