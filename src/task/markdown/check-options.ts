import { codeSpan, codeSpans } from "../commands";
import type { Problem } from "../model";
import { notUnderstood, switchIn, unclearGuard } from "../switches";
import { decode } from "./inline";
import { optionsOf, valueOf } from "./labels";
import type { Block } from "./outline";

/** The names in a text that is nothing but a list of code spans. */
function namesIn(text: string): string[] | undefined {
  const names = codeSpans(text);
  const rest = names.reduce((left, name) => left.replace(name, ""), text);
  return names.length > 0 && /^(?:[\s`,;.&]|and)*$/.test(rest) ? names.filter((name) => name.trim()) : undefined;
}

/** What a criterion says of its check, and the blocks that say it. */
export function checkOptionsIn(box: Block, problems: Problem[]): { tests: string[]; guard: boolean; blocks: Block[] } {
  const options = { tests: [] as string[], guard: false, blocks: [] as Block[] };
  for (const { block, value } of optionsOf(box, "tests")) {
    const inline = valueOf(block, value);
    const list = inline ? [] : block.children;
    const text = inline || list.map(({ raw }) => decode(raw)).join(", ");
    const names = namesIn(text);
    if (names) {
      options.tests.push(...names);
      options.blocks.push(block, ...list);
    } else if (text) {
      const span = { start: block.start + value.from, end: block.start + value.to };
      const fix =
        inline && !inline.includes("`")
          ? { title: "Put the name in backticks", ...span, text: codeSpan(inline) }
          : undefined;
      problems.push(
        notUnderstood(block.line + 1, "This picks no test. Put each name in backticks, with no other words.", fix),
      );
    }
  }
  for (const { block, value } of optionsOf(box, "guard")) {
    const isOn = switchIn(valueOf(block, value));
    if (isOn === undefined) problems.push(unclearGuard(block.line + 1));
    else options.blocks.push(block);
    options.guard ||= isOn ?? false;
  }
  return options;
}
