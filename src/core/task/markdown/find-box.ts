// Where a block has a box: at its start, at the end of a heading, or in the cells of a row.
import { anyOf } from "../../common/text";
import { saysDone, stateAtStart } from "../progress-words";
import { keyMeaning, wordsOf } from "../synonyms";
import { isPlaceholder } from "../values";
import { BOX, decode, isTicked } from "./inline";
import { labelOf } from "./labels";
import { ancestors, cellSpan, descendants, type Block, type Cell } from "./outline";

export interface FoundBox {
  /** What stands between the brackets, or at the start of a Status cell. */
  mark: string;
  /** Where the mark lies in the block's source. */
  at: number;
  checked: boolean;
  optional: boolean;
  text: string;
  /** Where the text ends, for a box that follows it. */
  textEnd?: number;
  /** It is not written, and goes at `at` once it is ticked. */
  isImplied?: boolean;
  /** For a row: the cells that make up the text. */
  cells?: Cell[];
  /** For a row: the result that it expects. */
  details?: string[];
  /** Set for a Status cell, which has no brackets. */
  statusColumn?: number;
}

const TRAILING_BOX = /\s+`?(\[[^\][]{1,12}\])`?$/;

/** A table with such a column lists work, and so does one in which every row has a state, unless it is a log. */
const WORK_COLUMN = new RegExp(
  anyOf(
    /\b(?:tasks?|items?|steps?|phases?|features?|story|stories|work)\b/,
    /\b(?:criterion|criteria|requirements?|milestones?|deliverables?)\b/,
    /\b(?:tarefa|tarea|tâche|aufgabe)\b/,
    /задача|этап|任务|步骤|阶段|事项|功能|タスク|작업/,
  ),
);

const LOG_COLUMN =
  /\b(?:checks?|tests?|suites?|commands?|gates?|services?|environments?|risks?|results?|dependenc\w+)\b|命令|测试/;

/** Columns that are filled in as the work goes on, and so are no part of what is asked for. */
const NOTE_COLUMN =
  /^(?:notes?|comments?|remarks?|evidence|proof|results?|date|updated|completed|commits?|pr|owner|assignee|备注|证据|примечани.)\b|^(?:备注|证据)/;

function bracketed(match: RegExpExecArray, offset: number): Omit<FoundBox, "text"> {
  const mark = match[1] ?? "";
  return { mark, at: offset + 1, checked: isTicked(mark), optional: Boolean(match[2]) };
}

const textOf = (cells: Cell[]): string => cells.map(({ text }) => text).join(" · ");

export const withoutEmphasis = (cell: string): string => cell.replace(/^[*_`]+/, "");

export const isOnlyProgress = (text: string): boolean =>
  !text || isPlaceholder(text) || stateAtStart(withoutEmphasis(text)) !== undefined;

/** A column of OK and 404 says what a request answers, and not how far the work is. */
const isHttpStatus = (cell: string): boolean => /^[1-5]\d\d(?![\d%/])/.test(withoutEmphasis(cell));

function findStatusColumn(row: Block, header: string[]): number {
  const isStatus = (name: string): boolean =>
    (keyMeaning(name)?.topic === "status" && !keyMeaning(name)?.readOnly) || /^done$| status$/.test(wordsOf(name));
  const column = header.findIndex(isStatus);
  if (column < 0 || rowsOfTable(row).some((cells) => isHttpStatus(cells[column] ?? ""))) return -1;
  const topic = ancestors(row).flatMap((parent) => labelOf(parent)?.topic ?? [])[0];
  if (topic === "criteria") return column;
  const isInOtherList = ["failedAttempts", "blockers", "verification", "constraints", "stopWhen"].includes(topic ?? "");
  const names = header.toSpliced(column, 1).map(wordsOf);
  const states = rowsOfTable(row).map((cells) => stateAtStart(withoutEmphasis(cells[column] ?? "")));
  const listsWork = names.some((name) => WORK_COLUMN.test(name))
    ? states.some(Boolean)
    : states.every(Boolean) && !names.some((name) => LOG_COLUMN.test(name));
  return !isInOtherList && listsWork ? column : -1;
}

/** The cells of each row in this row's table. */
export const rowsOfTable = ({ parent, row }: Block): string[][] =>
  parent?.children.flatMap((other) => (other.row && other.row.header === row?.header ? [other.row.cells] : [])) ?? [];

const statusColumns = new WeakMap<string[], number>();

function statusBox(block: Block, header: string[], cells: Cell[]): FoundBox[] {
  const column = statusColumns.get(header) ?? findStatusColumn(block, header);
  statusColumns.set(header, column);
  const span = column < 0 ? undefined : cellSpan(block, column);
  const words = cells.filter((cell) => cell.column !== column && !NOTE_COLUMN.test(wordsOf(header[cell.column] ?? "")));
  // A row with one cell filled in, in bold, is a caption within the table.
  const isCaption = cells.length === 1 && /^\*\*.*\*\*$/.test(cells[0]?.text ?? "");
  if (!span || isCaption || !words.some(({ text }) => /\p{L}/u.test(text))) return [];
  const typed = block.raw.slice(span.from, span.to);
  const state = stateAtStart(withoutEmphasis(typed));
  const at = state ? span.to - withoutEmphasis(typed).length : span.from;
  const box = { mark: state?.text ?? "", at, checked: state?.isDone ?? false, optional: false };
  const details = cells
    .filter(({ column, text }) => /^results?$/.test(wordsOf(header[column] ?? "")) && !isOnlyProgress(text))
    .map(({ text }) => text);
  return [{ ...box, details, text: textOf(words), cells: words, statusColumn: column }];
}

function boxesInRow(block: Block, { cells: typed, header }: NonNullable<Block["row"]>): FoundBox[] {
  const cells = typed
    .map((cell, column) => ({ column, label: "", text: decode(cell.replace(BOX, "")) }))
    .filter(({ text }) => text);
  const boxed = typed.flatMap((cell, column) => {
    const match = BOX.exec(cell);
    return match ? { match, column } : [];
  });
  if (boxed.length === 0) return statusBox(block, header, cells);
  return boxed.map(({ match, column }) => {
    const box = bracketed(match, (cellSpan(block, column)?.from ?? match[0].length) - match[0].length);
    if (boxed.length === 1) return { ...box, text: textOf(cells), cells };
    // Several boxes in a row are told apart by their columns' names.
    const own = cells.filter((cell) => cell.column === column || !boxed.some((other) => other.column === cell.column));
    return { ...box, text: [textOf(own), decode(header[column] ?? "")].filter(Boolean).join(" · ") };
  });
}

function markAfter(heading: Block): { match: RegExpExecArray; textEnd: number } | undefined {
  const trailing = heading.kind === "heading" && heading.level > 1 ? TRAILING_BOX.exec(heading.raw) : null;
  const match = trailing && BOX.exec(trailing[1] ?? "");
  return match ? { match, textEnd: trailing.index } : undefined;
}

const seriesOf = ({ raw }: Block): string | undefined => /^\W*(\p{L}*) ?\d/u.exec(raw)?.[1]?.toLowerCase();

const markedSeries = new WeakMap<Block, Set<string | undefined>>();

/** Where "Phase 1 [complete]" has a mark, "Phase 2" with none is open. To leave it out would show the plan as done. */
function isInMarkedSeries(heading: Block): boolean {
  const { parent } = heading;
  if (!parent || seriesOf(heading) === undefined) return false;
  const marked = markedSeries.get(parent) ?? new Set(parent.children.filter(markAfter).map(seriesOf));
  markedSeries.set(parent, marked);
  return marked.has(seriesOf(heading));
}

/** `### Phase 2 [pending]`. Over boxes of its own, such a heading only names their group. */
function trailingBox(block: Block): FoundBox[] {
  if (block.kind !== "heading") return [];
  const found = markAfter(block);
  if ((!found && !block.isStep && !isInMarkedSeries(block)) || labelOf(block) || descendants(block).some(boxOf))
    return [];
  const textEnd = found?.textEnd ?? block.raw.length;
  const unmarked = { mark: "", at: textEnd, checked: saysDone(block.raw), optional: false, isImplied: true };
  const box = found ? bracketed(found.match, block.raw.lastIndexOf("[")) : unmarked;
  return [{ ...box, text: decode(block.raw.slice(0, textEnd)), textEnd }];
}

export function boxesOf(block: Block): FoundBox[] {
  if (block.kind === "fence") return [];
  if (block.row) return boxesInRow(block, block.row);
  const match = BOX.exec(block.raw);
  return match ? [{ ...bracketed(match, 0), text: decode(block.raw.slice(match[0].length)) }] : trailingBox(block);
}

export const boxOf = (block: Block): FoundBox | undefined => boxesOf(block)[0];
