// What criteria and steps have in common.
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { sentence } from "../../src/core/common/text";
import type { Target } from "../../src/core/task/edit/change";
import type { Box } from "../../src/core/task/model";
import { Checkbox, Link } from "../controls/controls";
import { Text } from "../controls/text";
import { ask } from "../host";
import { isTicked, tick, type View } from "./view";

const MARKS: Record<string, string> = { "~": "In progress", "/": "In progress", "-": "Set aside", "!": "Blocked" };

/** Marks such as "pending" or "todo", which say no more than the empty box does. */
const ONLY_OPEN = /^\P{L}*(?:open|pending|to.?do|not.started|no)?\s*$/iu;

const DETAILS_SHOWN = 3;

interface BoxLeadProps {
  box: Box;
  target: Target;
  view: View;
  /** A result decides it. The extension says so, and the box never shows what is not true. */
  isDecided?: boolean;
}

export function BoxLead({ box, target, view, isDecided = false }: BoxLeadProps): VNode {
  const hasEnded = view.snapshot.ended !== null;
  const onToggle = (checked: boolean): void => {
    if (hasEnded) return;
    if (isDecided) void ask({ name: "tick", target, checked });
    else tick(target, checked);
  };
  return (
    <Checkbox
      checked={isTicked(target, box.checked)}
      disabled={view.readOnly && !hasEnded}
      isReadOnly={hasEnded || isDecided}
      label={box.text}
      onToggle={onToggle}
    />
  );
}

function markLabel({ mark, checked }: Box): string | undefined {
  if (!mark?.trim() || checked) return undefined;
  if (mark.length === 1 && /[!-~]/.test(mark)) return MARKS[mark] ?? `[${mark}]`;
  return ONLY_OPEN.test(mark) ? undefined : sentence(mark.replace(/[_-]/g, " "));
}

export function BoxText({ box, tag }: { box: Box; tag?: string | null }): VNode {
  return (
    <div class="main">
      {box.id && <span class="box-id">{box.id} </span>}
      <Text>{box.text}</Text>{" "}
      {[markLabel(box), box.optional && "Optional", tag].map((text) => text && <span class="tag">{text}</span>)}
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
  const first = details.slice(0, isShort ? undefined : DETAILS_SHOWN);
  const shown = showsAll ? details : first;
  const left = details.length - shown.length;
  if (details.length === 0 || isFolded) return null;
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
      {left > 0 && <Link action={() => setShowsAll(true)}>Show {left} more</Link>}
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
