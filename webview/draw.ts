// When the page is drawn, and where the focus then goes.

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

/** The row that has the focus, and which of its controls. A file is empty for a moment while it is rewritten. */
let focused: { row: string; control: number } | undefined;

const controlsOf = (row: Element): HTMLElement[] => [...row.querySelectorAll<HTMLElement>("vscode-checkbox, button")];

document.addEventListener("focusin", ({ target }) => {
  const row = (target as Element).closest<HTMLElement>("[data-row]");
  focused = row ? { row: row.dataset.row ?? "", control: controlsOf(row).indexOf(target as HTMLElement) } : undefined;
});
document.addEventListener("pointerdown", () => (focused = undefined));

function refocusRow(): void {
  if (!focused || document.activeElement !== document.body || !document.hasFocus()) return;
  const { row, control } = focused;
  const again = [...document.querySelectorAll<HTMLElement>("[data-row]")].find(({ dataset }) => dataset.row === row);
  if (again) controlsOf(again)[control]?.focus({ preventScroll: true });
}

/** Draws the panel now. The focus goes to the first of these selectors that finds something, or stays where it was. */
export function redraw(...focus: string[]): void {
  const before = document.activeElement;
  const selection = before instanceof HTMLTextAreaElement ? [before.selectionStart, before.selectionEnd] : undefined;
  draw();
  const wanted = focus.map((selector) => document.querySelector<HTMLElement>(selector)).find(Boolean);
  if (wanted) return wanted.focus();
  // The toolkit's controls can take the focus only a frame after they were made or enabled.
  requestAnimationFrame(() => requestAnimationFrame(refocusRow));
  // An agent's write can move the field that is being typed in.
  const field = before?.id ? document.getElementById(before.id) : null;
  if (!(field instanceof HTMLTextAreaElement) || field === document.activeElement) return;
  field.focus();
  field.setSelectionRange(selection?.[0] ?? null, selection?.[1] ?? null);
}

/** Up and Down move from row to row, as in the editor's own lists. */
export function moveFocus(event: KeyboardEvent): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const from = (event.target as Element).closest(".row, .stop, .section-head");
  if (!step || !from || (event.target as Element).matches("pre")) return;
  const stops = [...document.querySelectorAll<HTMLElement>(".stop, .row")].filter(
    (stop) => stop.matches("button") || stop.querySelector("button"),
  );
  const next = stops[stops.findIndex((stop) => stop === from || from.contains(stop)) + step];
  (next?.querySelector<HTMLElement>("vscode-checkbox, button") ?? next)?.focus();
  event.preventDefault();
}
