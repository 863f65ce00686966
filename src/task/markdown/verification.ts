import { codeSpan, mentionedCommands, shellLines, soleCodeSpan } from "../commands";
import type { Source } from "../source";
import { decode } from "./inline";
import { boxOf } from "./find-box";
import { attributeIn, valueOf, type Label } from "./labels";
import { ancestors, descendants, type Block } from "./outline";
import { fenceLines } from "./prose";
import type { Place } from "./site";

export interface FoundCode {
  text: string;
  place: Place;
  fence?: Block;
  /** False for code that is only mentioned. */
  runs: boolean;
}

/** The commands and mentions of commands in a Verification section, whose `own` blocks are given. */
export function codeIn(source: Source, section: Block, label: Label, own: Block[]): FoundCode[] {
  const read = (text: string, place: Place, fence?: Block): FoundCode[] => {
    const above = ancestors(place.block);
    // Under a sentence a code span is a detail of it, and under "Do not run:" it is a warning.
    const isAside = above
      .slice(0, Math.max(0, above.indexOf(section)))
      .some(({ kind, raw }) => (kind === "item" && !fence) || /\b(?:not|never|don't|avoid)\b/i.test(raw));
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
