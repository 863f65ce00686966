import type { ComponentChildren, VNode } from "preact";
import { FIELD_LABELS, type EditableField } from "../../../src/core/task/edit/change";
import { Icon, IconButton } from "../../controls/controls";
import { List, Section } from "../../controls/layout";
import type { View } from "../view";
import { change, draftsOf, ownerOf, placeOf, startDraft } from "./drafts";
import { ItemForm } from "./item-form";

export const startEditing = (view: View, field: EditableField, index: number, part?: "detail") => (): void =>
  startDraft(ownerOf(view.snapshot), field, view.valuesOf(field), index, part);

export const startAdding = (view: View, field: EditableField): (() => void) =>
  startEditing(view, field, view.valuesOf(field).length);

export const hasDraft = (view: View, field: EditableField): boolean =>
  view.showsDrafts && draftsOf(ownerOf(view.snapshot), field).length > 0;

const titleCase = (text: string): string =>
  text.replace(/(?<= )(?!of |to |that |the )\p{Ll}/gu, (letter) => letter.toUpperCase());

export function AddButton({
  view,
  field,
  icon = "add",
}: {
  view: View;
  field: EditableField;
  icon?: string;
}): VNode | null {
  const label = `Add ${titleCase(FIELD_LABELS[field])}`;
  return view.canEdit ? (
    <IconButton icon={icon} label={label} action={startAdding(view, field)} data-add={field} />
  ) : null;
}

let dragged: { field: EditableField; index: number } | undefined;

interface ItemProps {
  view: View;
  field: EditableField;
  index: number;
  /** Draws the item, given the buttons that edit and remove it. */
  children: (actions: ComponentChildren) => VNode;
}

/** Gives a row its buttons, its keys, and for a box a grip to drag it by. */
function Item({ view, field, index, children }: ItemProps): VNode {
  const items = view.valuesOf(field);
  const was = items[index];
  if (!view.canEdit || !was) return children(null);
  const isMovable = (field === "criteria" || field === "steps") && items.length > 1;
  const remove = (): void => void change({ field, index, among: items, was, to: null });
  const move = (from: number, moveTo: number): void => {
    const item = items[from];
    if (item && items[moveTo] && from !== moveTo)
      void change({ field, index: from, among: items, was: item, to: item, moveTo });
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const { key, altKey, metaKey, repeat } = event;
    if (key === "F2") startEditing(view, field, index)();
    else if ((key === "Delete" || (key === "Backspace" && metaKey)) && !repeat) remove();
    else if (isMovable && altKey && (key === "ArrowUp" || key === "ArrowDown"))
      move(index, index + (key === "ArrowUp" ? -1 : 1));
    else return;
    event.preventDefault();
    event.stopPropagation();
  };
  const onDragStart = ({ dataTransfer, currentTarget }: DragEvent): void => {
    dragged = { field, index };
    dataTransfer?.setDragImage((currentTarget as Element).closest(".item") ?? document.body, 0, 0);
  };
  const name = titleCase(FIELD_LABELS[field]);
  return (
    <div
      class="item"
      data-item={`${field} ${index}`}
      onKeyDown={onKeyDown}
      onDragOver={(event) => dragged?.field === field && event.preventDefault()}
      onDrop={() => dragged?.field === field && move(dragged.index, index)}
    >
      {isMovable && (
        <span
          class="grip"
          draggable
          title="Drag to Move"
          onDragStart={onDragStart}
          onDragEnd={() => (dragged = undefined)}
        >
          <Icon name="gripper" />
        </span>
      )}
      {children(
        <>
          <IconButton
            icon="edit"
            label={`Edit ${name}`}
            hint="F2"
            action={startEditing(view, field, index)}
            data-edit
          />
          <IconButton icon="trash" label={`Remove ${name}`} hint="Delete" action={remove} />
        </>,
      )}
    </div>
  );
}

interface EditableListProps<T> {
  view: View;
  field: EditableField;
  /** The field's items in order. Any that follow are not in the file, and cannot be edited. */
  items: T[];
  name: (item: T) => string;
  children: (item: T, actions: ComponentChildren, index: number) => VNode;
}

/** A list in which a form takes the place of the item that is being edited. */
export function EditableList<T>({ view, field, items, name, children }: EditableListProps<T>): VNode {
  const drafts = view.showsDrafts ? draftsOf(ownerOf(view.snapshot), field) : [];
  const values = view.valuesOf(field);
  const places = new Map(drafts.map((draft) => [draft, placeOf(draft, values)]));
  const formOf = (draft: (typeof drafts)[number]): VNode => <ItemForm key={draft.id} draft={draft} items={values} />;
  return (
    <>
      {items.length > 0 && (
        <List items={items} name={name} minimumShown={Math.max(0, ...places.values()) + 1}>
          {(item, index) => {
            const here = drafts.filter((draft) => places.get(draft) === index);
            if (here.length > 0) return <>{here.map(formOf)}</>;
            return (
              <Item view={view} field={field} index={index}>
                {(actions) => children(item, actions, index)}
              </Item>
            );
          }}
        </List>
      )}
      {drafts.filter((draft) => places.get(draft) === -1).map(formOf)}
    </>
  );
}

interface EditableSectionProps {
  view: View;
  title: string;
  fields: EditableField[];
  count: number;
  badge?: string | false;
  folded?: boolean;
  actions?: ComponentChildren;
  children: ComponentChildren;
}

/** An empty section takes no room, until something is being added to it. */
export function EditableSection({
  view,
  title,
  fields,
  count,
  badge,
  folded,
  actions,
  children,
}: EditableSectionProps): VNode | null {
  const isTyping = fields.some((field) => hasDraft(view, field));
  if (count === 0 && !isTyping) return null;
  const add = fields[0] && <AddButton view={view} field={fields[0]} />;
  return (
    <Section
      title={title}
      count={badge === false || count === 0 ? undefined : (badge ?? count)}
      folded={folded}
      isHeldOpen={isTyping}
      actions={actions ?? add}
    >
      {children}
    </Section>
  );
}
