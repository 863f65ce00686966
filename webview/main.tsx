import { render, type VNode } from "preact";
import { taskKeyOf } from "../src/core/verdict/snapshot";
import { drawTopFirst, drawWith, moveFocus, redraw } from "./draw";
import { keepTyped, recall, remember, send, setShownTask, settle, startWithTyped, typed } from "./host";
import { NewTask } from "./new-task/new-task";
import type { PanelState, ToPanel } from "./protocol";
import { reasonFor, Review, SendBack } from "./review/review";
import { Broken } from "./task/banners";
import { addDraft, edit, hideUndo, ownerOf } from "./task/editing/drafts";
import { startEditing } from "./task/editing/lists";
import { Task } from "./task/task";
import { viewOf } from "./task/view";
import "@vscode/codicons/dist/codicon.css";
import "./page.css";
import "./controls/controls.css";
import "./task/task.css";
import "./review/review.css";
import "./new-task/new-task.css";

const FIRST_CONTROL = "[data-first] textarea, [data-first] button";

let state: PanelState | undefined;
let announcement = "";
/** The field of an editor that a command opened. */
let fieldOfCommand: HTMLElement | undefined;

function undoOrRedo({ key, code, ctrlKey, metaKey, shiftKey, altKey }: KeyboardEvent): "undo" | "redo" | undefined {
  if (altKey || !(ctrlKey || metaKey)) return undefined;
  // On a keyboard without Latin letters, a shortcut goes by the key's place.
  const letter = (/^[ -~]/.test(key) ? key : code.replace("Key", "")).toLowerCase();
  if (letter === "z") return shiftKey ? "redo" : "undo";
  return letter === "y" && ctrlKey && !shiftKey ? "redo" : undefined;
}

function onKeyDown(event: KeyboardEvent): void {
  if (event.target instanceof HTMLTextAreaElement) return;
  const name = undoOrRedo(event);
  if (!name) return moveFocus(event);
  // The editor and the browser would otherwise undo something of their own as well.
  event.stopPropagation();
  event.preventDefault();
  if (state?.snapshot && !state.snapshot.ended && !state.form) void edit({ name });
}

function Screen({ state }: { state: PanelState }): VNode {
  const { snapshot, broken, form, review } = state;
  if (form) return <NewTask suggestions={form.suggestions} />;
  const view = snapshot && viewOf(state, snapshot);
  const why = snapshot ? reasonFor(snapshot) : undefined;
  return (
    <>
      {broken && <Broken broken={broken} snapshot={snapshot} />}
      {view && review && <Review view={view} workKey={review.workKey} />}
      {view && !review && <Task key={view.snapshot.file} state={state} view={view} />}
      {snapshot && why !== undefined && <SendBack key={snapshot.file} snapshot={snapshot} why={why} />}
    </>
  );
}

drawWith(() =>
  render(
    <main>
      {state && <Screen state={state} />}
      <div class="hidden" role="status">
        {announcement}
      </div>
    </main>,
    document.body,
  ),
);

function show(next: PanelState): void {
  const before = state;
  state = next;
  const { snapshot, editorToOpen } = next;
  setShownTask(snapshot ? taskKeyOf(snapshot) : "");
  const opensAtTop = !before && !next.form && !next.review && !editorToOpen && !recall().scroll;
  if (opensAtTop) return drawTopFirst();
  const isNewScreen = !before || !before.form !== !next.form || !before.review !== !next.review;
  if (isNewScreen) hideUndo();
  redraw(...(isNewScreen && (next.form ?? next.review) ? [FIRST_CONTROL] : []));
  if (isNewScreen) window.scrollTo(0, before ? 0 : (recall().scroll ?? 0));
  if (!editorToOpen || !snapshot || editorToOpen.id === typed().asked) return;
  const { id, to, ...seen } = editorToOpen;
  const part = seen.field === "criteria" && seen.was ? "detail" : undefined;
  keepTyped({ asked: id });
  if (to) addDraft({ ...seen, owner: ownerOf(snapshot), to }, part ?? "text");
  else startEditing(viewOf(next, snapshot), seen.field, seen.index, part)();
  const field = document.activeElement;
  if (field instanceof HTMLTextAreaElement) fieldOfCommand = field;
}

window.addEventListener("message", ({ data }: MessageEvent<ToPanel>) => {
  switch (data.type) {
    case "state":
      startWithTyped(data.typed);
      return show(data.state);
    case "settled":
      return settle(data.id, data);
    case "announce":
      announcement = data.text;
      return redraw();
  }
});
document.body.addEventListener("keydown", onKeyDown);
// The editor may give the panel the focus only after a form has been drawn.
window.addEventListener("focus", () => {
  if (document.activeElement !== document.body) return;
  if (state?.form) redraw(FIRST_CONTROL);
  // The focus may come with a click, which a scroll would send elsewhere.
  else fieldOfCommand?.focus({ preventScroll: true });
});
window.addEventListener("scrollend", () => remember({ scroll: window.scrollY }));
send({ type: "ready" });
