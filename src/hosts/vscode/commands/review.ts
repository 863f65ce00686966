import path from "node:path";
import * as vscode from "vscode";
import {
  clip,
  codeSpan,
  count,
  reflow,
  TaskError,
  testsFirst,
  titleOf,
  type JudgedCode,
  type Snapshot,
} from "../../../core";
import type { Documents } from "../documents";
import type { Session } from "../session/session";
import { asLabel, tell, type Commands } from "../ui";
import { saveProject } from "../workspace";

const NO_TEXT = "This file is binary, empty or too large to compare here. Open it from the panel.\n";

async function showChanges(code: JudgedCode, snapshot: Snapshot, documents: Documents): Promise<void> {
  const { repository, changes } = snapshot;
  if (!repository || changes.length === 0) return;
  const sides = testsFirst(changes).map(({ file, status }) => {
    const onDisk = vscode.Uri.file(path.join(repository.root, file));
    // The diff shows a file as renamed unless both sides have the same path, and leaves out one that it cannot read.
    const side = (text: string): vscode.Uri => documents.uri(onDisk.path.slice(1), text);
    const hasNoText = code.hasNoText(file);
    const before = side(hasNoText && status === "deleted" ? NO_TEXT : code.textAtBase(file));
    const now = hasNoText ? side(NO_TEXT) : onDisk;
    return [onDisk, status === "added" ? undefined : before, status === "deleted" ? undefined : now];
  });
  await documents.review(clip(reflow(titleOf(snapshot)), 40), sides);
}

export function reviewCommands(session: Session, documents: Documents): Commands {
  async function review(): Promise<void> {
    await saveProject((await session.current()).service);
    await session.codeChanged();
    const { service, snapshot } = await session.current();
    if (snapshot.ended) throw new TaskError("The task has ended already.");
    session.update({ screen: { name: "review", workKey: snapshot.workKey } });
    await showChanges(await session.codeOf(service), snapshot, documents);
    await session.window.execute("taskState.panel.focus");
  }

  return {
    review,

    leaveScreen: () => session.update({ screen: null }),

    async restoreTests() {
      const { service } = await session.current();
      await saveProject(service);
      const plan = await service.testRestoring.plan();
      if (plan.length === 0) throw new TaskError("The tests are as you approved them.");
      const reversed = plan.map((change) => ({
        ...change,
        status: change.status === "deleted" ? ("added" as const) : change.status,
        before: change.after,
        after: change.before,
      }));
      await documents.compare("Tests (Now ↔ Restored)", reversed);
      // A dialog would keep the diff from being scrolled.
      const restore = { label: "Restore the Tests", detail: asLabel(plan.map(({ file }) => file).join(", ")) };
      const choice = await vscode.window.showQuickPick([restore], {
        title: `Put ${count(plan.length, "file")} back as you approved?`,
        placeHolder: "What is on the left is kept in a copy. Escape cancels.",
        ignoreFocusOut: true,
      });
      if (choice) {
        await saveProject(service);
        const copies = await service.testRestoring.restore(plan);
        const files = plan.map(({ file }) => codeSpan(file)).join(", ");
        await service.progress.note({
          text: `The user put ${files} back as approved. Tests that were added there since are in \`.taskstate/replaced-tests\`: add again those that are needed, and leave the others as they are.`,
        });
        service.editing.noteFinal("Tests restored");
        const open = () =>
          copies.map((copy) => vscode.window.showTextDocument(vscode.Uri.file(copy), { preview: false }));
        tell("The tests are restored.", copies.length > 0 ? { "Open What It Replaced": open } : {});
      }
      await review();
    },

    async copyDescription() {
      await session.codeChanged();
      const description = await (await session.current()).service.description();
      await vscode.env.clipboard.writeText(description);
      tell("The pull request's description is copied.", {
        Preview: () => documents.show("Pull Request.md", description),
      });
    },
  };
}
