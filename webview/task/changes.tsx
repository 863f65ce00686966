import type { VNode } from "preact";
import type { Finding } from "../../src/core/findings/finding";
import { testsFirst } from "../../src/core/verdict/snapshot";
import { CHANGE_LETTERS, FINDING_LABELS, placeOfFinding } from "../../src/core/verdict/wording";
import { Icon, IconButton, Link } from "../controls/controls";
import { List, Row, Section } from "../controls/layout";
import { DisputeDetails } from "../review/opinions";
import type { View } from "./view";

const PREEXISTING = "Already there at approval";

function FindingRow({ finding, isAccepted, view }: { finding: Finding; isAccepted: boolean; view: View }): VNode {
  const { id, kind, file, files = [file], message, preexisting, run } = finding;
  const opinion = view.snapshot.opinions.find((each) => each.finding === id);
  const opens = { action: { name: "openFinding", argument: id }, label: "Open Change", icon: "diff" } as const;
  return (
    <Row
      lead={isAccepted ? <Icon name="check" /> : <Icon name="warning" class="warning" />}
      opens={view.snapshot.ended ? undefined : opens}
    >
      <div class="main">{message}</div>
      <div class="detail change">
        <span class="path" title={`${FINDING_LABELS[kind]}, ${files.join(", ")}`}>
          {placeOfFinding(finding)}
        </span>
        {run !== null && <Link action={{ name: "openLog", argument: run }}>Log</Link>}
        {isAccepted && !view.readOnly && <Link action={{ name: "unaccept", argument: id }}>Open Again</Link>}
      </div>
      {preexisting && <div class="detail">{PREEXISTING}</div>}
      {opinion && <DisputeDetails opinion={opinion} snapshot={view.snapshot} />}
    </Row>
  );
}

export function Findings({ view }: { view: View }): VNode {
  const section = (title: string, findings: Finding[], isAccepted: boolean): VNode => (
    <Section title={title} count={findings.length} folded={isAccepted}>
      <List items={findings} name={({ id }) => id}>
        {(finding) => <FindingRow finding={finding} isAccepted={isAccepted} view={view} />}
      </List>
    </Section>
  );
  return (
    <>
      {section("Findings", view.snapshot.findings, false)}
      {section("Accepted Findings", view.snapshot.accepted, true)}
    </>
  );
}

/** The files of a finished task have moved on since, so they are only listed. */
export function Changes({ view, isReview = false }: { view: View; isReview?: boolean }): VNode {
  const { changes, ended } = view.snapshot;
  return (
    <Section
      title="Changes"
      folded
      count={ended?.how === "cancel" ? 0 : changes.length}
      actions={
        view.canEdit && <IconButton icon="git-commit" label="Measure Changes From..." action={{ name: "moveBase" }} />
      }
    >
      <List items={isReview ? testsFirst(changes) : changes} name={({ file }) => file}>
        {({ file, status, added, removed, preexisting, isTest }) => (
          <Row
            lead={<Icon name={isTest ? "beaker" : "file"} />}
            opens={
              ended
                ? undefined
                : { action: { name: "openChange", argument: file }, label: `Open Changes in ${file}`, icon: "diff" }
            }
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
