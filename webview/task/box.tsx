// What criteria and steps have in common.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { sentence } from "../../src/core/common/text";
import type { Target } from "../../src/core/task/edit/change";
import type { Box } from "../../src/core/task/model";
import { Checkbox, IconButton, Link } from "../controls/controls";
import { Text } from "../controls/text";
import { isTicked, tick, type View } from "./view";

const MARKS: Record<string, string> = { "~": "In progress", "/": "In progress", "-": "Set aside", "!": "Blocked" };

/** Marks such as "pending" or "todo", which say no more than the empty box does. */
const ONLY_OPEN = /^\P{L}*(?:open|pending|to.?do|not.started|no)?\s*$/iu;

const DETAILS_SHOWN = 3;

export function BoxLead({
  box,
  target,
  view,
  whyReadOnly,
}: {
  box: Box;
  target: Target;
  view: View;
  whyReadOnly?: string;
}): VNode {
  return (
    <Checkbox
      checked={isTicked(target, box.checked)}
      disabled={view.readOnly && !view.snapshot.ended}
      whyReadOnly={view.snapshot.ended ? "The task has ended" : whyReadOnly}
      label={box.text}
      onToggle={(checked) => tick(target, checked)}
    />
  );
}

function markLabel({ mark, checked }: Box): string | undefined {
  if (!mark?.trim() || checked) return undefined;
  if (mark.length === 1 && /[!-~]/.test(mark)) return MARKS[mark] ?? `[${mark}]`;
  return ONLY_OPEN.test(mark) ? undefined : sentence(mark.replace(/[_-]/g, " "));
}

export function BoxText({ box, tags = [] }: { box: Box; tags?: (string | false | null | undefined)[] }): VNode {
  return (
    <div class="main">
      {box.id && <span class="box-id">{box.id} </span>}
      <Text>{box.text}</Text>{" "}
      {[markLabel(box), box.optional && "Optional", ...tags].map((tag) => tag && <span class="tag">{tag}</span>)}
    </div>
  );
}

/** Finished work keeps its details folded, so that a long list can be taken in. */
export function Details({
  details,
  later = [],
  isFolded,
}: {
  details: string[];
  later?: string[];
  isFolded: boolean;
}): VNode | null {
  const [showsAll, setShowsAll] = useState(false);
  const isShort = details.length <= DETAILS_SHOWN + 1;
  const first = isFolded ? [] : details.slice(0, isShort ? undefined : DETAILS_SHOWN);
  const shown = showsAll ? details : first;
  const left = details.length - shown.length;
  if (details.length === 0) return null;
  return (
    <div class="detail">
      {shown.length > 0 && (
        <ul class="details">
          {shown.map((detail) => (
            <li>
              <Text>{detail}</Text> {later.includes(detail) && <span class="tag">Added since approval</span>}
            </li>
          ))}
        </ul>
      )}
      {left > 0 && <Link action={() => setShowsAll(true)}>{isFolded ? "Show details" : `Show ${left} more`}</Link>}
    </div>
  );
}

/** The heading over a box, where the box before it has another. */
export function Group({ boxes, index }: { boxes: Box[]; index: number }): VNode | null {
  const group = boxes[index]?.group;
  return group && group !== boxes[index - 1]?.group ? (
    <h3 class="group">
      <Text>{group}</Text>
    </h3>
  ) : null;
}

export function ResumeButton({ target, view }: { target: Target; view: View }): VNode | null {
  return view.canEdit && (!view.isPlain || view.snapshot.listFormat) ? (
    <IconButton icon="copy" label="Copy a Prompt for This" action={{ name: "resumeItem", argument: target }} />
  ) : null;
}
