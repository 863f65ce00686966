let draw = (): void => undefined;

export const drawWith = (callback: () => void): void => void (draw = callback);

let isFirst = false;

export const isFirstDraw = (): boolean => isFirst;

/** Shows the top of each list at once, and the rest after that has been painted. */
export function drawTopFirst(): void {
  isFirst = true;
  draw();
  isFirst = false;
  requestAnimationFrame(() => setTimeout(() => redraw()));
}

/** Draws the panel now. The focus goes to the first of these selectors that finds something, or stays where it was. */
export function redraw(...focus: string[]): void {
  const before = document.activeElement;
  const selection = before instanceof HTMLTextAreaElement ? [before.selectionStart, before.selectionEnd] : undefined;
  draw();
  const wanted = focus.map((selector) => document.querySelector<HTMLElement>(selector)).find(Boolean);
  if (wanted) return wanted.focus();
  // An agent's write can move the field that is being typed in.
  const field = before?.id ? document.getElementById(before.id) : null;
  if (!(field instanceof HTMLTextAreaElement) || field === document.activeElement) return;
  field.focus();
  field.setSelectionRange(selection?.[0] ?? null, selection?.[1] ?? null);
}
