import type { Extra, Field, Item, ListField, Problem, Splice } from "./model";

/** What an edit adds to a list. */
export interface NewItem {
  text: string;
  check?: string | null;
  result?: string | null;
  evidence?: string | null;
}

/** The place of an entry in the file, which knows how to change it in its own syntax. */
export interface Site {
  setText(text: string): Splice[];
  /** Changes a criterion's text and nothing else of it. Gives no splice for a form that does not allow that. */
  reword(text: string): Splice[];
  tick(checked: boolean): Splice[];
  setCheck(command: string | null): Splice[];
  insertBefore(item: NewItem): Splice[];
  remove(): Splice[];
}

/** One value that a reader found. Several may compete for one field. */
export interface Entry extends Item {
  field: Field;
  site: Site;
  rank?: number;
  /** A key under a heading we do not know may describe only that section, such as one phase's status. */
  local?: boolean;
  /** The date in the heading above it, which tells the newest of repeated sections. */
  date?: string;
  under?: string;
  checked?: boolean;
  mark?: string;
  optional?: boolean;
  depth?: number;
  check?: string;
  testType?: string;
  result?: string;
  evidence?: string;
}

/** A section or key that takes more items. */
export interface Holder {
  field: ListField;
  append(item: NewItem): Splice[];
}

/** What one reader found in its part of the file. */
export interface Part {
  entries: Entry[];
  holders: Holder[];
  problems: Problem[];
  suggestions: Item[];
  /** Everything that the chosen entries do not account for. */
  extras(chosen: Set<Entry>): Extra[];
  /** Adds a field that the file does not have yet. */
  create(field: Field, item: NewItem): Splice[];
}
