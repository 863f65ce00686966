// Files that do not say what their parts are.
import type { Entry } from "../entries";
import type { Problem } from "../model";
import type { Source } from "../source";
import { boxOf } from "./find-box";
import { decode, keyOf } from "./inline";
import { labelOf } from "./labels";
import { descendants, isLeadIn, type Block } from "./outline";
import { fenceLines } from "./prose";

/** A date, a badge, a legend or an instruction about the file itself says nothing of the work. */
const NOT_ABOUT_WORK = /^[[!<(_*]|\[[ x]\]|\b(?:updated|generated|this (?:file|document)|legend|series of prompts)\b/i;

/** The first paragraph under a title, if only keys stand before it. */
export function openingOf(title: Block): Block | undefined {
  const isKey = (block: Block): boolean => {
    const key = keyOf(block.raw);
    return (
      key !== undefined &&
      block.kind !== "heading" &&
      (key.bold || labelOf(block) !== undefined || key.name.split(" ").length <= 3)
    );
  };
  const first = title.children.find((block) => !isKey(block));
  if (first?.kind !== "text" || boxOf(first) || isLeadIn(first)) return undefined;
  const text = decode(first.raw);
  return NOT_ABOUT_WORK.test(text) || !/\S+ \S+ \S|\p{Script=Han}{4}/u.test(text) ? undefined : first;
}

/** A chat puts a whole file in a fence. Its boxes are not read, and a file that seems empty should say why. */
export function taskInFence(source: Source, root: Block, entries: Entry[]): Problem[] {
  if (entries.some(({ field }) => field === "criteria" || field === "steps" || field === "goal")) return [];
  const holdsTask = (line: string): boolean => /^\s*(?:[-*+] \[[ x]\] |#+ (?:goal|acceptance))/i.test(line);
  return descendants(root)
    .filter(
      (block) =>
        /^(?:md|markdown|)$/i.test(block.fence?.language ?? "none") && fenceLines(source, block).some(holdsTask),
    )
    .map(({ line }) => ({
      line: line + 1,
      message: "What is inside this code fence is taken for an example. If it is the task, remove the fence.",
      severity: "warning",
    }));
}
