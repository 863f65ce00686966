import * as vscode from "vscode";
import { realPath } from "../workspace/files/paths";
import type { UnsavedBuffer } from "../workspace/files/task-file";

export const isDocumentOf = (document: vscode.TextDocument, file: string): boolean =>
  document.uri.scheme === "file" &&
  (document.uri.fsPath === vscode.Uri.file(file).fsPath || realPath(document.uri.fsPath) === realPath(file));

/** The editor's copy of a file, if it has unsaved changes. An edit then goes there, and the user decides when to save. */
export function unsavedBuffer(file: string): UnsavedBuffer | undefined {
  const document = vscode.workspace.textDocuments.find(
    (candidate) => candidate.isDirty && isDocumentOf(candidate, file),
  );
  if (!document) return undefined;
  const [text, { version }] = [document.getText(), document];
  return {
    text,
    async replace(next) {
      if (document.version !== version) return false;
      // Only the part that differs, so that the cursor and the undo history stay useful.
      let [start, tail] = [0, 0];
      const shorter = Math.min(text.length, next.length);
      while (start < shorter && text[start] === next[start]) start++;
      if (/[\r\uD800-\uDBFF]/.test(text.charAt(start - 1))) start--;
      while (tail < shorter - start && text.at(-1 - tail) === next.at(-1 - tail)) tail++;
      if (tail > 0 && (text.at(-1 - tail) === "\r" || /[\uDC00-\uDFFF]/.test(text.charAt(text.length - tail)))) tail--;
      const edit = new vscode.WorkspaceEdit();
      edit.replace(
        document.uri,
        new vscode.Range(document.positionAt(start), document.positionAt(text.length - tail)),
        next.slice(start, next.length - tail),
      );
      return vscode.workspace.applyEdit(edit);
    },
  };
}
