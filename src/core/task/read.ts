import { messageOf } from "../common/errors";
import { assemble, type Chosen } from "./assemble";
import type { FieldSection, Part } from "./entries";
import { UNKNOWN_SHAPE } from "./import/lists/locate";
import type { Surroundings } from "./import/lists/notes";
import { readList, wrappedList, type ListInfo } from "./import/lists/read";
import { throwIfUnreadable, TOO_DEEP, Unreadable } from "./limits";
import { labelOf } from "./markdown/labels";
import { ancestors, descendants, outline } from "./markdown/outline";
import { markStepHeadings, unreadWork } from "./markdown/plan-sections";
import { MarkdownPart } from "./markdown/read";
import type { Field, Problem, Task } from "./model";
import { bareRecord, fencedRecord, frontMatter } from "./record/locate";
import { Source } from "./source";

export interface Reading {
  text: string;
  task: Task;
  problems: Problem[];
  /** Why the file did not parse. The task is then empty. */
  error?: Problem;
  /** True when the file has no acceptance section. */
  boxesAreCriteria: boolean;
  chosen: Chosen;
  holders: FieldSection[];
  /** The part of the file that a new field goes into. */
  partFor(field: Field): Part | undefined;
  /** The part that holds the headings. */
  body?: Part;
  /** Set for another tool's list, whose `text` ends in our notes on it. */
  list?: ListInfo;
  /** Reads another text in the same way. */
  reread(text: string): Reading;
}

function readParts(source: Source): { parts: Part[]; partFor: Reading["partFor"] } {
  const front = frontMatter(source);
  const bare = front.lines === 0 ? bareRecord(source) : undefined;
  if (bare) return { parts: [bare], partFor: () => bare };

  const root = outline(source, front.lines);
  for (const block of descendants(root)) {
    // Under "Goal" or "Failed attempts" a fence is an example or pasted output.
    const isQuoted = (): boolean =>
      ancestors(block).some(
        (parent) => parent.level > 1 && !["id", "metadata", "status", undefined].includes(labelOf(parent)?.topic),
      );
    const fenced =
      block.fence?.closed && !isQuoted() && fencedRecord(source, block.fence.language, block.line + 1, block.last);
    if (!fenced) continue;
    const parts = [front.record ?? [], fenced, new MarkdownPart(source, root, front.lines, block)].flat();
    return { parts, partFor: () => fenced };
  }
  const { record } = front;
  const hasTodos = record?.entries.some(({ field }) => field === "steps");
  if (!hasTodos) markStepHeadings(root);
  const body = new MarkdownPart(source, root, front.lines);
  const hasWork = hasTodos || body.entries.some(({ field }) => field === "criteria" || field === "steps");
  if (!hasWork) body.problems.push(...unreadWork(root));
  if (!record) return { parts: [body], partFor: () => body };
  return {
    parts: [record, body],
    partFor: (field) => (["status", "proof", "kind"].includes(field) || root.children.length === 0 ? record : body),
  };
}

export function unreadable(message: string, line = 1): Reading {
  const error: Problem = { line, message, severity: "error" };
  return {
    ...assemble([]),
    text: "",
    problems: [error],
    error,
    holders: [],
    partFor: () => undefined,
    reread: readTask,
  };
}

/** Reads a task file of any form. It never throws: what is wrong comes back as problems. */
export function readTask(given: string, around?: Surroundings): Reading {
  try {
    const source = new Source(given);
    throwIfUnreadable(source);
    const found = readList(source, around);
    const { parts, partFor } = found ? { parts: found.parts, partFor: () => found.notes } : readParts(source);
    const { text } = found?.source ?? source;
    const escape = text.indexOf("\x1b");
    const message = "Terminal colour codes here can hide a heading, key or box. Remove them.";
    if (escape >= 0) parts[0]?.problems.push({ line: source.lineAt(escape) + 1, message, severity: "warning" });
    const { problems, ...assembled } = assemble(parts);
    const wrapped = found ? undefined : wrappedList(source);
    return {
      ...assembled,
      task: found?.list.otherTags.length ? { ...assembled.task, otherTags: found.list.otherTags } : assembled.task,
      problems: wrapped ? [wrapped, ...problems.filter(({ message }) => message !== UNKNOWN_SHAPE)] : problems,
      text,
      holders: parts.flatMap((part) => part.holders),
      partFor,
      body: parts.find((part) => part instanceof MarkdownPart),
      list: found?.list,
      reread: (other) => readTask(other, around),
    };
  } catch (error) {
    if (error instanceof Unreadable) return unreadable(error.message, error.line + 1);
    return unreadable(error instanceof RangeError ? TOO_DEEP : `The file could not be read: ${messageOf(error)}`);
  }
}
