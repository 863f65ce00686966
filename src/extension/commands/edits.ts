import * as vscode from "vscode";
import { valuesOf, type EditableField, type SingleField } from "../../task/change";
import { findTarget, type Target } from "../../task/target";
import type { Session } from "../session";
import { askText, asLabel, pickOrType, tellOfCopy } from "../ui";
import { assignCheck, criterionItems, pickCommand, pickCriterion, targetOf } from "./pickers";
import type { Commands } from "./register";

const STATUSES = ["backlog", "active", "review", "blocked", "done"];

export function editCommands(session: Session): Commands {
  /** An input box has one line, and would silently join the lines of a longer text. */
  const editInPanel = (field: EditableField, index: number): Promise<void> =>
    session.reveal({ form: null, review: null, editorToOpen: { id: Date.now(), field, index } });

  async function setSingle(field: SingleField, title: string, prompt: string): Promise<void> {
    const { service, snapshot } = await session.current();
    const [was = null] = valuesOf(snapshot.task, field);
    if (was?.text.includes("\n")) return editInPanel(field, 0);
    const text = await askText({ title, prompt, value: was?.text });
    if (text) await service.editing.change({ field, index: 0, was, to: { text: text.trim(), detail: "" } });
  }

  return {
    async tick(target?: Target, checked = true) {
      // A click goes straight to the file. The service checks it against a fresh read.
      if (target && session.service) return session.service.decisions.tick(target, checked);
      const { service, snapshot } = await session.current();
      const steps = snapshot.task.steps.map((step, index) => ({
        label: `$(${step.checked ? "pass-filled" : "circle-large-outline"}) ${asLabel(step.text)}`,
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
      // Any program can pass text to a command. That is not a person's edit, so it waits for approval.
      if (typeof given === "string") return service.progress.addCriterion(given.trim());
      const text = await askText({ title: "Add Criterion", prompt: "What can be observed when this part is done?" });
      if (text)
        await service.editing.change({ field: "criteria", index: 0, was: null, to: { text: text.trim(), detail: "" } });
    },

    async setCheck(given?: Target) {
      const { service, snapshot } = await session.current();
      const target = given ?? (await pickCriterion(snapshot, "Set Check"));
      const index = target ? findTarget(snapshot.task, target) : -1;
      const was = valuesOf(snapshot.task, "criteria")[index];
      if (!was) return;
      if (was.detail.includes("\n")) return editInPanel("criteria", index);
      const detail = await pickCommand(
        service,
        "Set Check",
        was.detail ? { none: "Remove the check", value: was.detail } : {},
      );
      if (detail !== undefined) await service.editing.change({ field: "criteria", index, was, to: { ...was, detail } });
    },

    async assignCheck() {
      const { service, snapshot } = await session.current();
      const [first, second] = snapshot.task.verification;
      const command = first && !second ? first.text : await pickCommand(service, "Set Check");
      if (command) await assignCheck(service, snapshot, command);
    },

    setGoal: () => setSingle("goal", "Set Goal", "What is true when the task is done?"),

    async setStatus(given?: unknown) {
      const { service } = await session.current();
      const suggestions = STATUSES.map((value) => ({ label: value, value }));
      const status =
        typeof given === "string"
          ? given
          : await pickOrType("Set Status", "Choose or type a status", suggestions, { completes: true });
      if (status) tellOfCopy("The status is set.", await service.progress.note({ status }));
    },

    async setNextStep(given?: unknown) {
      if (typeof given !== "string") return setSingle("nextStep", "Set Next Step", "The one thing to do next.");
      const { service } = await session.current();
      if (given) tellOfCopy("The next step is set.", await service.progress.note({ next: given.trim() }));
    },

    async recordAttempt() {
      const { service } = await session.current();
      const failure = await service.progress.lastFailure();
      const change = await askText({
        title: "Record Failed Attempt (1/2)",
        prompt: "What was tried? The agent will be told not to try it again.",
      });
      if (!change) return;
      const attached = failure ? ` The last failing run of ${failure.run.command} is attached.` : "";
      const result = await askText({
        title: "Record Failed Attempt (2/2)",
        prompt: `What came of it? This is optional, and Escape records the attempt too.${attached}`,
        value: failure?.result,
        validateInput: undefined,
      });
      await service.progress.recordAttempt(change.trim(), result?.trim());
    },
  };
}
