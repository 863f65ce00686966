import * as vscode from "vscode";
import type { Item } from "../../task/model";
import type { Target } from "../../task/target";
import type { Session } from "../session";
import { askText, label, pickOrType, tellOfCopy } from "../ui";
import { criterionItems, pickCommand, pickCriterion, targetOf } from "./pickers";
import type { Commands } from "./register";

const STATUSES = ["backlog", "active", "review", "blocked", "done"];

/** An input box has one line, and would silently join the lines of a longer text. */
const editable = (item: Item | null): string | undefined => (item && !item.text.includes("\n") ? item.text : undefined);

export function editCommands(session: Session): Commands {
  return {
    async tick(target?: Target, checked = true) {
      // A click goes straight to the file. The service checks it against a fresh read.
      if (target && session.service) return session.service.decisions.tick(target, checked);
      const { service, snapshot } = await session.current();
      const steps = snapshot.task.steps.map((step, index) => ({
        label: `$(${step.checked ? "pass-filled" : "circle-large-outline"}) ${label(step.text)}`,
        description: "step",
        target: targetOf(snapshot, "steps", index),
      }));
      const choice = await vscode.window.showQuickPick([...criterionItems(snapshot), ...steps], {
        title: "Tick Criterion",
        placeHolder: "Choose one to tick or untick",
      });
      if (choice)
        await service.decisions.tick(choice.target, !snapshot.task[choice.target.field][choice.target.index]?.checked);
    },

    async addCriterion(given?: unknown) {
      const { service } = await session.current();
      const text =
        typeof given === "string"
          ? given
          : await askText({ title: "Add Criterion", prompt: "What can be observed when this part is done?" });
      if (text) await service.progress.addCriterion(text.trim());
    },

    async setCheck(given?: Target) {
      const { service, snapshot } = await session.current();
      const target = given ?? (await pickCriterion(snapshot, "Set Check"));
      const check = target && snapshot.criteria[target.index]?.check?.command;
      const command =
        target && (await pickCommand(service, "Set Check", check ? { none: "Remove the check", value: check } : {}));
      if (target && command !== undefined) await service.progress.setCheck(target, command);
    },

    async setGoal() {
      const { service, snapshot } = await session.current();
      if (snapshot.task.goal && !editable(snapshot.task.goal))
        return vscode.commands.executeCommand("taskState.open", snapshot.task.goal.line);
      const text = await askText({
        title: "Set Goal",
        prompt: "What is true when the task is done?",
        value: editable(snapshot.task.goal),
      });
      if (text) await service.progress.set("goal", text.trim());
    },

    async setStatus(given?: unknown) {
      const { service } = await session.current();
      const status =
        typeof given === "string"
          ? given
          : await pickOrType(
              "Set Status",
              "Choose or type a status",
              STATUSES.map((value) => ({ label: value, value })),
            );
      if (status) tellOfCopy("The status is set.", await service.progress.note({ status }));
    },

    async setNextStep(given?: unknown) {
      const { service, snapshot } = await session.current();
      const next =
        typeof given === "string"
          ? given
          : await askText({
              title: "Set Next Step",
              prompt: "The one thing to do next.",
              value: editable(snapshot.task.nextStep),
            });
      const edited = typeof given === "string" ? undefined : editable(snapshot.task.nextStep);
      if (next) tellOfCopy("The next step is set.", await service.progress.note({ next: next.trim(), edited }));
    },

    async recordAttempt() {
      const { service } = await session.current();
      const failure = await service.progress.lastFailure();
      const change = await askText({
        title: "Record Failed Attempt (1/2)",
        prompt: "What was tried? The agent will be told not to try it again.",
      });
      const prompt = failure
        ? `What came of it? The last failing run of ${failure.run.command} is attached.`
        : "What came of it?";
      const result =
        change && (await askText({ title: "Record Failed Attempt (2/2)", prompt, value: failure?.result }));
      if (change && result) await service.progress.recordAttempt(change.trim(), result.trim());
    },
  };
}
