import { randomBytes } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { fromPanel, type FromPanel, type PanelState, type ToPanel } from "../../../../webview/protocol";
import { clip, withoutEarlyFindings, type Result, type Run } from "../../../core";
import type { Session } from "../session/session";
import { answer } from "./requests";

/** The script and styles are in the page, since the editor takes longer to serve a file than to draw the panel. */
export function pageFor(dist: string, { font, cspSource }: { font: string; cspSource: string }): string {
  const nonce = randomBytes(16).toString("hex");
  const read = (name: string): string => fs.readFileSync(path.join(dist, name), "utf8");
  const styles = read("panel.css").replace(/\.\/codicon\.ttf[^"]*/, () => font);
  const policy = [
    "default-src 'none'",
    // Our bundle, and nothing that a task file could bring in.
    `script-src 'nonce-${nonce}'`,
    // Our style sheet, and the styles that the toolkit adds with the nonce from the meta tag.
    `style-src 'nonce-${nonce}'`,
    // The codicon font.
    `font-src ${cspSource}`,
  ];
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
    <meta property="csp-nonce" content="${nonce}">
    <title>Task State</title>
    <link rel="preload" as="font" href="${font}" crossorigin>
    <style nonce="${nonce}">${styles}</style>
  </head>
  <body><script nonce="${nonce}">${read("panel.js")}</script></body>
</html>`;
}

const withoutNameLists = (run: Run): Run => ({
  ...run,
  failedTests: [],
  passedTests: [],
  lines: [],
  errors: [],
  rewritten: [],
  outputs: [],
  named: [],
});

/** Leaves out what the panel does not draw. Output that several results share is shown once. */
function forPanel(state: PanelState): PanelState {
  if (!state.snapshot) return state;
  const snapshot = withoutEarlyFindings(state.snapshot);
  const shown = new Set<string>();
  const slim = <T extends Result>(result: T): T => {
    if (!result.run) return result;
    // A criterion with tests of its own shows those. The shared output is under Other Checks.
    if (result.ownTests) return { ...result, run: { ...withoutNameLists(result.run), excerpt: "", hunks: [] } };
    const start = result.run.excerpt.split("\n", 6).join();
    const excerpt = shown.has(start) ? "" : result.run.excerpt;
    shown.add(start);
    return { ...result, run: { ...withoutNameLists(result.run), excerpt, hunks: [] } };
  };
  const extras = snapshot.task.extras.map((extra) => ({ ...extra, text: clip(extra.text, 4000) }));
  const slimmed = {
    task: { ...snapshot.task, criteria: [], extras },
    definition: { ...snapshot.definition, criteria: [] },
  };
  return {
    ...state,
    snapshot: {
      ...snapshot,
      ...slimmed,
      failedAttempts: snapshot.failedAttempts.map((attempt) =>
        attempt.run ? { ...attempt, run: withoutNameLists(attempt.run) } : attempt,
      ),
      criteria: snapshot.criteria.map(slim),
      verification: snapshot.verification.map(slim),
    },
  };
}

interface PageLink {
  /** Takes a message from the page. */
  receive(message: unknown): void;
  dispose(): void;
}

/** Keeps a page showing the session's state, and does what the page asks. */
export function linkPage(session: Session, post: (message: ToPanel) => void): PageLink {
  const draw = (): void => post({ type: "state", state: forPanel(session.state), typed: session.typed.inPanel });
  // One after another, so that a quick tick and untick land in that order.
  let queue: Promise<unknown> = Promise.resolve();
  const handle = (message: FromPanel): void => {
    switch (message.type) {
      case "ready":
        return draw();
      case "request":
        queue = queue
          .then(() => answer(session, message.task, message.request))
          .then((result) => post({ type: "settled", id: message.id, ...result }));
        return;
      case "typed":
        return session.typed.keepInPanel(message.typed);
      case "action":
        return void session.window.execute(`taskState.${message.action.name}`, message.action.argument);
    }
  };
  const listeners = [session.onDidChange(draw), session.onDidAnnounce((text) => post({ type: "announce", text }))];
  // The editor holds this until the page has loaded, which spares waiting for its "ready".
  draw();
  return {
    receive(message) {
      const parsed = fromPanel.safeParse(message);
      if (parsed.success) handle(parsed.data);
      else session.log.warn("The panel sent a message that is not in the protocol.");
    },
    dispose: () => listeners.forEach((listener) => listener.dispose()),
  };
}
