import { provideVSCodeDesignSystem, vsCodeButton, vsCodeCheckbox } from "@vscode/webview-ui-toolkit";
import { h, type ComponentChildren, type VNode } from "preact";
import { useRef } from "preact/hooks";
import { act } from "./host";
import type { Action } from "./protocol";

// The toolkit is archived, so this is the only module that knows of it.
provideVSCodeDesignSystem().register(vsCodeButton(), vsCodeCheckbox());

export function Icon({ name, class: more = "" }: { name: string; class?: string }): VNode {
  return <span class={`codicon codicon-${name} ${more}`} aria-hidden="true" />;
}

export function Button({
  action,
  secondary,
  children,
}: {
  action: Action;
  secondary?: boolean;
  children: ComponentChildren;
}): VNode {
  return h(
    "vscode-button",
    { appearance: secondary ? "secondary" : "primary", onClick: () => act(action) },
    children,
  ) as VNode;
}

export function IconButton({ icon, label, action }: { icon: string; label: string; action: Action }): VNode {
  return (
    <button class="icon-button" title={label} aria-label={label} onClick={() => act(action)}>
      <Icon name={icon} />
    </button>
  );
}

export function Link({ action, children }: { action: Action; children: ComponentChildren }): VNode {
  return (
    <button class="link" onClick={() => act(action)}>
      {children}
    </button>
  );
}

interface CheckboxProps {
  checked: boolean;
  disabled: boolean;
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
  return h(
    "vscode-checkbox",
    { checked: props.checked, disabled: props.disabled, onchange: onChange },
    <span class="hidden">{props.label}</span>,
  ) as VNode;
}
