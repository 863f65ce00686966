import path from "node:path";
import { pathIn, stringIn } from "../../core";
import { isSameFile } from "./hook";
import { editsIn, PATCH_HEADER, type ToolCall } from "./payload";

/** The text that a file would have; `unknown` for a tool whose input we cannot read. */
export type Prediction = { text: string } | "deleted" | "mismatch" | "unknown";

/** A line `@@ anchor`, and the lines up to the next `@@` or `*** `. */
const HUNK = /\n@@(.*)((?:\n(?!@@|\*\*\* ).*)*)/g;

function applyHunks(text: string, body: string): Prediction {
  const lines = text.split("\n");
  let cursor = 0;
  for (const [, anchor = "", hunk = ""] of `\n@@\n${body}`.matchAll(HUNK)) {
    const changes = hunk.replace(/^\n+|\n+$/g, "").split("\n");
    if (!changes.some((line) => /^[+-]/.test(line))) continue;
    const without = (sign: string): string[] =>
      changes.filter((line) => !line.startsWith(sign)).map((line) => line.slice(1));
    const old = without("+");
    const fresh = without("-");
    if (anchor.trim()) {
      const anchorAt = lines.findIndex((line, index) => index >= cursor && line.trim() === anchor.trim());
      cursor = Math.max(cursor, anchorAt);
    }
    const hasOldLinesAt = (start: number): boolean =>
      old.every((line, index) => lines[start + index]?.trim() === line.trim());
    const at = old.length === 0 ? lines.length : lines.findIndex((_, start) => start >= cursor && hasOldLinesAt(start));
    if (at < 0) return "mismatch";
    lines.splice(at, old.length, ...fresh);
    cursor = at + fresh.length;
  }
  return { text: lines.join("\n") };
}

function applyPatch(patch: string, isTarget: (name: string) => boolean, text: string): Prediction {
  const headers = [...patch.matchAll(PATCH_HEADER)];
  let result: Prediction = { text };
  for (const [index, header] of headers.entries()) {
    const [line, action, name = ""] = header;
    if (!isTarget(name)) continue;
    const next = headers[index + 1];
    const body = patch.slice(header.index + line.length, next?.index);
    if (action === "Add File") result = { text: (body.match(/(?<=^\+).*/gm) ?? []).join("\n") };
    else if (action !== "Update File" || next?.[1] === "Move to") result = "deleted";
    else if (typeof result === "object") result = applyHunks(result.text, body);
  }
  return result;
}

/** What an edit tool would leave in `file`, with line ends as "\n". */
export function predict(tool: ToolCall, cwd: string, file: string, present: string): Prediction {
  const unix = (text: string): string => text.replaceAll("\r\n", "\n");
  const isTarget = (name: string): boolean => isSameFile(path.resolve(cwd, name), file);
  if (tool.deletes) return "deleted";
  if (tool.script.includes("*** Begin Patch")) return applyPatch(unix(tool.script), isTarget, unix(present));
  const whole = stringIn(tool.input, "content", "contents", "file_text");
  if (whole !== undefined) return { text: whole };
  let text = unix(present);
  for (const edit of editsIn(tool.input).filter((edit) => isTarget(pathIn(edit) ?? file))) {
    const old = stringIn(edit, "old_string", "old_str", "oldString", "oldText");
    const fresh = stringIn(edit, "new_string", "new_str", "newString", "newText") ?? "";
    if (old === undefined) return "unknown";
    if (!text.includes(unix(old))) return "mismatch";
    const everywhere =
      edit.replace_all === true || edit.allow_multiple === true || Number(edit.expected_replacements) > 1;
    text = everywhere ? text.replaceAll(unix(old), () => unix(fresh)) : text.replace(unix(old), () => unix(fresh));
  }
  return { text };
}
