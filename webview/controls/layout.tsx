import { createContext, type ComponentChildren, type VNode } from "preact";
import { useContext, useState } from "preact/hooks";
import { isFirstDraw } from "../draw";
import { recall, remember } from "../host";
import { Icon, IconButton, perform, type Effect } from "./controls";

/** A checkbox takes most of a millisecond to create, so long lists grow on request. */
const PAGE = 100;
const SCREENFUL = 20;

/** False in the review, which must hide nothing that was folded elsewhere. */
export const FoldsAreKept = createContext(true);

interface SectionProps {
  title: string;
  count?: number | string;
  folded?: boolean;
  /** Something in it is being typed. */
  isHeldOpen?: boolean;
  actions?: ComponentChildren;
  children: ComponentChildren;
}

/** A section that folds, and stays as the user left it. With a count of 0 it takes no room. */
export function Section({ title, count, folded = false, isHeldOpen, actions, children }: SectionProps): VNode | null {
  const isKept = useContext(FoldsAreKept);
  const [wasFolded, setFolded] = useState(isKept && (recall().folds?.[title] ?? folded));
  // What was typed into it stays in sight once it is saved.
  if (isHeldOpen && wasFolded) setFolded(false);
  const isFolded = wasFolded && !isHeldOpen;
  if (count === 0) return null;
  const fold = (value: boolean): void => {
    setFolded(value);
    if (isKept) remember({ folds: { ...recall().folds, [title]: value } });
  };
  const onKeyDown = ({ key }: KeyboardEvent): void => {
    if (key === "ArrowLeft" || key === "ArrowRight") fold(key === "ArrowLeft");
  };
  return (
    <section class="section" data-section={title}>
      <div class="section-head">
        <h2>
          <button class="twistie stop" aria-expanded={!isFolded} onClick={() => fold(!isFolded)} onKeyDown={onKeyDown}>
            <Icon name={isFolded ? "chevron-right" : "chevron-down"} />
            <span class="section-title">{title}</span>
          </button>
        </h2>
        <div class="actions">{actions}</div>
        {count !== undefined && <span class="badge">{count}</span>}
      </div>
      {!isFolded && children}
    </section>
  );
}

interface ListProps<T> {
  items: T[];
  /** What an item is known by, so that focus stays on it when others come and go. */
  name: (item: T) => string;
  minimumShown?: number;
  children: (item: T, index: number) => VNode;
}

export function List<T>({ items, name, minimumShown = 0, children }: ListProps<T>): VNode {
  const [pagedLimit, setPagedLimit] = useState(PAGE);
  const limit = Math.max(isFirstDraw() ? SCREENFUL : pagedLimit, minimumShown);
  const seen = new Map<string, number>();
  return (
    <ul>
      {items.slice(0, limit).map((item, index) => {
        const key = name(item);
        seen.set(key, (seen.get(key) ?? 0) + 1);
        const row = `${seen.get(key) ?? 0} ${key}`;
        return (
          <li key={row} data-row={row}>
            {children(item, index)}
          </li>
        );
      })}
      {items.length > limit && !isFirstDraw() && (
        <li class="more">
          <button class="link stop" onClick={() => setPagedLimit(limit + PAGE)}>
            Show {Math.min(PAGE, items.length - limit)} more of {items.length - limit}
          </button>
        </li>
      )}
    </ul>
  );
}

interface RowProps {
  lead?: ComponentChildren;
  /** What a click on the row does, and the words for it. */
  opens?: { action: Effect; label: string; icon?: string; isExpanded?: boolean };
  actions?: ComponentChildren;
  depth?: number;
  children: ComponentChildren;
}

export const atLine = (line: number): RowProps["opens"] => ({
  action: { name: "open", argument: line },
  label: `Go to Line ${line}`,
});

export function Row({ lead, opens, actions, depth = 0, children }: RowProps): VNode {
  const onClick = ({ target }: MouseEvent): void => {
    const isControl = (target as Element).closest("button, vscode-checkbox, pre, textarea, label");
    if (opens && !isControl && !getSelection()?.toString()) perform(opens.action);
  };
  return (
    <div class={`row depth-${Math.min(depth, 3)} ${opens ? "opens" : ""}`} onClick={onClick}>
      {lead && <div class="lead">{lead}</div>}
      <div class="body">{children}</div>
      {/* They show only on hover or focus, and are half of a row's elements. */}
      {!isFirstDraw() && (
        <div class="actions">
          {actions}
          {opens && (
            <IconButton
              icon={opens.icon ?? "go-to-file"}
              label={opens.label}
              action={opens.action}
              aria-expanded={opens.isExpanded}
              repeats={opens.isExpanded !== undefined}
            />
          )}
        </div>
      )}
    </div>
  );
}

export function Hint({ icon, children }: { icon: string; children: ComponentChildren }): VNode {
  return (
    <p class="hint">
      <Icon name={icon} />
      <span>{children}</span>
    </p>
  );
}

export function When({ at }: { at: string }): VNode {
  const date = new Date(at);
  const day = date.toDateString() === new Date().toDateString() ? {} : ({ month: "short", day: "numeric" } as const);
  return (
    <time dateTime={at} title={date.toLocaleString()}>
      {date.toLocaleString(undefined, { ...day, hour: "numeric", minute: "2-digit" })}
    </time>
  );
}
