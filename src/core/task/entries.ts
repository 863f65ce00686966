import type { Extra, Field, Item, ListField, Problem, Splice } from "./model";

/** How text is kept from reading as Markdown structure. "blocks" also writes the lines of a list as a list. */
export type Escaping = "blocks" | "none" | "backslashes" | "references";

/** From the most readable to the one that always reads back. */
export const ESCAPINGS: Escaping[] = ["none", "backslashes", "references"];

/** Lines of a file, counted from 0. */
export interface LineRange {
  first: number;
  last: number;
}

/** What an edit adds to a list. */
export interface NewItem {
  text: string;
  check?: string | null;
  result?: string | null;
  evidence?: string | null;
  escaping?: Escaping;
}

/** The place of an entry in the file, which knows how to change it in its own syntax. */
export interface Site {
  setText(text: string, escaping: Escaping, isRewording?: boolean): Splice[];
  /** Changes an item's text and nothing else of it. Gives no splice for a form that does not allow that. */
  reword(text: string, escaping: Escaping): Splice[];
  setResult(result: string | null, escaping: Escaping): Splice[];
  /** Puts a box on the far side of another. */
  movePast(other: Site): Splice[];
  tick(checked: boolean): Splice[];
  setCheck(command: string | null, escaping: Escaping): Splice[];
  setTests(names: string[]): Splice[];
  setGuard(guard: boolean): Splice[];
  insertBefore(item: NewItem): Splice[];
  /** `keepKey` leaves the key or heading empty, for a file that would be read differently without it. */
  remove(keepKey: boolean): Splice[];
}

const nothing = (): Splice[] => [];

/** For a value that is not written anywhere as such. Any edit of it is refused. */
export const NO_SITE: Site = {
  setText: nothing,
  reword: nothing,
  setResult: nothing,
  movePast: nothing,
  tick: nothing,
  setCheck: nothing,
  setTests: nothing,
  setGuard: nothing,
  insertBefore: nothing,
  remove: nothing,
};

/** One value that a reader found. Several may compete for one field. */
export interface Entry extends Item {
  field: Field;
  site: Site;
  /** The lines that give it its meaning, with the heading or key above it. */
  ownLines(): LineRange[];
  /** All of its lines, with the notes and gaps among them. */
  extent(): LineRange;
  /** The lines of its details. */
  detailLines?(): LineRange[];
  /** Of several entries for one text field, the lowest wins. The default is 0. */
  rank?: number;
  /** It stands in for the field, as "Current phase" does for the status. A new value gets a place of its own. */
  readOnly?: boolean;
  /** It says that there is no such thing: "None". */
  isNone?: boolean;
  /** A key under a heading we do not know may describe only that section, such as one phase's status. */
  local?: boolean;
  /** The date in the heading above it, which tells the newest of repeated sections. */
  date?: string;
  /** The heading that negates it, such as "Do not touch". */
  under?: string;
  checked?: boolean;
  mark?: string;
  optional?: boolean;
  depth?: number;
  details?: string[];
  group?: string;
  id?: string;
  after?: string[];
  priority?: number;
  check?: string;
  typedCheck?: string;
  tests?: string[];
  guard?: boolean;
  testType?: string;
  result?: string;
  evidence?: string;
}

/** A section or key that takes more items. */
export interface FieldSection {
  field: ListField;
  append(item: NewItem): Splice[];
}

/** What one reader found in its part of the file. */
export interface Part {
  entries: Entry[];
  holders: FieldSection[];
  problems: Problem[];
  suggestions: Item[];
  /** Everything that the chosen entries do not account for. */
  extras(chosen: Set<Entry>): Extra[];
  /** Says that the heading on a line, counted from 1, is over this field. */
  nameHeading?(line: number, field: Field): Splice[];
  addNote?(note: NewItem): Splice[];
  /** Adds a field that the file does not have yet. */
  create(field: Field, item: NewItem): Splice[];
}
