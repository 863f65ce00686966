import "@vscode/codicons/dist/codicon.css";
import "./panel.css";
import "./forms.css";
import { render } from "preact";
import { taskKeyOf } from "../src/judge/snapshot";
import { hideUndo } from "./drafts";
import { startEditing } from "./editable";
import { ask, recall, remember, send, setShownTask, settle } from "./host";
import { moveFocus } from "./layout";
import { Panel } from "./panel";
import type { PanelState, ToPanel } from "./protocol";
import { drawTopFirst, drawWith, redraw } from "./redraw";
import { viewOf } from "./view";

const FIRST_CONTROL = "[data-first] textarea, [data-first] button";

let state: PanelState | undefined;
let announcement = "";

function onKeyDown(event: KeyboardEvent): void {
  if (event.target instanceof HTMLTextAreaElement) return;
  const isUndo = event.key === "z" && (event.ctrlKey || event.metaKey) && !event.shiftKey;
  if (!isUndo) return moveFocus(event);
  // The editor would otherwise undo something of its own as well.
  event.stopPropagation();
  if (state?.lastEdit && !state.form) void ask({ name: "undo" });
}

drawWith(() =>
  render(
    <main>
      {state && <Panel state={state} />}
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
  if (!editorToOpen || !snapshot || editorToOpen.id === recall().asked) return;
  const { id, field, index } = editorToOpen;
  remember({ asked: id });
  startEditing(viewOf(next, snapshot), field, index, field === "criteria" ? "detail" : undefined)();
}

window.addEventListener("message", ({ data }: MessageEvent<ToPanel>) => {
  switch (data.type) {
    case "state":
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
  if (state?.form && document.activeElement === document.body) redraw(FIRST_CONTROL);
});
window.addEventListener("scrollend", () => remember({ scroll: window.scrollY }));
send({ type: "ready" });
