import { isProofSetting } from "../switches";
import {
  checkOptionOf,
  detailOf,
  headingMeaning,
  isPlaceholder,
  keyMeaning,
  type CheckOption,
  type Detail,
  type Meaning,
} from "../synonyms";
import { BOX, boldLine, decode, keyOf, withoutComments, type Key } from "./inline";
import type { Block } from "./outline";

/** A block's name for a field, and the part of its source that is the value. */
export interface Label extends Meaning {
  name: string;
  from: number;
  to: number;
}

export interface FoundBox {
  mark: string;
  optional: boolean;
  /** Offset of the opening bracket in the block's source. */
  at: number;
  text: string;
}

export function boxOf(block: Block): FoundBox | undefined {
  if (block.kind === "fence") return undefined;
  const cell = block.row?.cells.find((text) => BOX.test(text));
  const match = BOX.exec(cell ?? block.raw);
  if (!match) return undefined;
  const cells = block.row?.cells.map((text) => (text === cell ? text.slice(match[0].length) : text));
  const text = cells ? joinCells(cells) : decode(block.raw.slice(match[0].length));
  return { mark: match[1] ?? "", optional: Boolean(match[2]), at: block.raw.indexOf(match[0]), text };
}

export const joinCells = (cells: string[]): string => cells.map(decode).filter(Boolean).join(" · ");

export function labelOf(block: Block): Label | undefined {
  if (block.kind === "fence" || block.kind === "row" || BOX.test(block.raw)) return undefined;
  const meaningOf = block.kind === "heading" ? headingMeaning : keyMeaning;
  const key = keyOf(block.raw);
  const plain = withoutComments(block.raw).trim();
  const name = key?.name ?? (block.kind === "heading" ? plain : boldLine(plain));
  const isProof =
    key && keyMeaning(key.name)?.topic === "proof" && isProofSetting(decode(block.raw.slice(key.from, key.to)));
  const meaning = name === undefined ? undefined : (isProof ? keyMeaning : meaningOf)(name);
  if (meaning?.topic === "proof" && !isProof) return undefined;
  const end = block.raw.length;
  return meaning && { ...meaning, name: name ?? "", from: key?.from ?? end, to: key?.to ?? end };
}

export const valueOf = (block: Block, { from, to }: { from: number; to: number }): string =>
  decode(block.raw.slice(from, to));

/** Whether a value is a word such as "None". It is judged as typed, since `\None` is that word as text. */
export const holdsPlaceholder = (block: Block, { from, to }: { from: number; to: number }): boolean =>
  isPlaceholder(withoutComments(block.raw.slice(from, to)).trim());

export function detailIn(block: Block): { detail: Detail; from: number; to: number } | undefined {
  const key = block.kind === "item" || block.kind === "text" ? keyOf(block.raw) : undefined;
  const detail = key && detailOf(key.name);
  return detail && { detail, from: key.from, to: key.to };
}

export const checksOf = (block: Block): Block[] =>
  block.children.filter((child) => detailIn(child)?.detail === "check");

/** The `tests:` or `guard:` lines of a criterion, beside its check or under it. */
export function optionsOf(box: Block, option: CheckOption): { block: Block; value: Key }[] {
  const checks = checksOf(box);
  const lines = checks.length > 0 ? [...box.children, ...checks.flatMap(({ children }) => children)] : [];
  return lines.flatMap((block) => {
    const value = block.kind === "item" || block.kind === "text" ? keyOf(block.raw) : undefined;
    return value && checkOptionOf(value.name) === option ? { block, value } : [];
  });
}

/** The fence under or after a `check:` that has no command on its own line. */
export function fenceOf(box: Block, check: Block): Block | undefined {
  const key = detailIn(check);
  if (key && valueOf(check, key)) return undefined;
  const next = box.children[box.children.indexOf(check) + 1];
  return [...check.children, next].find((child) => child?.fence);
}
