import { provideVSCodeDesignSystem, vsCodeButton, vsCodeCheckbox } from "@vscode/webview-ui-toolkit";
import { h, type ComponentChildren, type VNode } from "preact";
import { useRef } from "preact/hooks";
import { act } from "../host";
import type { Action } from "../protocol";

// The toolkit is archived, so this is the only module that knows of it.
provideVSCodeDesignSystem().register(vsCodeButton(), vsCodeCheckbox());

export function Icon({ name, class: more = "" }: { name: string; class?: string }): VNode {
  return <span class={`codicon codicon-${name} ${more}`} aria-hidden="true" />;
}

/** A command of the extension, or something that the panel does itself. */
export type Effect = Action | (() => void);

export const perform = (effect: Effect): void => (typeof effect === "function" ? effect() : act(effect));

/** The second click of a double click would land on whatever the first one moved into its place. */
const onClickFor =
  (action: Effect, repeats = false) =>
  ({ detail }: MouseEvent): void => {
    if (detail <= 1 || repeats) perform(action);
  };

interface ButtonProps {
  action: Effect;
  secondary?: boolean;
  children: ComponentChildren;
}

export function Button({ action, secondary, children }: ButtonProps): VNode {
  return h(
    "vscode-button",
    { appearance: secondary ? "secondary" : "primary", onClick: onClickFor(action) },
    children,
  ) as VNode;
}

interface IconButtonProps {
  icon: string;
  label: string;
  /** Its key. */
  hint?: string;
  action: Effect;
  /** Clicking it again and again is meant. */
  repeats?: boolean;
  "aria-expanded"?: boolean;
  /** These two mark where the focus returns to. */
  "data-edit"?: boolean;
  "data-add"?: string;
}

export function IconButton({ icon, label, hint, action, repeats, ...marks }: IconButtonProps): VNode {
  return (
    <button
      class="icon-button"
      title={hint ? `${label} (${hint})` : label}
      aria-label={label}
      onClick={onClickFor(action, repeats)}
      {...marks}
    >
      <Icon name={icon} />
    </button>
  );
}

export function Link({ action, children }: { action: Effect; children: ComponentChildren }): VNode {
  return (
    <button class="link" onClick={onClickFor(action)}>
      {children}
    </button>
  );
}

interface CheckboxProps {
  checked: boolean;
  disabled: boolean;
  /** A click changes nothing here, and is only passed on, so that the reason can be given. */
  isReadOnly: boolean;
  label: string;
  onToggle(checked: boolean): void;
}

export function Checkbox(props: CheckboxProps): VNode {
  const latest = useRef(props);
  latest.current = props;
  const onChange = (event: Event): void => {
    const { checked } = event.target as HTMLInputElement;
    // The control also fires when a redraw sets it, and a redraw must never write a tick.
    if (checked !== latest.current.checked) latest.current.onToggle(checked);
  };
  const tryAnyway = (): void => void (props.isReadOnly && props.onToggle(!props.checked));
  return h(
    "vscode-checkbox",
    {
      checked: props.checked,
      disabled: props.disabled,
      readOnly: props.isReadOnly,
      onClick: tryAnyway,
      onKeyPress: ({ key }: KeyboardEvent) => key === " " && tryAnyway(),
      onchange: onChange,
    },
    <span class="hidden">{props.label}</span>,
  ) as VNode;
}
