import * as vscode from "vscode";
import { statusCategory, type Target } from "../../../core";
import { tickAsPerson } from "../panel/requests";
import type { Session } from "../session/session";
import { asLabel, pickOrType, tellOfCopy, type Commands } from "../ui";
import { criterionItems, targetOf } from "./pickers";

const STATUSES = ["backlog", "active", "review", "blocked", "done"];

export function editCommands(session: Session): Commands {
  return {
    async tick(target?: Target, checked = true) {
      // A click goes straight to the file. The service checks it against a fresh read.
      if (target) return tickAsPerson(session, target, checked);
      const { snapshot } = await session.current();
      const steps = snapshot.task.steps.map((step, index) => ({
        label: `$(${step.checked ? "pass-filled" : "circle-large-outline"}) ${asLabel(step.text)}`,
        description: "step",
        target: targetOf(snapshot, "steps", index),
      }));
      const choice = await vscode.window.showQuickPick([...criterionItems(snapshot), ...steps], {
        title: "Tick Criterion",
        placeHolder: "Choose one to tick or untick",
      });
      if (!choice) return;
      const { field, index } = choice.target;
      await tickAsPerson(session, choice.target, !snapshot.task[field][index]?.checked);
    },

    async setStatus() {
      const { service } = await session.current();
      const suggestions = STATUSES.map((value) => ({ label: value, value }));
      const typed = session.typed.box(service.file, "status");
      const status = await pickOrType("Set Status", "Choose or type a status", suggestions, { completes: true, typed });
      if (!status) return;
      if (statusCategory(status) === "cancelled") await vscode.commands.executeCommand("taskState.cancelTask");
      else tellOfCopy("The status is set.", await service.editing.setStatus(status));
      typed.keep(undefined);
    },
  };
}
