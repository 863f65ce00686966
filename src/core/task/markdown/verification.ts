import { codeSpan, mentionedCommands, shellLines, soleCodeSpan } from "../commands";
import type { Problem, Splice } from "../model";
import type { Source } from "../source";
import { commandsAskedFor, leadingCommand, notRun, shownCommand } from "../unrun-commands";
import { boxOf } from "./find-box";
import { decode } from "./inline";
import { attributeIn, checksOf, valueOf, type Label } from "./labels";
import { ancestors, descendants, type Block } from "./outline";
import type { Place } from "./place";
import { fenceLines } from "./prose";
import { insertAfterItem } from "./write";

export interface FoundCode {
  text: string;
  place: Place;
  fence?: Block;
  /** False for code that is only mentioned. */
  runs: boolean;
}

/** "`make build` (from the root)" is a command, unless the remark is a report, a warning or a condition. */
function beforeRemark(block: Block, text: string): FoundCode | undefined {
  const [, code = "", remark = ""] = /^(`[^`]+`) \(([^`()]+)\)\.?$/.exec(text) ?? [];
  const [command] = code && block.raw.startsWith(code) ? commandsAskedFor(text) : [];
  if (!command || /\b(?:optional|if|when|only|fail\w*|not?|manual\w*)\b/i.test(remark)) return undefined;
  return { text: command, place: { block, value: { from: 0, to: code.length } }, runs: true };
}

/** The commands and mentions of commands in a Verification section, whose `own` blocks are given. */
export function codeIn(source: Source, section: Block, label: Label, own: Block[]): FoundCode[] {
  const read = (text: string, place: Place, fence?: Block): FoundCode[] => {
    const above = ancestors(place.block);
    // Under a sentence a code span is a detail of it, and under "Do not run:" it is a warning.
    const isAside = above
      .slice(0, Math.max(0, above.indexOf(section)))
      .some(({ kind, raw }) => (kind === "item" && !fence) || /\b(?:not|never|don't|avoid)\b/i.test(raw));
    const remarked = isAside || place.value ? undefined : beforeRemark(place.block, text);
    if (remarked) return [remarked];
    const command = isAside ? undefined : soleCodeSpan(text);
    return command
      ? [{ text: command, place, fence, runs: true }]
      : mentionedCommands(text).map((text) => ({ text, place, runs: false }));
  };
  const below = own
    .flatMap((item) => [item, ...descendants(item)])
    .flatMap((block) => {
      if (!block.fence)
        return boxOf(block) || attributeIn(block)?.attribute === "check" ? [] : read(decode(block.raw), { block });
      return shellLines(block.fence.language, fenceLines(source, block)).flatMap(({ command, first, last }) =>
        read(
          codeSpan(command),
          { block: { ...block, line: block.line + 1 + first, last: block.line + 1 + last } },
          block,
        ),
      );
    });
  return [...read(valueOf(section, label), { block: section, value: label }), ...below];
}

const NOT_ALONE = ": under Verification, a command has to stand alone in backticks.";

/** What stands under these is a warning or a log, and not a list of things to run. */
const NOT_TO_RUN = /\b(?:not|never|don't|avoid|ran|passed|failed|verified|log|results?|summary|output)\b/i;

/** The lines that hold a script's commands together. */
const SHELL_GLUE = /^(?:(?:cd|export|source|set|echo|for|while|do|done|if|then|elif|else|fi)(?:[ ;]|$)|\w+=\S*$)/;

/** A fence with no language, of nothing but commands. */
function inFence(source: Source, block: Block): Problem[] {
  const lines = block.fence?.language ? [] : fenceLines(source, block).map((line) => line.trim());
  const commands = lines
    .filter((line) => line && !line.startsWith("#"))
    .map((line) => line.replace(/^\$ /, ""))
    .filter((line) => leadingCommand(line) === line || !SHELL_GLUE.test(line));
  if (!commands.every((command) => leadingCommand(command) === command)) return [];
  const end = source.end(block.line);
  const fix = { title: 'Mark the fence as "sh"', start: end, end, text: "sh" };
  return commands.map((command) => notRun(block.line + 1, command, ', since its fence is not marked "sh".', fix));
}

function inText(block: Block, value: { from: number; to: number }, add?: (command: string) => Splice): Problem[] {
  const text = valueOf(block, value);
  const start = block.start + value.from;
  const isAsTyped = block.raw.slice(value.from, value.to) === text;
  return commandsAskedFor(text).map((command) => {
    let fix = add && { title: `Add ${shownCommand(command)} as a command`, ...add(command) };
    const isNested = block.parent?.kind === "item";
    if (isAsTyped && !isNested && text.replace(/^\$ /, "") === command)
      fix = { title: "Put the command in backticks", start, end: start + text.length, text: codeSpan(command) };
    return notRun(block.line + 1, command, NOT_ALONE, fix);
  });
}

function inBox(block: Block, text: string): Problem[] {
  const command = checksOf(block).length > 0 ? undefined : (soleCodeSpan(text) ?? text);
  if (!command || leadingCommand(command) !== command) return [];
  return [
    notRun(block.line + 1, command, ", since it is the text of a box. Remove the box, and keep it in backticks."),
  ];
}

/** The commands that a Verification section asks for. Those that do run are taken out later. */
export function unrunIn(source: Source, section: Block, label: Label, own: Block[]): Problem[] {
  const below = own.flatMap((outer) =>
    [outer, ...descendants(outer)].flatMap((block) => {
      const above = ancestors(block);
      const context = above.slice(0, above.indexOf(section) + 1);
      if (context.some((parent) => NOT_TO_RUN.test(parent.raw) || boxOf(parent))) return [];
      if (block.fence) return inFence(source, block);
      const box = boxOf(block);
      if (box) return inBox(block, box.text);
      if (block.kind === "heading") return [];
      if (block.row) return block.row.cells.flatMap((cell) => inRow(block, cell));
      const add = (text: string): Splice => insertAfterItem(source, outer, "verification", { text });
      const attribute = attributeIn(block);
      return inText(block, attribute?.attribute === "check" ? attribute : { from: 0, to: block.raw.length }, add);
    }),
  );
  return [...inText(section, label), ...below];
}

/** A table that records results is a log. */
function inRow(block: Block, cell: string): Problem[] {
  if (block.row?.header.some((name) => /result|status|outcome|actual/i.test(name) && !/expected/i.test(name)))
    return [];
  return commandsAskedFor(decode(cell)).map((command) => notRun(block.line + 1, command, NOT_ALONE));
}
