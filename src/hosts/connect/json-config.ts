import { isDeepStrictEqual } from "node:util";
import { parse } from "jsonc-parser";
import {
  applySplices,
  membersOf,
  parseJson,
  RecordWriter,
  Source,
  TaskError,
  type Mapping,
  type Node,
  type Pair,
  type Sequence,
  type Value,
} from "../../core";
import { holdsOurCommand } from "../hooks/commands";

// An agent's settings are someone's file too, so they get the same splices as a task record.

function open(text: string): { root: Mapping; writer: RecordWriter } {
  const source = new Source(text);
  const root = parseJson(source, source.start(0), text.length);
  if (root.kind !== "mapping") throw new TaskError("It does not hold a JSON object.");
  return { root, writer: new RecordWriter(source, true, root) };
}

/** Puts a value at a path unless something is there. An array's item is appended unless an equal one is there. */
export function addAt(text: string, keys: string[], value: Value): string {
  const { root, writer } = open(text);
  let node: Node = root;
  for (const [index, key] of keys.entries()) {
    if (node.kind !== "mapping") throw new TaskError(`"${keys.slice(0, index).join(".")}" is not an object.`);
    const next: Node | undefined = node.pairs.findLast((pair) => pair.key === key)?.value;
    if (!next) {
      // With the keys `b` and `c` still to come, this is `{ b: { c: value } }`.
      const nested = keys.slice(index + 1).reduceRight<Value>((inner, name) => ({ [name]: inner }), value);
      return applySplices(text, writer.addPair(node, key, nested));
    }
    node = next;
  }
  const [item] = Array.isArray(value) ? value : [];
  if (item === undefined) return text;
  if (node.kind !== "sequence") throw new TaskError(`"${keys.join(".")}" is not a list.`);
  const isThere = node.items.some(({ start, end }) =>
    isDeepStrictEqual(JSON.parse(JSON.stringify(parse(text.slice(start, end)))), item),
  );
  return isThere ? text : applySplices(text, writer.addItem(node, item));
}

type Step = { parent: Mapping | Sequence; member: Pair | Node };

/** The way down to the first object that calls our command. */
function pathToOurs(node: Node, text: string): Step[] | undefined {
  if (node.kind === "scalar" || !holdsOurCommand(text.slice(node.start, node.end))) return undefined;
  const calls = node.kind === "mapping" && node.pairs.some(({ key }) => key === "command" || key === "bash");
  if (calls) return [];
  for (const member of node.kind === "mapping" ? node.pairs : node.items) {
    const below = pathToOurs("key" in member ? member.value : member, text);
    if (below) return [{ parent: node, member }, ...below];
  }
  return undefined;
}

/** Whether the container that these steps lead to is in a text. */
function hasContainer(text: string, steps: Step[]): boolean {
  let node: Node | undefined = open(text).root;
  for (const { member } of steps) {
    if (!("key" in member) || node?.kind !== "mapping") return false;
    node = node.pairs.findLast(({ key }) => key === member.key)?.value;
  }
  return node !== undefined;
}

/** Removes our entries under a top-level key, and the containers that held nothing else and are not in `original`. */
export function removeOurs(text: string, key: string, original = ""): string {
  const { root, writer } = open(text);
  const onlyThatKey = { ...root, pairs: root.pairs.filter((pair) => pair.key === key) };
  const found = pathToOurs(onlyThatKey, text);
  if (!found) return text;
  const steps = found.map((step, index) => (index === 0 ? { ...step, parent: root } : step));
  const hasComment = ({ parent, member }: Step): boolean =>
    /\/[/*]/.test(text.slice(parent.start, member.start) + text.slice(member.end, parent.end));
  // A matcher says nothing without the hooks beside it.
  const holdsMore = ({ parent, member }: Step): boolean =>
    membersOf(parent).some((other) => other !== member && !("key" in other && other.key === "matcher"));
  const wasTheirs = (index: number): boolean => original.trim() !== "" && hasContainer(original, steps.slice(0, index));
  // The entry is cut out of the innermost container that has to stay.
  const step = steps.findLast(
    (candidate, index) =>
      candidate.parent === root || holdsMore(candidate) || hasComment(candidate) || wasTheirs(index),
  );
  return step ? removeOurs(applySplices(text, writer.remove(step.parent, step.member)), key, original) : text;
}
