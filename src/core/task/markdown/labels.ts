import { qualifiedMeaning } from "../qualified-names";
import {
  attributeOf,
  checkOptionOf,
  headingMeaning,
  keyMeaning,
  type Attribute,
  type CheckOption,
  type Meaning,
} from "../synonyms";
import { isPlaceholder, isProofSetting } from "../values";
import { boldLine, BOX, commentsIn, decode, keyOf, withoutComments, type Key } from "./inline";
import type { Block } from "./outline";

/** A block's name for a field, and the part of its source that is the value. */
export interface Label extends Meaning {
  name: string;
  from: number;
  to: number;
}

export const joinCells = (cells: string[]): string => cells.map(decode).filter(Boolean).join(" · ");

/** What a person has said a heading is, in a comment after it: `## Wann es fertig ist <!-- acceptance criteria -->`. */
function statedMeaning({ kind, raw }: Block): Meaning | undefined {
  const meaning = kind === "heading" ? keyMeaning(commentsIn(raw).at(-1) ?? "") : undefined;
  return meaning?.topic === "goal" || meaning?.topic === "criteria" ? { ...meaning, rank: -1 } : undefined;
}

const hasBoxes = ({ children }: Block): boolean => children.some((child) => BOX.test(child.raw) || hasBoxes(child));

/** A guess is made only for the file's own sections and keys. Further down, "Performance goals" is about one part. */
function guessedMeaning(block: Block, name: string): Meaning | undefined {
  const { parent } = block;
  const isAtTop = !parent?.parent || (parent.kind === "heading" && parent.level === 1 && !labelOf(parent)?.exact);
  const meaning = isAtTop && block.level !== 1 ? qualifiedMeaning(name) : undefined;
  if (!meaning) return undefined;
  if (block.kind !== "heading") return meaning.topic === "verification" || meaning.sectionOnly ? undefined : meaning;
  const mayHoldBoxes = meaning.topic === "criteria" || meaning.topic === "verification" || meaning.negates;
  return mayHoldBoxes || !hasBoxes(block) ? meaning : undefined;
}

const labelAs = (name: string, { from, to }: Pick<Key, "from" | "to">): Label | undefined => {
  const meaning = keyMeaning(name);
  return meaning && { ...meaning, name, from, to };
};

export const isRequirement = ({ kind, raw }: Block): boolean => kind === "heading" && /^requirement:/i.test(raw);

/** OpenSpec's "Requirement:" over its scenarios, and the request that Spec Kit quotes after "Input:". */
function specLabel(block: Block, key: Key): Label | undefined {
  if (isRequirement(block) && block.children.some(({ raw }) => /^scenario:/i.test(raw)))
    return labelAs("criteria", key);
  const quoted =
    /^input$/i.test(key.name) && /^(user description:\s*["“]?)(.*?)["”]?$/is.exec(block.raw.slice(key.from));
  if (!quoted) return undefined;
  const from = key.from + (quoted[1] ?? "").length;
  return labelAs("original request", { from, to: from + (quoted[2] ?? "").length });
}

function findLabel(block: Block): Label | undefined {
  if (block.kind === "fence" || block.kind === "row" || BOX.test(block.raw)) return undefined;
  const plain = withoutComments(block.raw).trim();
  const end = block.raw.length;
  const stated = statedMeaning(block);
  if (stated) return { ...stated, name: plain, from: end, to: end };
  const key = keyOf(block.raw);
  const ofSpec = key && specLabel(block, key);
  if (ofSpec) return ofSpec;
  const name = key?.name ?? (block.kind === "heading" ? plain : boldLine(plain));
  if (name === undefined) return undefined;
  const isProof = key && keyMeaning(key.name)?.topic === "proof" && isProofSetting(valueOf(block, key));
  const meaningOf = block.kind === "heading" && !isProof ? headingMeaning : keyMeaning;
  const meaning = meaningOf(name) ?? guessedMeaning(block, name);
  if (meaning?.topic === "proof" && !isProof) return undefined;
  return meaning && { ...meaning, name, from: key?.from ?? end, to: key?.to ?? end };
}

const labels = new WeakMap<Block, Label | undefined>();

/** Remembered, since each box asks about the headings over it. */
export function labelOf(block: Block): Label | undefined {
  if (!labels.has(block)) labels.set(block, findLabel(block));
  return labels.get(block);
}

/** A name that negates its items, without a number or emoji before it: "3. Out of scope" gives "Out of scope". */
export const negationIn = (label: Label | undefined): string | undefined =>
  label?.negates ? label.name.replace(/^[^\p{L}]+/u, "") : undefined;

export const valueOf = (block: Block, { from, to }: { from: number; to: number }): string =>
  decode(block.raw.slice(from, to));

/** Whether a value is a word such as "None". It is judged as typed, since `\None` is that word as text. */
export const holdsPlaceholder = (block: Block, { from, to }: { from: number; to: number }): boolean =>
  isPlaceholder(withoutComments(block.raw.slice(from, to)).trim());

export function attributeIn(block: Block): { attribute: Attribute; from: number; to: number } | undefined {
  const key = block.kind === "item" || block.kind === "text" ? keyOf(block.raw) : undefined;
  const attribute = key && attributeOf(key.name);
  return attribute && { attribute, from: key.from, to: key.to };
}

export const checksOf = (block: Block): Block[] =>
  block.children.filter((child) => attributeIn(child)?.attribute === "check");

/** Where a key that goes with a check may stand: beside the check, or under it. */
export function blocksAroundChecks(box: Block): Block[] {
  const checks = checksOf(box);
  return checks.length > 0 ? [...box.children, ...checks.flatMap(({ children }) => children)] : [];
}

/** The `tests:` or `guard:` lines of a criterion. */
export function optionsOf(box: Block, option: CheckOption): { block: Block; value: Key }[] {
  return blocksAroundChecks(box).flatMap((block) => {
    const value = block.kind === "item" || block.kind === "text" ? keyOf(block.raw) : undefined;
    return value && checkOptionOf(value.name) === option ? { block, value } : [];
  });
}

/** The fence under or after a `check:` that has no command on its own line. */
export function fenceOf(box: Block, check: Block): Block | undefined {
  const key = attributeIn(check);
  if (key && valueOf(check, key)) return undefined;
  const next = box.children[box.children.indexOf(check) + 1];
  return [...check.children, next].find((child) => child?.fence);
}
