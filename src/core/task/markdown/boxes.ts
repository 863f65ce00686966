import { allOf, codeSpan, commandIn, mentionedCommands, shellLines, strictScript } from "../commands";
import type { Entry, Part } from "../entries";
import type { Splice } from "../model";
import { spellingFor } from "../progress-words";
import type { Source } from "../source";
import { notRun, sentenceAsCheck } from "../unrun-commands";
import { checkOptionsIn, detailsUnder, isProgressNote, unreadKeys } from "./details";
import { boxesOf, boxOf, rowsOfTable, withoutEmphasis, type FoundBox } from "./find-box";
import { decode, isTicked } from "./inline";
import { attributeIn, checksOf, fenceOf, valueOf } from "./labels";
import { linesOf } from "./lines";
import { ancestors, descendants, type Block } from "./outline";
import { fenceLines, proseOf } from "./prose";
import { MarkdownSite, type Place } from "./site";
import { cellSpan } from "./table";
import { prefixOf } from "./write";

type Notes = Pick<Part, "problems" | "suggestions">;

function commandsInFence(source: Source, fence: Block, notes: Notes): string[] {
  const language = fence.fence?.language || "sh";
  const lines = fenceLines(source, fence);
  const commands = shellLines(language, lines).map(({ command }) => command);
  const code = lines.join("\n").trim();
  if (commands.length === 0 && code)
    notes.problems.push(notRun(fence.line + 1, code, `, since this "${language}" fence holds no shell command.`));
  return commands;
}

function checkOf(source: Source, block: Block, notes: Notes): string | undefined {
  const commands = checksOf(block).flatMap((check) => {
    const fence = fenceOf(block, check);
    if (fence) return commandsInFence(source, fence, notes);
    const line = check.line + 1;
    const value = attributeIn(check) ?? { from: 0, to: 0 };
    const text = valueOf(check, value);
    const command = commandIn(text);
    if (command === undefined) {
      const span = { start: check.start + value.from, end: check.start + value.to };
      notes.problems.push(sentenceAsCheck(line, text, (meant) => ({ ...span, text: codeSpan(meant) })));
      notes.suggestions.push(...mentionedCommands(text).map((text) => ({ text, line })));
    }
    return command ? strictScript(command) : [];
  });
  return allOf(commands) || undefined;
}

/** The lines of a box's only check, without the indentation of their fence. */
function typedCheckOf(source: Source, block: Block): string | undefined {
  const [check, second] = checksOf(block);
  if (!check || second) return undefined;
  const fence = fenceOf(block, check);
  if (!fence) return commandIn(valueOf(check, attributeIn(check) ?? { from: 0, to: 0 }));
  const indent = prefixOf(source, fence);
  return fenceLines(source, fence)
    .map((line) => (line.startsWith(indent) ? line.slice(indent.length) : line.trimStart()))
    .join("\n");
}

function reportOddMark(block: Block, box: FoundBox, notes: Notes): void {
  const isClear = box.checked || box.statusColumn !== undefined || box.mark.trim() === "";
  if (isClear || /^(?:[~\-!/]|pending|todo|in.progress)$/i.test(box.mark)) return;
  const start = block.start + box.at;
  notes.problems.push({
    line: block.line + 1,
    message: `[${box.mark}] does not count as ticked. A tick is [x].`,
    severity: "warning",
    fix: { title: "Change to [x]", start, end: start + box.mark.length, text: "x" },
  });
}

/** A box with no words of its own takes those of the line below it. */
function titleBelow(block: Block): Block | undefined {
  const [first] = block.children;
  const isWords = first && (first.kind === "text" || first.kind === "item") && !boxOf(first) && !attributeIn(first);
  return isWords ? first : undefined;
}

/** A criterion or step, and the blocks that it accounts for. */
export function boxEntry(source: Source, place: Place, notes: Notes): { entry: Entry; blocks: Block[] } {
  const { block, value } = place;
  const own = value ? { ...block, raw: block.raw.slice(value.from, value.to), start: block.start + value.from } : block;
  const box = boxesOf(own)[place.nthBox ?? 0];
  if (box) reportOddMark(own, box, notes);
  const title = box?.text === "" ? titleBelow(block) : undefined;
  const text = title ? decode(title.raw) : (box?.text ?? proseOf(source, [own]));
  if (box && !text)
    notes.problems.push({
      line: block.line + 1,
      message: "This box has no text, so it is not counted.",
      severity: "warning",
    });
  const checks = checksOf(block);
  const { blocks: options, tests, guard } = checkOptionsIn(block, notes.problems);
  notes.problems.push(...unreadKeys(block));
  const fences = checks.flatMap((check) => fenceOf(block, check) ?? []);
  const ofCheck = [...checks, ...options.tests, ...options.guard, ...fences];
  // "Handles:" means nothing without the list under it, so that list is part of its text.
  const listed = /[:：]$/.test(text)
    ? descendants(block).filter(
        (child) => child.kind === "item" && !boxOf(child) && !ofCheck.includes(child) && !isProgressNote(child),
      )
    : [];
  const details = value ? [] : detailsUnder(block, [...ofCheck, ...listed]).filter((child) => child !== title);
  const ownBlocks = [...ofCheck, ...listed, ...(title ? [title] : [])];
  const entry: Entry = {
    ...linesOf(place, ownBlocks),
    field: "steps",
    text: listed.length > 0 ? `${text}\n${proseOf(source, listed, true)}` : text,
    line: block.line + 1,
    site: new MarkdownSite(source, "criteria", { ...place, continuation: listed }),
    checked: box?.checked,
    mark: box?.mark,
    optional: box?.optional,
    depth: ancestors(block).filter((parent) => parent.kind === "item" && boxOf(parent)).length,
    details: [...(box?.details ?? []), ...details.flatMap((detail) => proseOf(source, [detail]) || [])],
    detailLines: () => details.map(({ line, last }) => ({ first: line, last })),
    check: checkOf(source, block, notes),
    typedCheck: typedCheckOf(source, block),
    tests,
    guard,
  };
  return { entry, blocks: [block, ...ownBlocks, ...details] };
}

/** A cell's other words stay: "Blocked by the API" becomes "Done; Blocked by the API". */
function tickStatusCell(block: Block, box: FoundBox, column: number, checked: boolean): Splice {
  const others = rowsOfTable(block).map((cells) => withoutEmphasis(cells[column] ?? ""));
  const word = spellingFor(checked, box.mark, others);
  const start = block.start + box.at;
  const rest = block.raw.slice(box.at + box.mark.length, cellSpan(block, column)?.to);
  if (!box.mark && rest === "-") return { start, end: start + 1, text: word };
  if (!box.mark && !rest) return { start, end: start + Number(block.raw[box.at] === " "), text: ` ${word}` };
  const startsSentence = !box.mark || (/\p{L}$/u.test(box.mark) && /^ +\p{L}/u.test(rest));
  return startsSentence
    ? { start, end: start, text: `${word}; ` }
    : { start, end: start + box.mark.length, text: word };
}

/** Writes a tick in the spelling that the box and its neighbours have. */
export function tickBox(block: Block, box: FoundBox, checked: boolean): Splice {
  if (box.statusColumn !== undefined) return tickStatusCell(block, box, box.statusColumn, checked);
  const start = block.start + box.at;
  const end = start + box.mark.length;
  const isWord = (mark: string): boolean => /^[a-z]{2}/i.test(mark);
  if (!isWord(box.mark) && !box.isImplied) return { start, end, text: checked ? "x" : " " };
  const others = block.parent?.children.flatMap((other) => boxOf(other)?.mark ?? []) ?? [];
  if (box.isImplied) return { start, end, text: ` [${others.find(isTicked) ?? "x"}]` };
  return { start, end, text: spellingFor(checked, box.mark, others.filter(isWord)) };
}
