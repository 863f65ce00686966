import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { FIELD_LABELS, type EditableField } from "../../src/core/task/edit/change";
import { constraintText, GLOB_FIELDS, type Extra, type GlobField, type Item } from "../../src/core/task/model";
import { Icon, Link } from "../controls/controls";
import { atLine, List, Row, Section } from "../controls/layout";
import { Text } from "../controls/text";
import { edit } from "./editing/drafts";
import { AddButton, EditableList, EditableSection, hasDraft, startAdding } from "./editing/lists";
import type { View } from "./view";

function NoteRow({ icon, item, actions }: { icon: string; item: Item; actions?: ComponentChildren }): VNode {
  return (
    <Row lead={<Icon name={icon} />} opens={atLine(item.line)} actions={actions}>
      <div class="main">
        <Text>{item.text}</Text>
      </div>
    </Row>
  );
}

interface NotesProps {
  title: string;
  icon: string;
  items: Item[];
  folded?: boolean;
  counted?: boolean;
}

/** A section of plain items, each of which leads to its line. */
export function Notes({ title, icon, items, folded, counted = true }: NotesProps): VNode {
  return (
    <Section title={title} count={counted || items.length === 0 ? items.length : undefined} folded={folded}>
      <List items={items} name={({ text }) => text}>
        {(item) => <NoteRow icon={icon} item={item} />}
      </List>
    </Section>
  );
}

interface EditableNotesProps {
  view: View;
  field: "nextStep" | "blockers" | "constraints" | "stopWhen";
  title: string;
  icon: string;
  folded?: boolean;
}

export function EditableNotes({ view, field, title, icon, folded }: EditableNotesProps): VNode {
  const { task } = view.snapshot;
  const items =
    field === "constraints"
      ? task.constraints.map((item) => ({ ...item, text: constraintText(item) }))
      : [task[field] ?? []].flat();
  const single = field === "nextStep" ? ({ badge: false, actions: false } as const) : {};
  return (
    <EditableSection view={view} title={title} fields={[field]} count={items.length} folded={folded} {...single}>
      <EditableList view={view} field={field} items={items} name={({ text }) => text}>
        {(item, actions) => <NoteRow icon={icon} item={item} actions={actions} />}
      </EditableList>
    </EditableSection>
  );
}

const SCOPE: Record<GlobField, { words: string; icon: string }> = {
  allow: { words: "May change", icon: "unlock" },
  forbid: { words: "Must not change", icon: "lock" },
  inputs: { words: "The checks read", icon: "file" },
  testFiles: { words: "Tests are in", icon: "beaker" },
  junit: { words: "JUnit reports are in", icon: "file" },
};

export function Scope({ view }: { view: View }): VNode {
  const { task } = view.snapshot;
  const actions = (
    <>
      <AddButton view={view} field="allow" />
      <AddButton view={view} field="forbid" icon="lock" />
    </>
  );
  return (
    <EditableSection
      view={view}
      title="Scope"
      fields={[...GLOB_FIELDS]}
      count={GLOB_FIELDS.flatMap((field) => task[field]).length}
      actions={actions}
      folded
    >
      {GLOB_FIELDS.map((field) => (
        <EditableList view={view} field={field} items={task[field]} name={({ text }) => text}>
          {({ text, line }, actions) => (
            <Row lead={<Icon name={SCOPE[field].icon} />} opens={atLine(line)} actions={actions}>
              <div class="main">
                {SCOPE[field].words} <code>{text}</code>
              </div>
            </Row>
          )}
        </EditableList>
      ))}
    </EditableSection>
  );
}

const RULES: EditableField[] = ["goal", "constraints", "allow", "forbid", "maxAttempts"];
const FOR_AGENTS: EditableField[] = ["nextStep", "failedAttempts"];

/** An empty section is not on show, so its first item is added here. */
export function Additions({ view }: { view: View }): VNode | null {
  const offered = view.isPlain && view.snapshot.criteria.length > 0 ? FOR_AGENTS : [...RULES, ...FOR_AGENTS];
  const missing = offered.filter((field) => view.valuesOf(field).length === 0 && !hasDraft(view, field));
  const [isOpen, setOpen] = useState(false);
  if (!view.canEdit) return null;
  const add = (field: EditableField) => () => {
    setOpen(false);
    startAdding(view, field)();
  };
  return (
    <p class="additions detail links">
      <button class="link" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        Add...
      </button>
      {isOpen &&
        ["criteria" as const, ...missing].map((field) => <Link action={add(field)}>{FIELD_LABELS[field]}</Link>)}
    </p>
  );
}

/** What the model does not know is kept, and shown folded. A file that is nothing else shows its start. */
export function Extras({ extras, alone, canEdit }: { extras: Extra[]; alone: boolean; canEdit: boolean }): VNode {
  return (
    <List items={extras} name={({ title }) => title}>
      {({ title, text, line, isUnplaced }, index) => (
        <Section title={title} folded={!(alone && index < 3)}>
          <Row opens={atLine(line)}>
            {isUnplaced && canEdit && (
              <div class="detail links">
                <Link action={() => void edit({ name: "placeHeading", title, line, field: "goal" })}>Use as Goal</Link>
                <Link action={() => void edit({ name: "placeHeading", title, line, field: "criteria" })}>
                  Use as Criteria
                </Link>
              </div>
            )}
            <div class="main extra">
              <Text>{text}</Text>
            </div>
          </Row>
        </Section>
      )}
    </List>
  );
}
