import { allOf, codeSpan, commandIn, mentionedCommands, shellLines, strictScript } from "../commands";
import type { Entry, Part } from "../entries";
import type { Source } from "../source";
import { notRun, sentenceAsCheck } from "../unrun-commands";
import { checkOptionsIn, detailsUnder, isProgressNote, unreadKeys } from "./details";
import { boxesOf, boxOf, type FoundBox } from "./find-box";
import { decode } from "./inline";
import { attributeIn, checksOf, fenceOf, valueOf } from "./labels";
import { ancestors, descendants, type Block } from "./outline";
import { linesOfPlace, type Place } from "./place";
import { fenceLines, proseOf } from "./prose";
import { MarkdownSite } from "./site";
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
  const listedUnder = /[:：]$/.test(text)
    ? descendants(block).filter(
        (child) => child.kind === "item" && !boxOf(child) && !ofCheck.includes(child) && !isProgressNote(child),
      )
    : [];
  const restOfScenario = (place.continuation ?? []).flatMap((next) => [next, ...descendants(next)]);
  const listed = [...listedUnder, ...restOfScenario];
  const details = value ? [] : detailsUnder(block, [...ofCheck, ...listed]).filter((child) => child !== title);
  const ownBlocks = [...ofCheck, ...listed, ...(title ? [title] : [])];
  const entry: Entry = {
    ...linesOfPlace(place, ownBlocks),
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
