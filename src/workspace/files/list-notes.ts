// The files around another tool's list: its settings, and our notes on it.
import path from "node:path";
import { digest } from "../../task/digest";
import type { Surroundings } from "../../task/lists/notes";
import { notesFolder } from "./paths";
import { readText } from "./safe-write";

export const notesFile = (list: string, name: string): string =>
  path.join(notesFolder(list), `${digest(`${path.basename(list)}\n${name}`, 12)}.json`);

export const surroundingsOf = (list: string): Surroundings => ({
  notes: (name) => readText(notesFile(list, name)),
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
