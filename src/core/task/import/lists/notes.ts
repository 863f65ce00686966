// Another tool's list has no place for a next step, a failed attempt or a limit. Those are kept in a record of our own.
// The text of such a task is its file with that record after it, so that approval, undo and restore see one text.

export const NOTES_VERSION = 1;

const NO_NOTES = `{\n  "v": ${NOTES_VERSION}\n}\n`;

const MARK = /\n\/\/ Task State's notes on ("(?:[^"\\\n]|\\.)*")\n/;

/** What a list's reader may ask of the files around it. */
export interface Surroundings {
  /** A key's value in a JSON file, whose path is relative to the list's folder. */
  setting(file: string, key: string): string | undefined;
  notes(name: string): string | undefined;
}

export interface Notes {
  /** The tag or branch that they are about. Empty for a list that has none. */
  name: string;
  text: string;
}

export const withNotes = (file: string, name: string, notes = NO_NOTES): string =>
  `${file}\n// Task State's notes on ${JSON.stringify(name)}\n${notes}`;

/** A line such as the mark cannot stand inside a JSON string, and no tool's list has comments. */
export function splitNotes(text: string): { file: string; notes?: Notes } {
  const mark = /^\s*[[{/]/.test(text) ? MARK.exec(text) : null;
  if (!mark) return { file: text };
  const name = JSON.parse(mark[1] ?? "") as string;
  return { file: text.slice(0, mark.index), notes: { name, text: text.slice(mark.index + mark[0].length) } };
}

export const areEmpty = (notes: string): boolean => notes === NO_NOTES;
