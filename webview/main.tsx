import { render, type VNode } from "preact";
import { taskKeyOf } from "../src/core/verdict/snapshot";
import { drawTopFirst, drawWith, moveFocus, redraw } from "./draw";
import { recall, remember, send, setShownTask, settle, startWithTyped } from "./host";
import { NewTask } from "./new-task/new-task";
import type { PanelState, ToPanel } from "./protocol";
import { Approval } from "./review/approval";
import { Review } from "./review/review";
import { reasonFor, SendBack } from "./review/send-back";
import { Broken } from "./task/banners";
import { edit, hideUndo } from "./task/editing/drafts";
import { Task } from "./task/task";
import { viewOf } from "./task/view";
import "@vscode/codicons/dist/codicon.css";
import "./page.css";
import "./controls/controls.css";
import "./task/task.css";
import "./review/review.css";
import "./new-task/new-task.css";

const FIRST_CONTROL = "[data-first] textarea, [data-first] button";
const MAIN_BUTTON = ".split vscode-button";

let state: PanelState | undefined;
let announcement = "";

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
  if (state?.snapshot && !state.snapshot.ended && (state.screen?.name ?? "review") === "review") void edit({ name });
}

function Screen({ state }: { state: PanelState }): VNode {
  const { snapshot, broken, screen } = state;
  if (screen?.name === "form") return <NewTask screen={screen} />;
  const view = snapshot && viewOf(state, snapshot);
  const why = snapshot ? reasonFor(snapshot) : undefined;
  return (
    <>
      {broken && <Broken broken={broken} snapshot={snapshot} />}
      {view && screen?.name === "approval" && <Approval view={view} screen={screen} />}
      {view && screen?.name === "review" && <Review view={view} workKey={screen.workKey} />}
      {view && !screen && <Task key={view.snapshot.file} state={state} view={view} />}
      {view && why !== undefined && screen?.name !== "approval" && (
        <SendBack key={view.snapshot.file} view={view} why={why} />
      )}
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
  setShownTask(next.snapshot ? taskKeyOf(next.snapshot) : "");
  if (!before && !next.screen && !recall().scroll) return drawTopFirst();
  const isNewScreen = !before || before.screen?.name !== next.screen?.name;
  if (isNewScreen) hideUndo();
  // The button that ended a screen is gone, and the keyboard goes on from the main one.
  const returnsTo = before && document.hasFocus() ? [MAIN_BUTTON] : [];
  const focus = next.screen ? [FIRST_CONTROL] : returnsTo;
  redraw(...(isNewScreen ? focus : []));
  if (isNewScreen) window.scrollTo(0, before ? 0 : (recall().scroll ?? 0));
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
  if (document.activeElement === document.body && state?.screen?.name === "form") redraw(FIRST_CONTROL);
});
window.addEventListener("scrollend", () => remember({ scroll: window.scrollY }));
send({ type: "ready" });
