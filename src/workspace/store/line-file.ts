import fs from "node:fs";
import path from "node:path";
import { PRIVATE_FILE } from "../files/paths";
import { explained } from "../files/safe-write";

const NEWLINE = 0x0a;
export const NO_LINES: string[] = [];

function bytesOf(descriptor: number, from: number, to: number): Buffer {
  const bytes = Buffer.alloc(to - from);
  return bytes.subarray(0, fs.readSync(descriptor, bytes, 0, bytes.length, from));
}

const linesIn = (bytes: Buffer): string[] =>
  bytes
    .toString()
    .split("\n")
    .filter((line) => line.trim());

/** A file that only grows, by whole lines. */
export class LineFile {
  private whole = NO_LINES;
  /** How far the file was read, and its last bytes, by which a replaced file is noticed. */
  private read = { to: 0, tail: Buffer.alloc(0) as Buffer };

  constructor(private readonly file: string) {}

  /** Reads only what was appended since the last call. With nothing new, it gives the very same array. */
  lines(): string[] {
    const size = fs.statSync(this.file, { throwIfNoEntry: false })?.size;
    if (!size) return this.forget();
    const descriptor = fs.openSync(this.file, "r");
    try {
      const { to, tail } = this.read;
      if (size < to || !bytesOf(descriptor, to - tail.length, to).equals(tail)) this.forget();
      const fresh = bytesOf(descriptor, this.read.to, size);
      const ended = fresh.subarray(0, fresh.lastIndexOf(NEWLINE) + 1);
      if (ended.length > 0) {
        this.whole = this.whole.concat(linesIn(ended));
        this.read = { to: this.read.to + ended.length, tail: Buffer.from(ended.subarray(-512)) };
      }
      return ended.length < fresh.length ? this.whole.concat(linesIn(fresh.subarray(ended.length))) : this.whole;
    } finally {
      fs.closeSync(descriptor);
    }
  }

  append(lines: string[]): void {
    try {
      fs.mkdirSync(path.dirname(this.file), { recursive: true });
      const descriptor = fs.openSync(this.file, "a+", PRIVATE_FILE);
      try {
        const { size } = fs.fstatSync(descriptor);
        const isTorn = size > 0 && bytesOf(descriptor, size - 1, size)[0] !== NEWLINE;
        fs.writeFileSync(descriptor, (isTorn ? "\n" : "") + lines.map((line) => `${line}\n`).join(""));
      } finally {
        fs.closeSync(descriptor);
      }
    } catch (error) {
      throw explained(error, "write to", path.dirname(this.file));
    }
  }

  private forget(): string[] {
    this.whole = NO_LINES;
    this.read = { to: 0, tail: Buffer.alloc(0) };
    return NO_LINES;
  }
}
