import * as vscode from "vscode";
import { isLooping } from "../../core";
import type { Session, Subscription } from "./session/session";

/** The keys by which `package.json` offers only the views and commands that apply. */
export function registerContextKeys(session: Session): Subscription {
  const set = new Map<string, boolean>();
  return session.onDidChange(({ snapshot: last, broken, running, agents, screen, plans }) => {
    const snapshot = broken ? null : last;
    const live = snapshot && !snapshot.ended ? snapshot : null;
    const keys = {
      exists: session.exists,
      hasPanel: session.exists || screen,
      showsTask: !screen,
      missing: !session.exists,
      hasOtherLists: !session.exists && session.catalog.otherLists().length > 0,
      offersPlans: !session.exists && !screen && plans.length > 0,
      restorable: !snapshot && session.service?.restoring.isPossible,
      several: session.hasSeveral,
      live,
      hasBoxes: live && live.criteria.length + live.task.steps.length > 0,
      running: running.length > 0,
      approvable: snapshot?.can.approve,
      reviewable: snapshot?.can.review,
      hasRun: snapshot && [...snapshot.criteria, ...snapshot.verification].some(({ run }) => run),
      finished: snapshot?.ended?.how === "finish" && !snapshot.ended.elsewhere,
      loopable: snapshot?.can.loop,
      looping: last && isLooping(last),
      connected: agents.length > 0,
    };
    for (const [key, value] of Object.entries(keys)) {
      if (set.get(key) !== Boolean(value))
        void vscode.commands.executeCommand("setContext", `taskState.${key}`, Boolean(value));
      set.set(key, Boolean(value));
    }
  });
}
