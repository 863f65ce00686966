import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { Button } from "./controls";

interface FieldProps {
  id: string;
  label: string;
  value: string;
  placeholder?: string;
  isCode?: boolean;
  onInput(text: string): void;
  onPaste?(event: ClipboardEvent): void;
  /** Enter does this, and does not submit the form. */
  onEnter?: () => void;
  /** Enter starts a new line, and all lines show. */
  isList?: boolean;
}

/** It grows with its text, so a goal of several paragraphs or a script is edited whole. */
export function Field(props: FieldProps): VNode {
  const { id, label, value, placeholder, isCode, isList, onEnter } = props;
  const onKeyDown = (event: KeyboardEvent): void => {
    const { key, shiftKey, ctrlKey, metaKey, isComposing } = event;
    if (!(onEnter ?? isList) || key !== "Enter" || shiftKey || ctrlKey || metaKey || isComposing) return;
    if (onEnter) event.preventDefault();
    event.stopPropagation();
    onEnter?.();
  };
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <textarea
        id={id}
        class={`${isCode ? "code" : ""} ${isList ? "whole" : ""}`}
        rows={Math.min(value.split("\n").length, isList ? Infinity : 12)}
        spellcheck={false}
        placeholder={placeholder}
        value={value}
        onInput={({ currentTarget }) => props.onInput(currentTarget.value)}
        onKeyDown={onKeyDown}
        onPaste={(event) => props.onPaste?.(event)}
      />
    </div>
  );
}

interface FormProps {
  label: string;
  /** Resolves to an error, if there is one. */
  submit: () => Promise<string | undefined>;
  submitText: string;
  /** Shift+Enter then makes a new line. Otherwise Ctrl+Enter submits. */
  submitsOnEnter: boolean;
  cancel: () => void;
  buttons: ComponentChildren;
  children: ComponentChildren;
}

export function Form(props: FormProps): VNode {
  const { label, submit, submitText, submitsOnEnter, cancel, buttons, children } = props;
  const [error, setError] = useState<string>();
  const [isBusy, setBusy] = useState(false);
  const startSubmit = (): void => {
    if (isBusy) return;
    setBusy(true);
    void submit().then((problem) => {
      setError(problem);
      setBusy(false);
    });
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const { key, shiftKey, ctrlKey, metaKey, isComposing, target } = event;
    if (isComposing) return;
    const isEnterInField = key === "Enter" && target instanceof HTMLTextAreaElement && !shiftKey;
    if (key === "Escape") cancel();
    else if (isEnterInField && (submitsOnEnter || ctrlKey || metaKey)) startSubmit();
    else return;
    event.preventDefault();
    event.stopPropagation();
  };
  return (
    <div class="form" role="group" aria-label={label} onKeyDown={onKeyDown} onInput={() => setError(undefined)}>
      {children}
      {error && (
        <p class="form-error" role="alert">
          {error}
        </p>
      )}
      <div class="buttons">
        <Button action={startSubmit}>{submitText}</Button>
        {buttons}
      </div>
    </div>
  );
}
