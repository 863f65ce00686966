import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button, Icon, perform, type Effect } from "./controls";

export interface Choice {
  label: string;
  /** What it does, where the label alone does not tell it from the others. */
  detail?: string;
  action: Effect;
}

const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };

/** One main button, and the other choices under its arrow, as the editor's own Commit button has them. */
export function SplitButton({ main, more, secondary }: { main: Choice; more: Choice[]; secondary?: boolean }): VNode {
  const [isOpen, setOpen] = useState(false);
  const box = useRef<HTMLDivElement>(null);
  const items = (): HTMLElement[] => [...(box.current?.querySelectorAll<HTMLElement>('[role="menuitem"]') ?? [])];
  useLayoutEffect(() => items()[0]?.focus(), [isOpen]);
  const close = (): void => {
    setOpen(false);
    box.current?.querySelector<HTMLElement>(".arrow")?.focus();
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const step = STEPS[event.key];
    const all = items();
    if (event.key === "Escape") close();
    else if (step) all.at((all.indexOf(event.target as HTMLElement) + step) % all.length)?.focus();
    else return;
    event.preventDefault();
    event.stopPropagation();
  };
  const onFocusOut = ({ relatedTarget }: FocusEvent): void => {
    if (!box.current?.contains(relatedTarget as Element | null)) setOpen(false);
  };
  const choose = (action: Effect) => () => {
    close();
    perform(action);
  };
  return (
    <div class={`split ${secondary ? "secondary" : ""}`} ref={box} onFocusOut={onFocusOut}>
      <Button action={main.action} secondary={secondary}>
        {main.label}
      </Button>
      {more.length > 0 && (
        <button
          class="arrow"
          title="More Actions..."
          aria-label="More Actions..."
          aria-haspopup="menu"
          aria-expanded={isOpen}
          onClick={() => setOpen(!isOpen)}
        >
          <Icon name="chevron-down" />
        </button>
      )}
      {isOpen && more.length > 0 && (
        <div class="menu" role="menu" aria-label="More Actions" onKeyDown={onKeyDown}>
          {more.map(({ label, detail, action }) => (
            <button key={label} role="menuitem" tabIndex={-1} onClick={choose(action)}>
              {label}
              {detail && <small> {detail}</small>}
            </button>
          ))}
        </div>
      )}
    </div>
  );
}
