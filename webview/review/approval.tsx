import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { titleOf } from "../../src/core/verdict/wording";
import { Button, Icon } from "../controls/controls";
import { FoldsAreKept, Row, Section } from "../controls/layout";
import { ask } from "../host";
import type { ApprovalScreen } from "../protocol";
import type { View } from "../task/view";
import { ScreenTitle } from "./title";

/** Every line is shown whole and as it is written, with no markup that could hide a part of it. */
function Lines({ title, lines, icon }: { title: string; lines: string[]; icon?: string }): VNode | null {
  if (lines.length === 0) return null;
  return (
    <Section title={title}>
      <div>
        {lines.map((line) => (
          <Row lead={icon && <Icon name={icon} class={icon} />} depth={line.startsWith(" ") ? 1 : 0}>
            {/^\s*\$ /.test(line) ? <code class="whole">{line.trimStart()}</code> : line}
          </Row>
        ))}
      </div>
    </Section>
  );
}

export function Approval({ view: { snapshot }, screen }: { view: View; screen: ApprovalScreen }): VNode {
  const [error, setError] = useState<string>();
  const { id, button, changes, warnings, sections, testFiles, isOfTests } = screen;
  const approve = (): void => void ask({ name: "approve", id }).then((answer) => setError(answer.error));
  return (
    <FoldsAreKept.Provider value={false}>
      <header class="summary" data-first>
        <ScreenTitle>{isOfTests ? "Approve the changed tests" : `Approve: ${titleOf(snapshot)}`}</ScreenTitle>
        {isOfTests && <p class="facts detail">The finished code will have to pass them as they are now.</p>}
      </header>
      <Lines title="Changed Since You Approved" lines={changes} icon="diff-modified" />
      <Lines title="Warnings" lines={warnings} icon="warning" />
      {sections.map((section) => (
        <Lines {...section} />
      ))}
      <Lines title="The Tests Are In" lines={testFiles} />
      <footer class="bar">
        {error && (
          <p class="form-error" role="alert">
            {error}
          </p>
        )}
        <div class="buttons">
          <Button action={approve}>{button}</Button>
          {snapshot.can.restore && (
            <Button action={{ name: "restore" }} secondary>
              Restore Approved Task
            </Button>
          )}
        </div>
      </footer>
    </FoldsAreKept.Provider>
  );
}
