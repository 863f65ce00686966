import * as vscode from "vscode";
import type { PanelState } from "../../../../webview/protocol";
import {
  isLooping,
  progressOf,
  STATE_ICONS,
  titleOf,
  VERDICT_ICONS,
  verdictLabel,
  verdictToShow,
  type Next,
} from "../../../core";
import type { Session } from "../session/session";
import { disposeAll, settings } from "../ui";

/** The work has stopped until a person does one of these. */
const URGENT: Next["action"][] = ["review_contract", "fix_setup", "allow_attempts", "answer_hand_back"];

interface Appearance {
  text: string;
  words: string;
  needsPerson?: boolean;
}

function appearance({ snapshot, broken, running }: PanelState): Appearance | undefined {
  if (broken)
    return {
      text: "$(error) Task",
      words: `The task file cannot be read. Line ${broken.line}: ${broken.message}`,
      needsPerson: true,
    };
  if (!snapshot || snapshot.ended) return undefined;
  const { done, total, label } = progressOf(snapshot);
  const { checklist, next } = snapshot;
  const verdict = verdictToShow(snapshot);
  // The count is of criteria, so it can be full while a verification command fails.
  const isFailing = snapshot.reasons.some(({ code }) => code === "failed");
  let icon = checklist || verdict === "in_progress" ? "checklist" : VERDICT_ICONS[verdict];
  let checks = "";
  if (isLooping(snapshot) || running.length > 0) {
    icon = "loading~spin";
    checks = isLooping(snapshot) ? ", and the agent is running" : ", and checks are running";
  } else if (isFailing) {
    icon = STATE_ICONS.failed;
    checks = ", and a check fails";
  }
  return {
    text: `$(${icon}) ${total > 0 ? `${done}/${total}` : "Task"}`,
    words: `${titleOf(snapshot)}: ${checklist ? "" : `${verdictLabel(snapshot)}, `}${label}${checks}`,
    needsPerson: URGENT.includes(next.action) && !isLooping(snapshot),
  };
}

export function registerStatusBar(session: Session): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("taskState.progress", vscode.StatusBarAlignment.Left);
  item.name = "Task State";
  item.command = "taskState.panel.focus";
  const draw = (state: PanelState): void => {
    const shown = settings().get<boolean>("statusBar") ? appearance(state) : undefined;
    if (!shown) return item.hide();
    item.text = shown.text;
    item.tooltip = shown.words;
    item.accessibilityInformation = { label: shown.words };
    item.backgroundColor = shown.needsPerson ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
    item.show();
  };
  return disposeAll(item, session.onDidChange(draw));
}
