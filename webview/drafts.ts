import { isSingleField, locate, type Change, type EditableField, type Values } from "../src/task/change";
import { ask, recall, remember } from "./host";
import type { Answer, Request } from "./protocol";
import { redraw } from "./redraw";

/** What a person is typing in place of an item. It is kept until they save or cancel, whatever happens to the file. */
export interface Draft {
  id: string;
  file: string;
  field: EditableField;
  index: number;
  /** Null for a new item. */
  was: Values | null;
  to: Values;
  /** The items above and below, so that neither is taken for someone else's version of this one. */
  neighbours: string[];
}

let drafts = recall().drafts ?? [];
let isUndoOffered = false;

function keep(next: Draft[]): void {
  drafts = next;
  remember({ drafts });
}

export const draftsOf = (file: string, field: EditableField): Draft[] =>
  drafts.filter((draft) => draft.file === file && draft.field === field);

/** Where the focus goes when an editor closes or a row moves. */
const focusOn = (field: EditableField, index: number): string[] => [
  `[data-item="${field} ${index}"] [data-edit]`,
  `[data-item="${field} ${index - 1}"] [data-edit]`,
  `[data-add="${field}"]`,
  "main button",
];

const neighboursOf = (items: Values[], index: number): string[] =>
  [items[index - 1], items[index + 1]].flatMap((item) => item?.text ?? []);

/** An `index` with no item starts a new one. */
export function startDraft(
  file: string,
  field: EditableField,
  items: Values[],
  index: number,
  part: keyof Values = "text",
): void {
  const was = items[index] ?? null;
  const isOfItem = (draft: Draft): boolean => (draft.was ? locate(items, draft.index, draft.was) === index : !was);
  const draft = draftsOf(file, field).find(isOfItem) ?? {
    id: `draft-${crypto.randomUUID()}`,
    file,
    field,
    index,
    was,
    neighbours: neighboursOf(items, index),
    to: was ?? { text: "", detail: "" },
  };
  if (!drafts.includes(draft)) keep([...drafts, draft]);
  redraw(`#${draft.id}-${part}`);
  const input = document.activeElement;
  if (input instanceof HTMLTextAreaElement) input.setSelectionRange(input.value.length, input.value.length);
}

export function typeInto(id: string, to: Values): void {
  keep(drafts.map((draft) => (draft.id === id ? { ...draft, to } : draft)));
}

/** Keeps up with an item that has moved, so that a later change to it is recognised. */
export function follow(id: string, items: Values[], index: number): void {
  keep(drafts.map((draft) => (draft.id === id ? { ...draft, index, neighbours: neighboursOf(items, index) } : draft)));
}

export function closeDraft({ id, field, index, was }: Draft): void {
  keep(drafts.filter((draft) => draft.id !== id));
  redraw(...(was ? [] : [`[data-add="${field}"]`]), ...focusOn(field, index));
}

/** Undefined while the item is as it was. Else someone else's version of it, or null if they removed it. */
export function conflictOf({ field, index, was, neighbours }: Draft, items: Values[]): Values | null | undefined {
  if (!was) return isSingleField(field) ? items[0] : undefined;
  if (locate(items, index, was) !== undefined) return undefined;
  const inPlace = items[index];
  return (
    items.find(({ text }) => text === was.text) ?? (inPlace && !neighbours.includes(inPlace.text) ? inPlace : null)
  );
}

/** The index of the row whose place a draft takes: its item's, or that of someone else's version. Else -1. */
export function placeOf(draft: Draft, items: Values[]): number {
  const theirs = conflictOf(draft, items);
  const seen = theirs === undefined ? draft.was : theirs;
  return (seen && locate(items, draft.index, seen)) ?? -1;
}

/** Makes an edit, and offers to undo it. */
export async function edit(request: Request): Promise<Answer> {
  const answer = await ask(request);
  isUndoOffered ||= !answer.error;
  redraw();
  return answer;
}

export async function change(what: Change): Promise<void> {
  await edit({ name: "change", change: what });
  redraw(...focusOn(what.field, what.moveTo ?? what.index));
}

export const offersUndo = (): boolean => isUndoOffered;

export function hideUndo(): void {
  isUndoOffered = false;
  redraw();
}
