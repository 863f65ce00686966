import "@vscode/codicons/dist/codicon.css";
import "./panel.css";
import { render } from "preact";
import type { Target } from "../src/task/target";
import { recall, remember, send } from "./host";
import { moveFocus } from "./layout";
import { Panel } from "./panel";
import type { PanelState, ToPanel } from "./protocol";

let state: PanelState | undefined;
let announcement = "";
let lastId = 0;
/** Clicks that the host has not settled yet. */
const pending = new Map<number, { target: Target; checked: boolean }>();

const ticks = {
  isTicked: ({ field, index, text }: Target, inFile: boolean): boolean =>
    [...pending.values()].findLast(
      ({ target }) => target.field === field && target.index === index && target.text === text,
    )?.checked ?? inFile,
  tick(target: Target, checked: boolean): void {
    pending.set(++lastId, { target, checked });
    send({ type: "tick", id: lastId, target, checked });
    draw();
  },
};

function draw(): void {
  render(
    <main onKeyDown={moveFocus}>
      {state && <Panel state={state} ticks={ticks} />}
      <div class="hidden" role="status">
        {announcement}
      </div>
    </main>,
    document.body,
  );
}

window.addEventListener("message", ({ data }: MessageEvent<ToPanel>) => {
  const isFirst = !state;
  switch (data.type) {
    case "state":
      state = data.state;
      break;
    case "settled":
      pending.delete(data.id);
      break;
    case "announce":
      announcement = data.text;
      break;
  }
  draw();
  if (isFirst) window.scrollTo(0, recall().scroll ?? 0);
});
window.addEventListener("scrollend", () => remember({ scroll: window.scrollY }));
send({ type: "ready" });
