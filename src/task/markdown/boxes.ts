import { allOf, codeSpan, commandIn, mentionedCommands, shellLines, strictScript } from "../commands";
import type { Entry, Part } from "../entries";
import type { Source } from "../source";
import { notRun, sentenceAsCheck } from "../unrun";
import { checkOptionsIn } from "./check-options";
import { isTicked } from "./inline";
import { boxOf, checksOf, detailIn, fenceOf, valueOf, type FoundBox } from "./labels";
import { linesOf } from "./lines";
import { ancestors, descendants, type Block } from "./outline";
import { fenceLines, proseOf } from "./prose";
import { MarkdownSite, type Place } from "./site";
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
    const value = detailIn(check) ?? { from: 0, to: 0 };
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
  if (!fence) return commandIn(valueOf(check, detailIn(check) ?? { from: 0, to: 0 }));
  const indent = prefixOf(source, fence);
  return fenceLines(source, fence)
    .map((line) => (line.startsWith(indent) ? line.slice(indent.length) : line.trimStart()))
    .join("\n");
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
  const { blocks: options, tests, guard } = checkOptionsIn(block, notes.problems);
  const details = [...checks, ...options.tests, ...options.guard];
  // "Handles:" means nothing without the list under it; other sub-items are notes.
  const listed = /[:：]$/.test(text)
    ? descendants(block).filter((child) => child.kind === "item" && !boxOf(child) && !details.includes(child))
    : [];
  const fences = checks.flatMap((check) => fenceOf(block, check) ?? []);
  const entry: Entry = {
    ...linesOf(place, [...details, ...fences, ...listed]),
    field: "steps",
    text: listed.length > 0 ? `${text}\n${proseOf(source, listed, true)}` : text,
    line: block.line + 1,
    site: new MarkdownSite(source, "criteria", { ...place, more: listed }),
    checked: isTicked(box?.mark ?? ""),
    mark: box?.mark,
    optional: box?.optional,
    depth: ancestors(block).filter((parent) => parent.kind === "item" && boxOf(parent)).length,
    details:
      listed.length > 0
        ? []
        : block.children
            .filter((child) => child.kind === "item" && !boxOf(child) && !details.includes(child))
            .map((child) => proseOf(source, [child])),
    check: checkOf(source, block, notes),
    typedCheck: typedCheckOf(source, block),
    tests,
    guard,
  };
  return { entry, blocks: [block, ...details, ...fences, ...listed] };
}
