import type { Change, EditableField, Listed, Values } from "../../../src/core/task/edit/change";
import { fateOf, followed, type SeenItem } from "../../../src/core/task/edit/find-item";
import type { Snapshot } from "../../../src/core/verdict/snapshot";
import { redraw } from "../../draw";
import { ask, keepTyped, typed } from "../../host";
import type { Answer, Request, TypedInPanel } from "../../protocol";

/** What a person is typing in place of an item. It is kept until they save or cancel, whatever happens to the file. */
export type Draft = NonNullable<TypedInPanel["drafts"]>[number];

/** Tasks take turns in one file. Without an id, the title would name the task, and a draft has to outlast a new title. */
export const ownerOf = ({ file, task }: Snapshot): string => (task.id ? `${file}\n${task.id.text}` : file);

let isUndoOffered = false;

const allDrafts = (): Draft[] => typed().drafts ?? [];

const update = (id: string, change: (draft: Draft) => Draft): void =>
  keepTyped({ drafts: allDrafts().map((draft) => (draft.id === id ? change(draft) : draft)) });

export const draftsOf = (owner: string, field: EditableField): Draft[] =>
  allDrafts().filter((draft) => draft.owner === owner && draft.field === field);

/** Where the focus goes when an editor closes or a row moves. */
const focusOn = (field: EditableField, index: number): string[] => [
  `[data-item="${field} ${index}"] [data-edit]`,
  `[data-item="${field} ${index - 1}"] [data-edit]`,
  `[data-add="${field}"]`,
  "main button",
];

function focusField({ id }: Draft, part: keyof Values): void {
  redraw(`#${id}-${part}`);
  const input = document.activeElement;
  if (input instanceof HTMLTextAreaElement) input.setSelectionRange(input.value.length, input.value.length);
}

function addDraft(draft: Omit<Draft, "id">, part: keyof Values): void {
  const added = { ...draft, id: `draft-${crypto.randomUUID()}` };
  keepTyped({ drafts: [...allDrafts(), added] });
  focusField(added, part);
}

/** An `index` with no item starts a new one. */
export function startDraft(
  owner: string,
  field: EditableField,
  among: Listed[],
  index: number,
  part: keyof Values = "text",
): void {
  const was = among[index] ?? null;
  const open = draftsOf(owner, field).find((draft) => (was ? placeOf(draft, among) === index : !draft.was));
  if (open) focusField(open, part);
  else addDraft({ owner, field, index, among, was, to: { text: was?.text ?? "", detail: was?.detail ?? "" } }, part);
}

export const typeInto = (id: string, to: Values): void => update(id, (draft) => ({ ...draft, to }));

export const follow = (id: string, items: Listed[]): void => update(id, (draft) => followed(draft, items));

export function closeDraft({ id, field, index, was }: Draft): void {
  keepTyped({ drafts: allDrafts().filter((draft) => draft.id !== id) });
  redraw(...(was ? [] : [`[data-add="${field}"]`]), ...focusOn(field, index));
}

/** The index of the row whose place a draft takes: its item's, or that of someone else's version. Else -1. */
export function placeOf(seen: SeenItem, items: Listed[]): number {
  const fate = fateOf(seen, items);
  return fate && "index" in fate ? fate.index : -1;
}

/** Makes an edit, or takes one back, and offers the way back from that. */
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
