import type { VNode } from "preact";
import { planDetail, type PlanOffer } from "../../src/core/project/plan-offer";
import { Icon, Link } from "../controls/controls";
import { List, Row, Section } from "../controls/layout";
import { Text } from "../controls/text";
import type { NewTaskForm } from "../protocol";

/** The recent plans, each of which fills the form. */
export function Plans({ plans }: { plans: PlanOffer[] }): VNode {
  return (
    <>
      <Section title="Start from a Plan" count={plans.length}>
        <List items={plans} name={({ file }) => file}>
          {(plan) => (
            <Row lead={<Icon name={plan.isKept ? "hubot" : "notebook"} />}>
              <Link action={{ name: "startFromPlan", argument: plan.file }}>{plan.title}</Link>
              <div class="detail clamp" title={plan.place}>
                {planDetail(plan)}
              </div>
            </Row>
          )}
        </List>
      </Section>
      <p class="facts detail">
        <Link action={{ name: "startFromPlan" }}>
          {plans.length > 0 ? "Choose another plan..." : "Start from a plan..."}
        </Link>
      </p>
    </>
  );
}

/** They can be changed once the task is there. */
export function PlanSteps({ steps }: Pick<NonNullable<NewTaskForm["plan"]>, "steps">): VNode | null {
  if (steps.length === 0) return null;
  const done = steps.filter(({ checked }) => checked).length;
  return (
    <Section title="Steps of the Plan" count={done > 0 ? `${done}/${steps.length}` : steps.length} folded>
      <List items={steps} name={({ text }) => text}>
        {({ text, checked, depth }) => (
          <Row lead={<Icon name={checked ? "check" : "circle-large"} />} depth={depth}>
            <Text>{checked ? `${text} (done)` : text}</Text>
          </Row>
        )}
      </List>
    </Section>
  );
}
