import type { ExtraRun } from "../../src/core/history/events";
import { isRunningChecks } from "../../src/core/loop/wording";
import { valuesOf, type EditableField, type Listed, type Target } from "../../src/core/task/edit/change";
import { isLooping, type Snapshot } from "../../src/core/verdict/snapshot";
import { redraw } from "../draw";
import { ask } from "../host";
import type { PanelState } from "../protocol";

/** A snapshot, and what the person may do with it. */
export interface View {
  snapshot: Snapshot;
  running: string[];
  extraRun: ExtraRun["purpose"] | null;
  comments: PanelState["comments"];
  /** The task has ended, or its file is broken and this is the last good state. */
  readOnly: boolean;
  canEdit: boolean;
  /** What is being typed stays on show while the file is broken, as it is for a moment when an agent writes it. */
  showsDrafts: boolean;
  canRun: boolean;
  /** Only boxes to tick. Nothing of checks or approval is offered. */
  isPlain: boolean;
  valuesOf(field: EditableField): Listed[];
}

export function viewOf({ broken, running, extraRun, trusted, screen, comments }: PanelState, snapshot: Snapshot): View {
  const { task, ended, checklist } = snapshot;
  const readOnly = broken !== null || ended !== null;
  const checks = [
    ...snapshot.criteria.flatMap(({ check }) => check?.command ?? []),
    ...snapshot.verification.map(({ command }) => command),
  ];
  const values = new Map<EditableField, Listed[]>();
  return {
    snapshot,
    running: snapshot.loop && isRunningChecks(snapshot.loop) ? checks : running,
    extraRun,
    readOnly,
    canEdit: !readOnly && !screen,
    showsDrafts: !screen,
    comments,
    canRun: trusted && !readOnly && running.length === 0 && !isLooping(snapshot),
    isPlain: checklist && !task.proof && !task.maxAttempts,
    valuesOf(field) {
      const known = values.get(field) ?? valuesOf({ ...task, criteria: snapshot.criteria }, field);
      values.set(field, known);
      return known;
    },
  };
}

/** Clicks that the host has not settled yet. */
const pending = new Set<{ target: Target; checked: boolean }>();

export const isTicked = ({ field, index, text }: Target, inFile: boolean): boolean =>
  [...pending].findLast(({ target }) => target.field === field && target.index === index && target.text === text)
    ?.checked ?? inFile;

/** A click shows at once, before the file is written. */
export function tick(target: Target, checked: boolean): void {
  const click = { target, checked };
  pending.add(click);
  redraw();
  void ask({ name: "tick", ...click }).then(() => {
    pending.delete(click);
    redraw();
  });
}
