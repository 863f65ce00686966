// The files around another tool's list: its settings, and our notes on it.
import path from "node:path";
import { digest } from "../../common/digest";
import { evidenceFolders, LIST_NOTES, textOf } from "../../common/io/paths";
import { readText } from "../../common/io/safe-write";
import type { Surroundings } from "../import/lists/notes";

export function notesFiles(list: string, name: string): { inProject: string; kept: string } {
  const [inProject, kept] = evidenceFolders(list, LIST_NOTES);
  const file = `${digest(`${path.basename(list)}\n${name}`, 12)}.json`;
  return { inProject: path.join(inProject, file), kept: path.join(kept, file) };
}

export function readNotes(list: string, name: string): string | undefined {
  const { inProject, kept } = notesFiles(list, name);
  return readText(inProject) ?? textOf(kept);
}

export const surroundingsOf = (list: string): Surroundings => ({
  notes: (name) => readNotes(list, name),
  setting(file, key) {
    try {
      const text = readText(path.resolve(path.dirname(list), file))?.trimStart() ?? "";
      const settings = JSON.parse(text) as Record<string, unknown>;
      return typeof settings[key] === "string" && settings[key] ? settings[key] : undefined;
    } catch {
      // The list's own tool falls back on its usual tag as well.
      return undefined;
    }
  },
});
