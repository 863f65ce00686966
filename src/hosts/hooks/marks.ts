import fs from "node:fs";
import path from "node:path";
import { namesIn, projectRoot, stateHome } from "../../core";
import type { Agent } from "./protocols";

/** A short file name for any text. Loading `node:crypto` would slow the edit hook. */
export function nameFor(text: string): string {
  let hash = 0xcbf29ce484222325n;
  for (const byte of Buffer.from(text)) hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  return hash.toString(36);
}

/** Small facts kept as files, so that hooks running side by side need no lock. */
export class Marks {
  constructor(private readonly folder: string) {}

  get(name: string): string | undefined {
    const file = path.join(this.folder, name);
    return fs.existsSync(file) ? fs.readFileSync(file, "utf8") : undefined;
  }

  set(name: string, value = ""): void {
    this.write(name, value, "w");
  }

  addLine(name: string, line: string): void {
    this.write(name, `${line}\n`, "a");
  }

  /** When a mark was last written, or 0. */
  timeOf(name: string): number {
    return fs.statSync(path.join(this.folder, name), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  }

  names(): string[] {
    return namesIn(this.folder);
  }

  /** True for the one caller that makes the mark. */
  claim(name: string, value = ""): boolean {
    return this.write(name, value, "wx");
  }

  /** True for the one caller that removes the mark. */
  take(name: string): boolean {
    try {
      fs.unlinkSync(path.join(this.folder, name));
      return true;
    } catch {
      return false;
    }
  }

  /** A state folder that cannot be written must not stop the hook from answering. */
  private write(name: string, value: string, flag: string): boolean {
    try {
      fs.mkdirSync(this.folder, { recursive: true });
      fs.writeFileSync(path.join(this.folder, name), value, { flag });
      return true;
    } catch {
      return false;
    }
  }
}

export const firedFolder = (agent: Agent, folder: string): string =>
  path.join(stateHome(), "fired", `${agent}-${nameFor(projectRoot(folder))}`);

/** When each of an agent's hooks last fired in a project. */
export const firedMarks = (agent: Agent, folder: string): Marks => new Marks(firedFolder(agent, folder));
