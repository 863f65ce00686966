// What people and earlier agents wrote. It is quoted, since nobody approved it and its headings are not the prompt's.
import path from "node:path";
import { wordsIn } from "../approval/definition";
import { planPathOf } from "../task/model";
import { notesOf } from "../task/notes";
import type { Snapshot } from "../verdict/snapshot";
import type { Detail } from "./fit";
import { bytesOf, clipBytes, linesWithin, quoted, section } from "./layout";
import type { PromptSource } from "./options";

const MARKS = /^[\s>]*(?:#+ |[-*+] |\d+[.)] )?(?:\[[ xX]\] )?/;

/** A pasted issue holds the goal and the criteria that were taken from it. */
function withoutRepeats(description: string, { definition, task }: Snapshot): string {
  const said = [
    definition.goal ?? "",
    task.title?.text ?? "",
    ...definition.criteria.flatMap(({ text, details }) => [text, ...details]),
  ];
  const known = new Set(said.filter(Boolean).map(wordsIn));
  const sections = description.split(/^(?=#+ |\*\*[^*\n]+\*\*:?$)/m).map((part) => {
    const lines = part.split("\n");
    const kept = lines.filter((line) => !known.has(wordsIn(line.replace(MARKS, ""))));
    const isOnlyHeading = kept.length < lines.length && /^\s*(?:(?:#+ |\*\*).*)?\s*$/.test(kept.join("\n"));
    return isOnlyHeading ? "" : kept.join("\n");
  });
  return sections.join("").trim();
}

export function planSection({ snapshot, file, texts }: PromptSource): string[] {
  const plan = planPathOf(snapshot.task);
  if (!plan) return [];
  const shown = texts.line(path.posix.join(path.posix.dirname(file), plan), 300);
  return [
    `It was made from the plan in ${shown}. Read that for how to go about it. Tick steps in the task, not in the plan.`,
  ];
}

export function descriptionSection({ snapshot, file, texts }: PromptSource, detail: Detail): string[] {
  const bytes = detail.textBytes * 4;
  const text = withoutRepeats(texts.exact(snapshot.task.description?.text ?? "", bytes * 4), snapshot);
  if (!text) return [];
  const whole = quoted(text);
  const shown = clipBytes(whole, bytes);
  return section("Description", [shown, (shown !== whole || text.endsWith("…")) && `Read the rest of it in ${file}.`]);
}

export function answersSection({ snapshot, texts }: PromptSource, detail: Detail): string[] {
  const lines = snapshot.answers.slice(-detail.entries).flatMap(({ question, answer }, index, all) => {
    const bytes = index === all.length - 1 ? detail.messageBytes : detail.textBytes;
    return [
      ...(question ? [`- Asked: ${texts.line(question, detail.textBytes)}`] : []),
      `${question ? " " : "-"} ${answer ? `The user said: ${texts.line(answer, bytes)}` : "The user let the work go on, with no answer here."}`,
    ];
  });
  return section("The user's answers", lines);
}

const SECTIONS_SHOWN = 4;

/** The newest notes are at the end, so it is the start that is left out. */
export function notesSections({ snapshot, file, texts }: PromptSource, detail: Detail): string[] {
  const notes = notesOf(snapshot.task).slice(-SECTIONS_SHOWN);
  return notes.flatMap(({ title, text, line }) => {
    const all = quoted(texts.masked(text)).split("\n");
    const { lines } = linesWithin(all.toReversed(), (detail.textBytes * 4) / notes.length);
    const isWhole = bytesOf(lines.join()) === bytesOf(all.join());
    return section(`${texts.line(title, 60)} (from ${file})`, [
      !isWhole && `The start is left out. Read it from line ${line}.`,
      ...lines.reverse(),
    ]);
  });
}
