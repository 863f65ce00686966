import type { VNode } from "preact";
import { CHANGE_LETTERS, FINDING_LABELS } from "../src/present/wording";
import { Icon, IconButton, Link } from "./controls";
import type { View } from "./criteria";
import { List, Row, Section } from "./layout";

const PREEXISTING = "Already there at approval";

export function Findings({ view }: { view: View }): VNode {
  const { findings } = view.snapshot;
  return (
    <Section title="Findings" count={findings.length}>
      <List items={findings} name={({ id }) => id}>
        {({ id, kind, file, line, message, preexisting, run }) => (
          <Row
            lead={<Icon name="warning" class="warning" />}
            opens={{ action: { name: "openFinding", argument: id }, label: "Open Change", icon: "diff" }}
          >
            <div class="main">{message}</div>
            <div class="detail change">
              <span class="path" title={`${FINDING_LABELS[kind]}, ${file}:${line}`}>
                {file}:{line}
              </span>
              {run !== null && <Link action={{ name: "openLog", argument: run }}>Log</Link>}
              {!view.readOnly && <Link action={{ name: "accept", argument: id }}>Accept</Link>}
            </div>
            {preexisting && <div class="detail">{PREEXISTING}</div>}
          </Row>
        )}
      </List>
    </Section>
  );
}

export function Changes({ view }: { view: View }): VNode {
  const { changes, ended } = view.snapshot;
  return (
    <Section
      title="Changes"
      count={ended ? 0 : changes.length}
      actions={<IconButton icon="git-commit" label="Move Base..." action={{ name: "moveBase" }} />}
    >
      <List items={changes} name={({ file }) => file}>
        {({ file, status, added, removed, preexisting }) => (
          <Row
            lead={<Icon name="file" />}
            opens={{ action: { name: "openChange", argument: file }, label: `Open Changes in ${file}`, icon: "diff" }}
          >
            <div class="main change" title={`${file}: ${status}, +${added} −${removed}`}>
              <span class="path">
                {file.slice(file.lastIndexOf("/") + 1)}{" "}
                <span class="detail">{file.slice(0, Math.max(0, file.lastIndexOf("/")))}</span>
              </span>
              <span class="detail">
                +{added} −{removed}
              </span>
              <span class={`letter ${status}`} role="img" aria-label={status}>
                {CHANGE_LETTERS[status]}
              </span>
            </div>
            {preexisting && <div class="detail">{PREEXISTING}</div>}
          </Row>
        )}
      </List>
    </Section>
  );
}
