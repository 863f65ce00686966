import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { isInside, upward } from "../../files/paths";

const isWindows = process.platform === "win32";

/** The ways to write a path in a script, a setting or a string literal, in the same order for every path. */
function spellings(folder: string): string[] {
  const url = pathToFileURL(folder).href;
  if (!isWindows) return [folder, url];
  return [folder, url, folder.replaceAll("\\", "\\\\"), folder.replaceAll("\\", "/")];
}

const escaped = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
const folded = (text: string): string => (isWindows ? text.toLowerCase() : text);

/** A path starts a word, or follows a flag as in `-I/usr/include`. */
const START = String.raw`(?<=^|[^\w./\\~})-]|(?:^|\s)-[A-Za-z])`;
const END = String.raw`(?=$|[/\\\s:;,"'\x60)\]}])`;
const ANY_PATH = String.raw`/[\w.@+-]+(?:/[\w.@+-]+)*`;

/** Turns paths of the real folders into paths of their copies. */
export class Relocation {
  private readonly moves: { real: string; copy: string }[] = [];
  private readonly realPaths = new Map<string, string | undefined>();

  add(real: string, copy: string): void {
    this.moves.push({ real, copy });
  }

  /** Differs whenever a text may be rewritten differently. */
  get key(): string {
    return this.moves.map(({ real }) => real).join("\n");
  }

  private realPathOf(file: string): string | undefined {
    if (!this.realPaths.has(file))
      this.realPaths.set(file, fs.existsSync(file) ? fs.realpathSync.native(file) : undefined);
    return this.realPaths.get(file);
  }

  /** Where the copy has an absolute path, which may reach the project through links, as /tmp does on macOS. */
  counterpart(file: string): string | undefined {
    // Links are followed only until the project is reached: `.venv/bin/python` leads out of it again.
    for (const start of upward(file).reverse()) {
      const reached = this.realPathOf(start);
      if (reached === undefined) return undefined;
      const move = this.moves.find(({ real }) => isInside(real, reached));
      if (move) return path.join(move.copy, path.relative(move.real, reached), path.relative(start, file));
    }
    return undefined;
  }

  /** Whether the project can be reached by going down from a folder. */
  isAboveProject(folder: string): boolean {
    const reached = this.realPathOf(folder);
    return reached !== undefined && !!this.moves[0] && isInside(reached, this.moves[0].real);
  }

  rewrite(text: string): string {
    const known = new Map<string, string>();
    for (const { real, copy } of this.moves) {
      const copies = spellings(copy);
      spellings(real).forEach((spelling, index) => known.set(folded(spelling), copies[index] ?? copy));
    }
    const choices = [...known.keys()].map(escaped).concat(isWindows ? [] : ANY_PATH);
    const pattern = new RegExp(`${START}(?:${choices.join("|")})${END}`, isWindows ? "gi" : "g");
    return text.replace(pattern, (found) => known.get(folded(found)) ?? this.counterpart(found) ?? found);
  }
}
