import * as vscode from "vscode";
import {
  findTarget,
  isSame,
  messageOf,
  valuesOf,
  type SeenItem,
  type SingleField,
  type Target,
  type TaskService,
  type Values,
} from "../../../core";
import { tickAsPerson } from "../panel/requests";
import type { Session } from "../session/session";
import type { TypedInBox } from "../session/typed";
import { askText, asLabel, pickOrType, tellOfCopy, type Commands } from "../ui";
import { assignCheck, criterionItems, pickCommand, pickCriterion, targetOf } from "./pickers";

const STATUSES = ["backlog", "active", "review", "blocked", "done"];

export function editCommands(session: Session): Commands {
  /** For a text of several lines, which an input box would silently join, and for one that could not be saved. */
  const editInPanel = (seen: SeenItem, unsaved?: { to: Values; error: string }): Promise<void> =>
    session.reveal({ form: null, review: null, editorToOpen: { id: Date.now(), ...seen, ...unsaved } });

  /** What cannot be written goes on in the panel, which shows why and lets the person settle a conflict. */
  async function save(service: TaskService, seen: SeenItem, to: Values, ...boxes: TypedInBox[]): Promise<void> {
    try {
      if (!isSame(seen.was, to)) await service.editing.change({ ...seen, to });
    } catch (error) {
      await session.refresh();
      if (session.service !== service || !session.state.snapshot) throw error;
      await editInPanel(seen, { to, error: messageOf(error) });
    }
    for (const box of boxes) box.keep(undefined);
  }

  async function setSingle(field: SingleField, title: string, prompt: string): Promise<void> {
    const { service, snapshot } = await session.current();
    const [was = null] = valuesOf(snapshot.task, field);
    const seen = { field, index: 0, was };
    if (was?.text.includes("\n")) return editInPanel(seen);
    const typed = session.typed.box(service.file, field);
    const text = await askText({ title, prompt, value: was?.text, typed });
    if (text) await save(service, seen, { text: text.trim(), detail: "" }, typed);
  }

  return {
    async tick(target?: Target, checked = true) {
      // A click goes straight to the file. The service checks it against a fresh read.
      if (target && session.service) return tickAsPerson(session.service, target, checked);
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
        await tickAsPerson(service, choice.target, !snapshot.task[choice.target.field][choice.target.index]?.checked);
    },

    async addCriterion(given?: unknown) {
      const { service } = await session.current();
      // Any program can pass text to a command. That is not a person's edit, so it waits for approval.
      if (typeof given === "string") return service.progress.addCriterion(given.trim());
      const typed = session.typed.box(service.file, "criterion");
      const prompt = "What can be observed when this part is done?";
      const text = await askText({ title: "Add Criterion", prompt, typed });
      if (text)
        await save(service, { field: "criteria", index: 0, was: null }, { text: text.trim(), detail: "" }, typed);
    },

    async setCheck(given?: Target) {
      const { service, snapshot } = await session.current();
      const target = given ?? (await pickCriterion(snapshot, "Set Check"));
      const index = target ? findTarget(snapshot.task, target) : -1;
      const among = valuesOf(snapshot.task, "criteria");
      const was = among[index];
      if (!was) return;
      const seen = { field: "criteria", index, among, was } as const;
      if (was.detail.includes("\n")) return editInPanel(seen);
      const typed = session.typed.box(service.file, "check", was.text);
      const none = was.detail ? "Remove the check" : undefined;
      const detail = await pickCommand(service, "Set Check", { none, value: was.detail, typed });
      if (detail !== undefined) await save(service, seen, { text: was.text, detail }, typed);
    },

    async assignCheck() {
      const { service, snapshot } = await session.current();
      const [first, second] = snapshot.task.verification;
      const typed = session.typed.box(service.file, "check");
      const command = first && !second ? first.text : await pickCommand(service, "Set Check", { typed });
      if (command && (await assignCheck(service, snapshot, command))) typed.keep(undefined);
    },

    setGoal: () => setSingle("goal", "Set Goal", "What is true when the task is done?"),

    async setStatus(given?: unknown) {
      const { service } = await session.current();
      if (typeof given === "string")
        return given && tellOfCopy("The status is set.", await service.progress.note({ status: given }));
      const suggestions = STATUSES.map((value) => ({ label: value, value }));
      const typed = session.typed.box(service.file, "status");
      const status = await pickOrType("Set Status", "Choose or type a status", suggestions, { completes: true, typed });
      if (!status) return;
      tellOfCopy("The status is set.", await service.editing.setStatus(status));
      typed.keep(undefined);
    },

    async setNextStep(given?: unknown) {
      if (typeof given !== "string") return setSingle("nextStep", "Set Next Step", "The one thing to do next.");
      const { service } = await session.current();
      if (given) tellOfCopy("The next step is set.", await service.progress.note({ next: given.trim() }));
    },

    async recordAttempt() {
      const { service } = await session.current();
      const failure = await service.progress.lastFailure();
      const typedChange = session.typed.box(service.file, "attempt");
      const typedResult = session.typed.box(service.file, "result");
      const change = await askText({
        title: "Record Failed Attempt (1/2)",
        prompt: "What was tried? The agent will be told not to try it again.",
        typed: typedChange,
      });
      if (!change) return;
      const attached = failure ? ` The last failing run of ${failure.run.command} is attached.` : "";
      const result = await askText({
        title: "Record Failed Attempt (2/2)",
        prompt: `What came of it? This is optional, and Escape records the attempt too.${attached}`,
        value: failure?.result,
        isOptional: true,
        typed: typedResult,
      });
      // The box may have been pushed aside in the middle of a sentence, and the attempt is recorded all the same.
      const to = { text: change.trim(), detail: (result ?? typedResult.text ?? "").trim() };
      await save(service, { field: "failedAttempts", index: 0, was: null }, to, typedChange, typedResult);
    },
  };
}
