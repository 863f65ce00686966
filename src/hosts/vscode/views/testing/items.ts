import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { stateLabel, taskKeyOf, type ProvenResult, type Snapshot } from "../../../../core";
import { busyStatus, resultNote, type Activity } from "../../run/series";
import { asLabel } from "../../ui";

/** A criterion's check, or a verification command. */
export interface Test extends ProvenResult {
  key: string;
  text: string;
  line: number;
  command: string;
}

export interface Row {
  item: vscode.TestItem;
  test: Test;
}

function testsOf({ criteria, verification }: Snapshot): Test[] {
  return [
    ...criteria.flatMap((criterion) => (criterion.check ? { ...criterion, command: criterion.check.command } : [])),
    ...verification.map((item) => ({ ...item, key: "verification", text: item.command })),
  ];
}

/** What the view's icons cannot say goes in the name. Given a description, a screen reader would read only that. */
function nameOf(test: Test, activity: Activity): string {
  const name = asLabel(test.text);
  const busy = busyStatus(test.command, activity);
  if (busy) return activity.extraRun ? `${name} (${busy.label})` : name;
  const hasNoIcon = test.state === "verified" ? !test.isProven : ["stale", "setup_failed"].includes(test.state);
  const notes = [hasNoIcon && stateLabel(test), resultNote(test)].filter(Boolean);
  return notes.length > 0 ? `${name} (${notes.join(", ")})` : name;
}

/** The rows of the Testing view. */
export class Items {
  rows: Row[] = [];
  private byKey = new Map<string, vscode.TestItem>();

  constructor(private readonly controller: vscode.TestController) {}

  show(snapshot: Snapshot, activity: Activity): void {
    const uri = vscode.Uri.file(snapshot.file);
    const task = taskKeyOf(snapshot);
    const earlier = this.byKey;
    this.byKey = new Map();
    this.rows = testsOf(snapshot).flatMap((test) => {
      const key = JSON.stringify([task, test.key, test.command]);
      if (this.byKey.has(key)) return [];
      // The editor remembers results by id, so a check with no result needs an id that never had one.
      const item = earlier.get(key) ?? this.controller.createTestItem(test.run ? key : randomUUID(), "", uri);
      item.label = nameOf(test, activity);
      item.range = new vscode.Range(test.line - 1, 0, test.line - 1, 0);
      this.byKey.set(key, item);
      return { item, test };
    });
    this.controller.items.replace(this.rows.map(({ item }) => item));
  }

  /** A result cannot be taken back, so the next `show` makes this row anew. */
  forget(item: vscode.TestItem): void {
    for (const [key, other] of this.byKey) if (other === item) this.byKey.delete(key);
  }
}
