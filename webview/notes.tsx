import type { ComponentChildren, VNode } from "preact";
import type { Extra, Item } from "../src/task/model";
import { Icon } from "./controls";
import { atLine, List, Row, Section } from "./layout";
import { Text } from "./text";

interface NotesProps {
  title: string;
  icon: string;
  items: Item[];
  folded?: boolean;
  counted?: boolean;
  actions?: ComponentChildren;
}

/** A section of plain items, each of which leads to its line. */
export function Notes({ title, icon, items, folded, counted = true, actions }: NotesProps): VNode {
  return (
    <Section
      title={title}
      count={counted || items.length === 0 ? items.length : undefined}
      folded={folded}
      actions={actions}
    >
      <List items={items} name={({ text }) => text}>
        {({ text, line }) => (
          <Row lead={<Icon name={icon} />} opens={atLine(line)}>
            <div class="main">
              <Text>{text}</Text>
            </div>
          </Row>
        )}
      </List>
    </Section>
  );
}

/** What the model does not know is kept, and shown folded. A file that is nothing else shows its start. */
export function Extras({ extras, alone }: { extras: Extra[]; alone: boolean }): VNode {
  return (
    <List items={extras} name={({ title }) => title}>
      {({ title, text, line }, index) => (
        <Section title={title} folded={!(alone && index === 0)}>
          <Row opens={atLine(line)}>
            <div class="main extra">
              <Text>{text}</Text>
            </div>
          </Row>
        </Section>
      )}
    </List>
  );
}
