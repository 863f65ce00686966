import type { Extra, Task } from "./model";

// Notes are free text, so they stay among the extras. The panel bundles this file, so it imports no library.

/** The section or key to which a note is added. */
export const isNotesName = (name: string): boolean => /^\W*notes?\W*$/i.test(name);

const REMEMBERED =
  /notes?\b|decisions?|findings|learnings|lessons|gotchas|questions|笔记|备注|决策|заметки|решения|notas|decisões|notizen/i;

/** What earlier agents and people wrote down for the next one. */
export const notesOf = ({ extras }: Task): Extra[] => extras.filter(({ title }) => REMEMBERED.test(title));

/** Each line of them, without its bullet. */
export const noteLines = (task: Task): string[] =>
  notesOf(task)
    .flatMap(({ text }) => text.split("\n"))
    .map((line) => line.replace(/^\s*[-*+]\s+/, "").trim())
    .filter(Boolean);
